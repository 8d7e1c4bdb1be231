#pragma once

#include <algorithm>

#include "core/loops/teams.hpp"
#include "formats/conversion/pattern.hpp"
#include "formats/layouts/csr.hpp"

namespace krylith::detail::multigrid {

template <class V>
using Rows = CsrView<V, std::int32_t>;

/// A matrix during set-up: arrays, with no kernel chosen.
template <class V>
struct Matrix {
  CsrPattern32 pattern;  ///< has no sources
  Array<V> values;

  const Executor& executor() const { return pattern.executor(); }
  std::int64_t rows() const { return pattern.rows; }
  std::int64_t cols() const { return pattern.cols; }
  std::int64_t nnz() const { return pattern.nnz(); }
  double mean_length() const {
    return static_cast<double>(nnz()) / static_cast<double>(std::max<std::int64_t>(rows(), 1));
  }

  /// For a team that walks a row.
  int lanes() const { return team_size(mean_length(), 3); }

  Rows<V> view() const { return pattern.view(values.data()); }
};

inline std::int64_t bytes_of(const CsrPattern32& pattern) {
  return (pattern.offsets.size() + pattern.nnz()) * std::int64_t{sizeof(std::int32_t)};
}

inline constexpr double largest_float = 1e38;

/// Over entries: a copy times a factor, in floats. One beyond their range, as in a penalty row, becomes the largest.
struct RoundToFloat {
  const double* from;
  float* to;
  double factor;

  constexpr void operator()(std::int64_t k) const {
    to[k] = static_cast<float>(std::clamp(factor * from[k], -largest_float, +largest_float));
  }
};

}  // namespace krylith::detail::multigrid
