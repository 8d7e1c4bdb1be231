#pragma once

#include <cstdint>

#include "core/numbers/number.hpp"
#include "krylith/dense.hpp"

// A Dense as kernels see it.

namespace krylith::detail {

template <class T>
struct Column {
  T* data = nullptr;
  std::int64_t stride = 1;

  constexpr T& operator[](std::int64_t i) const { return data[i * stride]; }
};

template <class T>
struct Block {
  T* data = nullptr;
  Strides strides;

  constexpr T& operator()(std::int64_t i, std::int64_t j) const { return data[i * strides.row + j * strides.col]; }
  constexpr Column<T> column(std::int64_t j) const { return {data + j * strides.col, strides.row}; }
  constexpr Block transposed() const { return {data, {.row = strides.col, .col = strides.row}}; }
  constexpr bool is_row_major() const { return strides.col < strides.row; }
};

template <Scalar T>
Block<const Native<T>> input(const Dense<T>& x) {
  return {as_native(x.data()), x.strides()};
}

template <Scalar T>
Block<Native<T>> output(Dense<T>& x) {
  return {as_native(x.data()), x.strides()};
}

/// Column-major, with no gaps.
template <Scalar T>
bool is_contiguous(const Dense<T>& x) {
  return x.strides().row == 1 && (x.cols() <= 1 || x.strides().col == x.rows());
}

template <Scalar T>
Dense<T> first_columns(Dense<T>& x, std::int64_t columns) {
  return Dense<T>::view(x.executor(), x.data(), x.rows(), columns, x.strides(), Validate::no);
}

}  // namespace krylith::detail
