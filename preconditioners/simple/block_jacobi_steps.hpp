#pragma once

#include <array>
#include <utility>

#include "core/operator/product.hpp"
#include "formats/conversion/canonical.hpp"

namespace krylith::detail {

inline constexpr int largest_jacobi_block = 32;

/// Whether a row has other columns than the one before, and so belongs to another node.
struct StartsNode {
  SortedRows A;

  constexpr std::int32_t operator()(std::int32_t i) const {
    const std::int32_t length = A.offsets[i + 1] - A.offsets[i];
    bool same = i > 0 && length > 0 && length == A.offsets[i] - A.offsets[i - 1];
    for (std::int32_t k = A.offsets[i]; same && k < A.offsets[i + 1]; ++k) same = A.columns[k] == A.columns[k - length];
    return same ? 0 : 1;
  }
};

struct DiagonalBlock {
  std::int32_t first;
  std::int32_t size;
  std::int64_t place;  ///< of its inverse, which lies column after column
};

/// Over blocks. It flags the first row of each that is singular.
template <class T>
struct InvertBlocks {
  using Sums = Flagged;
  SortedRows A;
  SortedValues<T> values;
  const DiagonalBlock* blocks;
  T* inverses;

  KRYLITH_PORTABLE void operator()(std::int64_t b, Sums& sums) const {
    const auto [first, size, place] = blocks[b];
    const Block<T> B{inverses + place, {.col = size}};
    if (has_sound_pivots(loaded(B, first, size), size)) {
      invert(loaded(B, first, size), size);
      if (epsilon<T> * determinant_condition(B, first, size) < 1) return;
    }
    sums.add(first);
    for (int i = 0; i < size; ++i) {
      const T inverse = T{1} / values[A.find(first + i, first + i)];
      for (int j = 0; j < size; ++j) B(i, j) = j != i ? T{0} : (is_finite(inverse) ? inverse : T{1});
    }
  }

  KRYLITH_PORTABLE Block<T> loaded(Block<T> B, std::int32_t first, int size) const {
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) B(i, j) = values[A.find(first + i, first + j)];
    }
    return B;
  }

  /// Exchanges row k with the best from there down, and returns which that was.
  static KRYLITH_PORTABLE int bring_up_pivot(Block<T> B, int size, int k) {
    int best = k;
    for (int i = k + 1; i < size; ++i) best = magnitude(B(i, k)) > magnitude(B(best, k)) ? i : best;
    for (int j = 0; j < size; ++j) std::swap(B(k, j), B(best, j));
    return best;
  }

  /// LU in place, whose factors show if a pivot is only the rounding of what was subtracted from it.
  static KRYLITH_PORTABLE bool has_sound_pivots(Block<T> B, int size) {
    for (int k = 0; k < size; ++k) {
      bring_up_pivot(B, size, k);
      double subtracted = 0;
      for (int j = 0; j < k; ++j) subtracted += magnitude(B(k, j)) * magnitude(B(j, k));
      if (!(magnitude(B(k, k)) > 4 * epsilon<T> * size * subtracted)) return false;
      for (int i = k + 1; i < size; ++i) {
        B(i, k) = B(i, k) / B(k, k);
        for (int j = k + 1; j < size; ++j) B(i, j) -= B(i, k) * B(k, j);
      }
    }
    return true;
  }

  /// Gauss-Jordan in place.
  static KRYLITH_PORTABLE void invert(Block<T> B, int size) {
    std::array<std::int8_t, largest_jacobi_block> exchanged;
    for (int k = 0; k < size; ++k) {
      exchanged[k] = static_cast<std::int8_t>(bring_up_pivot(B, size, k));
      const T inverse = T{1} / std::exchange(B(k, k), T{1});
      for (int j = 0; j < size; ++j) B(k, j) = inverse * B(k, j);
      for (int i = 0; i < size; ++i) {
        if (i == k) continue;
        const T factor = std::exchange(B(i, k), T{0});
        for (int j = 0; j < size; ++j) B(i, j) -= factor * B(k, j);
      }
    }
    for (int k = size - 1; k >= 0; --k) {
      for (int i = 0; i < size; ++i) std::swap(B(i, k), B(i, exchanged[k]));
    }
  }

  /// How much the determinant magnifies relative errors in the entries, whatever their scales. It shows a singular
  /// block whose smallness is shared among several pivots, and isn't finite unless the inverse is.
  KRYLITH_PORTABLE double determinant_condition(Block<T> inverse, std::int32_t first, int size) const {
    double sum = 0;
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) sum += magnitude(values[A.find(first + i, first + j)]) * magnitude(inverse(j, i));
    }
    return sum;
  }
};

/// Over rows: a product with the inverses, or with their conjugate transposes.
template <class T, bool adjoint>
struct MultiplyBlocks {
  const std::int32_t* block_of_row;
  const DiagonalBlock* blocks;
  const T* inverses;
  Product<T> product;

  constexpr void operator()(std::int64_t i) const {
    const auto [first, size, place] = blocks[block_of_row[i]];
    const Block<const T> B{inverses + place, {.col = size}};
    T sum = 0;
    for (int j = 0; j < size; ++j) sum += (adjoint ? conj(B(j, i - first)) : B(i - first, j)) * product.x[first + j];
    product.store(i, sum);
  }
};

}  // namespace krylith::detail
