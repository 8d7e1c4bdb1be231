#pragma once

#include <cstdint>

#include "core/loops/elementwise.hpp"

namespace krylith::detail {

/// Entry i of all the work vectors of one right-hand side: v[p] is p_i.
template <class T>
struct Row {
  T* vectors;
  std::int64_t pitch;
  Scaling<T> scaling;
  const double* weights;
  std::int64_t column;
  std::int64_t index;

  constexpr T* vector(int slot) const { return vectors + slot * pitch; }
  constexpr T& operator[](int slot) const { return vector(slot)[index]; }

  constexpr Row below(std::int64_t rows) const { return {vectors, pitch, scaling, weights, column, index + rows}; }

  /// Entry i of M x, given x_i, if M is diagonal. Any other M is applied afterwards, by the runner's `precondition`.
  constexpr T preconditioned(T x) const { return scaling(index, x); }

  /// |balance w_i r|^2, with the weight that equilibrates this row of A. With no balance it reads nothing.
  constexpr double balanced_square(T r, double balance) const {
    return balance == 0 ? 0 : squared((balance * weights[index]) * wide(r));
  }
};

/// The work vectors from `first` to before `end`.
struct Slots {
  int first;
  int end;
};

/// A solver's work vectors: `slots` of them for each right-hand side.
template <class T>
struct Vectors {
  T* data;
  std::int64_t rows;
  std::int64_t pitch;
  int slots;
  Scaling<T> scaling;
  const double* weights = nullptr;  ///< of A's rows, for Row::balanced_square

  constexpr T* vector(std::int64_t column, int slot) const { return data + (column * slots + slot) * pitch; }
  constexpr Row<T> row(std::int64_t column, std::int64_t i) const {
    return {vector(column, 0), pitch, scaling, weights, column, i};
  }
};

}  // namespace krylith::detail
