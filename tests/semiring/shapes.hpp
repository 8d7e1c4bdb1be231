#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "krylith/pattern.hpp"

namespace krylith::test {

struct Shape {
  std::string name;
  std::int64_t rows;
  std::int64_t cols;
  std::vector<std::int32_t> offsets;
  std::vector<std::int32_t> columns;

  template <class Offset = std::int32_t, class Column = detail::Narrow<Offset>>
  Pattern<Offset, Column> on(const Executor& exec) const {
    return Pattern<Offset, Column>::from_vectors(exec, rows, cols, {offsets.begin(), offsets.end()},
                                                 {columns.begin(), columns.end()});
  }
};

/// Rows of these lengths. Their columns are random, and so unsorted and sometimes repeated.
Shape with_lengths(std::string name, std::int64_t cols, const std::vector<int>& lengths);

/// No rows, no columns, empty rows, even rows, and rows that span many pieces and lists.
const std::vector<Shape>& awkward_shapes();

/// By a plain counting sort.
Shape transposed(const Shape& shape);

}  // namespace krylith::test
