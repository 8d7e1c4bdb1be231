#pragma once

#include <cmath>

#include "core/operator/product.hpp"
#include "formats/packed/layouts.hpp"
#include "formats/packed/remainder.hpp"
#include "formats/packed/values.hpp"
#include "krylith/executor.hpp"

// A packed product adds up each row's slots, and then the sum of the row's remainder. On the host it takes the slots
// in order, so that every way of doing so gives the same bits.

namespace krylith::detail::packed {

template <class T>
struct Diagonals {
  DiagonalLayout layout;
  AnyValues<T> values;
};

/// The product of a row's slots and x, for when that has come out as a NaN. A zero that only fills a slot must not meet
/// an infinity or a NaN in x, and passing zeros over at every product would cost time.
template <class T, class Layout, class Values>
KRYLITH_PORTABLE T sum_without_zeros(const Layout& layout, const Values& values, Column<const T> x, std::int64_t i) {
  T sum = 0;
  layout.for_each_slot(i, [&](std::int64_t j, std::int64_t slot, Mirror mirror) {
    if (const T value = values[slot]; value != T{0}) sum += as_seen(mirror, value) * x[j];
  });
  return sum;
}

template <class T>
KRYLITH_PORTABLE bool has_nan(T x) {
  return std::isnan(real(x)) || std::isnan(imag(x));
}

/// Row i of the product with the regular entries, on the host, for any strides.
template <class T, class Layout, class Values>
void multiply_row(const Layout& layout, const Values& values, const BlockProduct<T>& product, std::int64_t i) {
  for (std::int64_t c = 0; c < product.columns; ++c) {
    T sum = 0;
    layout.for_each_slot(i, [&](std::int64_t j, std::int64_t slot, Mirror mirror) {
      sum += as_seen(mirror, values[slot]) * product.x(j, c);
    });
    product.column(c).store(i, has_nan(sum) ? sum_without_zeros(layout, values, product.x.column(c), i) : sum);
  }
}

/// The remainder times x, for the rows that have any.
template <class T>
struct RemainderSums {
  std::int64_t count;
  const std::int32_t* rows;
  const RemainderMarks* marks;
  const T* sums;  ///< column after column

  constexpr RemainderSums from_column(std::int64_t c) const { return {count, rows, marks, sums + c * count}; }

  KRYLITH_PORTABLE T of_row(std::int64_t i, std::int64_t c = 0) const {
    const int place = count == 0 ? -1 : marks[i / RemainderMarks::span].place_of(i);
    return place < 0 ? T{0} : sums[c * count + place];
  }

  constexpr void add_to(const BlockProduct<T>& product, std::int64_t r, std::int64_t c) const {
    product.y(rows[r], c) += product.alpha * sums[c * count + r];
  }
};

/// The whole product in vector instructions, for an x with contiguous columns. If `dots` has partials, which needs a
/// single contiguous y, it fills them and returns their number.
template <class T>
int multiply_on_cpu(const Executor& exec, const AnyLayout& layout, const AnyValues<T>& values,
                    const RemainderSums<T>& remainder, const BlockProduct<T>& product, const FusedDots<T>& dots);

/// The same for one column, of any stride.
template <class T>
int multiply_on_gpu(const Executor& exec, const AnyLayout& layout, const AnyValues<T>& values,
                    const RemainderSums<T>& remainder, const Product<T>& product, const FusedDots<T>& dots);

}  // namespace krylith::detail::packed
