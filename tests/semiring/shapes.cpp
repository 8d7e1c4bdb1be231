#include "shapes.hpp"

#include <numeric>
#include <random>
#include <utility>

namespace krylith::test {

Shape with_lengths(std::string name, std::int64_t cols, const std::vector<int>& lengths) {
  Shape shape{std::move(name), std::ssize(lengths), cols, std::vector<std::int32_t>(lengths.size() + 1), {}};
  std::partial_sum(lengths.begin(), lengths.end(), shape.offsets.begin() + 1);
  std::mt19937 random(static_cast<unsigned>(cols));
  for (int k = 0; k < shape.offsets.back(); ++k) shape.columns.push_back(static_cast<std::int32_t>(random() % cols));
  return shape;
}

const std::vector<Shape>& awkward_shapes() {
  const auto lengths = [](int rows, int (*length)(int)) {
    std::vector<int> all(rows);
    for (int i = 0; i < rows; ++i) all[i] = length(i);
    return all;
  };
  static const std::vector<Shape> shapes{
      with_lengths("nothing", 0, {}),
      with_lengths("no rows", 5, {}),
      with_lengths("no columns", 0, {0, 0, 0}),
      with_lengths("one entry", 1, {1}),
      with_lengths("only empty rows", 4, std::vector<int>(9000)),
      with_lengths("even rows", 1024, std::vector<int>(300, 7)),
      with_lengths("short and empty rows", 30011, lengths(9001, [](int i) { return i * 7 % 11 / 4; })),
      with_lengths("entries amid empty rows", 4095, lengths(5000, [](int i) { return i / 10 == 250 ? 90 : 0; })),
      with_lengths("a power law", 20011, lengths(700, [](int i) { return 3000 / (i * 37 % 700 + 1); })),
      with_lengths("long rows at both ends", 9973, {17000, 0, 3, 2049, 8191}),
  };
  return shapes;
}

Shape transposed(const Shape& shape) {
  Shape result{shape.name, shape.cols, shape.rows, std::vector<std::int32_t>(shape.cols + 1), shape.columns};
  for (const std::int32_t column : shape.columns) ++result.offsets[column + 1];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  std::vector<std::int32_t> next = result.offsets;
  for (std::int32_t row = 0; row < shape.rows; ++row) {
    for (int k = shape.offsets[row]; k < shape.offsets[row + 1]; ++k) result.columns[next[shape.columns[k]]++] = row;
  }
  return result;
}

}  // namespace krylith::test
