#pragma once

#include <array>
#include <cstdint>

#include "krylith/dense.hpp"
#include "support/numbers.hpp"

namespace krylith::test {

/// A way in which a caller may have laid out a block of vectors.
struct Layout {
  const char* name;
  Strides strides;
};

inline std::array<Layout, 4> layouts(std::int64_t rows, std::int64_t cols) {
  return {{{"column-major", {1, rows}},
           {"padded columns", {1, rows + 3}},
           {"row-major", {cols, 1}},
           {"strided", {2, 2 * rows + 1}}}};
}

/// A view into a larger array. By default it starts at the second element, so it is aligned for T and for nothing
/// wider.
template <class T>
class Embedded {
 public:
  Embedded(const Executor& exec, const Numbers& numbers, std::int64_t cols, Strides strides, std::int64_t start = 1)
      : rows_(std::ssize(numbers) / cols),
        cols_(cols),
        strides_(strides),
        start_(start),
        array_(dense<T>(exec, spread(numbers))) {}

  Dense<T> view() { return Dense<T>::view(array_.executor(), array_.data() + start_, rows_, cols_, strides_); }

  /// Whether the view holds `expected`, and everything around it is untouched.
  testing::AssertionResult holds(const Numbers& expected) const { return match(numbers_in(array_), spread(expected)); }

 private:
  Numbers spread(const Numbers& numbers) const {
    Numbers array(start_ + 1 + rows_ * strides_.row + cols_ * strides_.col, 77);
    for (std::int64_t k = 0; k < rows_ * cols_; ++k) {
      array[start_ + k % rows_ * strides_.row + k / rows_ * strides_.col] = numbers[k];
    }
    return array;
  }

  std::int64_t rows_;
  std::int64_t cols_;
  Strides strides_;
  std::int64_t start_;
  Dense<T> array_;
};

}  // namespace krylith::test
