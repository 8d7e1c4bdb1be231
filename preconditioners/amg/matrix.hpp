#pragma once

#include <algorithm>
#include <array>

#include "preconditioners/structure/real_matrix.hpp"

namespace krylith::detail::multigrid {

using structure::Matrix;
using structure::Rows;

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
