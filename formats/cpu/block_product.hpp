#pragma once

#include <algorithm>
#include <array>

#include "core/operator/product.hpp"
#include "formats/layouts/layout.hpp"

// Some rows of a matrix in any layout, times several columns.

namespace krylith::detail::cpu {

/// Columns from `left` on, Width at a time and then in narrower groups. The rows must fit the cache, which they are
/// read from after the first group. The arguments are copies, so that the compiler knows that a store to y leaves them
/// alone.
template <int Width, class T, class View>
void multiply_columns(const View A, const BlockProduct<T> product, std::int64_t first, std::int64_t end,
                      std::int64_t left) {
  for (; left + Width <= product.columns; left += Width) {
    for (std::int64_t position = first; position < end; ++position) {
      std::array<T, Width> sums{};
      for_each_in_row(A, position, [&](std::int64_t j, T a) {
        for (int c = 0; c < Width; ++c) sums[c] += a * product.x(j, left + c);
      });
      for (int c = 0; c < Width; ++c) product.column(left + c).store(A.target(position), sums[c]);
    }
  }
  if constexpr (Width > 1) multiply_columns<Width / 2>(A, product, first, end, left);
}

/// For a wide row-major x: each entry takes its whole row of x at once, which the prefetcher can follow.
template <class T, class View>
void multiply_whole_rows(const View A, const BlockProduct<T> product, std::int64_t first, std::int64_t end) {
  constexpr std::int64_t widest = 64;
  std::array<T, widest> sums;
  for (std::int64_t position = first; position < end; ++position) {
    for (std::int64_t left = 0; left < product.columns; left += widest) {
      const std::int64_t width = std::min(widest, product.columns - left);
      std::fill_n(sums.begin(), width, T{0});
      for_each_in_row(A, position, [&](std::int64_t j, T a) {
        const T* x = &product.x(j, left);
        for (std::int64_t c = 0; c < width; ++c) sums[c] += a * x[c];
      });
      for (std::int64_t c = 0; c < width; ++c) product.column(left + c).store(A.target(position), sums[c]);
    }
  }
}

/// Columns that lie whole pages apart compete for the same few places in the cache, and are faster one by one.
template <class T>
bool columns_collide(const BlockProduct<T>& product) {
  constexpr std::size_t page_bytes = 4096;
  return product.x.strides.col * sizeof(T) % page_bytes == 0;
}

/// The rows at positions [first, end), in one pass over them.
template <class T, class View>
void multiply_block(const View& A, const BlockProduct<T>& product, std::int64_t first, std::int64_t end) {
  constexpr std::int64_t rows_in_cache = 32;
  constexpr int sums_in_registers = is_complex<T> ? 4 : 8;
  if (product.x.strides.col == 1 && product.columns > sums_in_registers) {
    return multiply_whole_rows(A, product, first, end);
  }
  for (; first < end; first += rows_in_cache) {
    multiply_columns<sums_in_registers>(A, product, first, std::min(first + rows_in_cache, end), 0);
  }
}

}  // namespace krylith::detail::cpu
