#pragma once

#include <algorithm>
#include <array>

#include "core/loops/teams.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith::detail::multigrid {

template <class V>
using Rows = CsrView<V, std::int32_t>;

/// A matrix during set-up. Making a Csr of each would wait for the GPU, to choose a kernel that is never used.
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
  Csr<V> csr() const { return csr_around(pattern, values); }
};

inline std::int64_t bytes_of(const CsrPattern32& pattern) {
  return (pattern.offsets.size() + pattern.nnz()) * std::int64_t{sizeof(std::int32_t)};
}

/// A row of classical interpolation, in the 32 bytes that a GPU fetches at once. Spare places have the weight 0 and
/// repeat the first column, which in an empty row is negative.
struct alignas(32) NarrowRow {
  static constexpr int width = 4;

  std::array<std::int32_t, width> columns;
  std::array<float, width> weights;

  constexpr bool empty() const { return columns[0] < 0; }
};

/// No weight is larger.
inline constexpr double largest_weight = 2;

inline constexpr double largest_float = 1e38;

/// Over entries: a copy times a factor. An entry beyond the range of floats, as in a penalty row, is clamped to it.
template <class From, class To>
struct Convert {
  const From* from;
  To* to;
  double factor;

  constexpr void operator()(std::int64_t k) const {
    const double value = factor * from[k];
    to[k] = static_cast<To>(std::is_same_v<To, float> ? std::clamp(value, -largest_float, +largest_float) : value);
  }
};

}  // namespace krylith::detail::multigrid
