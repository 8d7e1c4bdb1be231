#include "shapes.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>

#include "core/instantiate.hpp"
#include "formats/packed/in_tiles.hpp"

namespace krylith::test {
namespace {

/// A random number that depends on its arguments alone.
std::int64_t below(std::int64_t limit, std::int64_t stream, std::int64_t counter) {
  const std::array key{stream, counter};
  const std::string_view bytes(reinterpret_cast<const char*>(key.data()), sizeof(key));
  return static_cast<std::int64_t>(std::hash<std::string_view>()(bytes) % limit);
}

double part(Digits digits, std::int64_t stream, std::int64_t counter) {
  if (digits == Digits::dictionary) return static_cast<double>(below(7, stream, counter) - 3);
  return static_cast<double>(1 + below(1000, stream, counter)) + (digits == Digits::full ? 0x1p-30 : 0);
}

}  // namespace

Matrix with_values(Matrix matrix, Digits digits, Symmetry symmetry, unsigned seed) {
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      const std::int64_t j = matrix.columns[k];
      const bool mirrored = symmetry != Symmetry::none && j < i;
      const std::int64_t place = mirrored ? j * matrix.cols + i : i * matrix.cols + j;
      const Number value(part(digits, seed, place), part(digits, seed + 1, place));
      matrix.values[k] = mirrored && symmetry == Symmetry::hermitian ? std::conj(value) : value;
    }
  }
  return matrix;
}

Matrix pattern(std::int64_t rows, std::int64_t cols,
               const std::function<std::vector<std::int64_t>(std::int64_t)>& columns_of) {
  Matrix matrix{.cols = cols};
  for (std::int64_t i = 0; i < rows; ++i) {
    std::vector<std::int64_t> columns = columns_of(i);
    std::ranges::sort(columns);
    for (std::int64_t previous = -1; const std::int64_t j : columns) {
      if (j > previous && j < cols) matrix.add(previous = j, 1);
    }
    matrix.end_row();
  }
  return matrix;
}

Matrix banded(std::int64_t rows, std::int64_t cols, const std::vector<std::int64_t>& offsets) {
  return pattern(rows, cols, [&](std::int64_t i) {
    std::vector<std::int64_t> columns = offsets;
    for (std::int64_t& j : columns) j += i;
    return columns;
  });
}

Matrix scattered_blocks(std::int64_t rows, std::int64_t cols, int b, int mean, std::int64_t spread) {
  return pattern(rows, cols, [=](std::int64_t i) {
    std::vector<std::int64_t> columns;
    for (std::int64_t k = below(2 * mean + 1, i / b, 0); k > 0; --k) {
      const std::int64_t block = (i / b * b * cols / rows + below(2 * spread, i / b, k) - spread) / b;
      for (int c = 0; c < b; ++c) columns.push_back(block * b + c);
    }
    return columns;
  });
}

Matrix with_strays(const Matrix& matrix, std::int64_t stride) {
  return pattern(matrix.rows(), matrix.cols, [&](std::int64_t i) {
    std::vector<std::int64_t> columns(matrix.columns.begin() + matrix.row_offsets[i],
                                      matrix.columns.begin() + matrix.row_offsets[i + 1]);
    if (i % stride == 0) columns.push_back(below(matrix.cols, 7, i));
    return columns;
  });
}

Matrix shuffled_mesh(std::int64_t side) {
  const std::int64_t n = side * side * side;
  std::vector<std::int64_t> points(n);
  std::iota(points.begin(), points.end(), 0);
  std::ranges::sort(points, {}, [&](std::int64_t point) { return std::pair(below(n, 3, point), point); });
  std::vector<std::int64_t> numbers(n);
  for (std::int64_t i = 0; i < n; ++i) numbers[points[i]] = i;
  return pattern(n, n, [&](std::int64_t i) {
    std::vector<std::int64_t> columns;
    for (const int sign : {-1, 1}) {
      for (int corner = 0; corner < 8; ++corner) {
        std::int64_t point = 0;
        for (std::int64_t axis = 0, stride = 1; axis < 3; ++axis, stride *= side) {
          const std::int64_t at = points[i] / stride % side + std::int64_t{sign} * (corner >> axis & 1);
          point += at >= 0 && at < side ? at * stride : n;
        }
        if (point < n) columns.push_back(numbers[point]);
      }
    }
    return columns;
  });
}

Matrix with_holes_and_a_hub(const Matrix& matrix) {
  constexpr std::int64_t hub = 500;
  return pattern(matrix.rows(), matrix.cols, [&](std::int64_t i) {
    std::vector<std::int64_t> columns(matrix.columns.begin() + matrix.row_offsets[i],
                                      matrix.columns.begin() + matrix.row_offsets[i + 1]);
    for (std::int64_t j = 0; i == hub && j < matrix.cols; ++j) columns.push_back(j);
    columns.push_back(hub);
    std::erase_if(columns, [&](std::int64_t j) { return (j == i && i % 3 == 1) || i < 2 || j < 2; });
    return columns;
  });
}

template <class T>
Packed<T> in_tiles(const Sparse<T>& A, Symmetry symmetry) {
  using namespace detail;
  const CanonicalPattern source(with_index_type<std::int32_t>(sparse_impl(A).pattern()));
  const auto P = packed::in_tiles(A, source, {symmetry == Symmetry::hermitian ? Mirror::hermitian : Mirror::symmetric});
  if (!P) throw std::logic_error("the rows form no clusters");
  return Access::make<Packed<T>>(P);
}

#define KRYLITH_INSTANTIATE(T) template Packed<T> in_tiles(const Sparse<T>&, Symmetry);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

const std::vector<Shape>& shapes() {
  const std::vector<std::int64_t> stencil{-131, -130, -17, -2, -1, 0, 1, 2, 17, 130, 131};
  static const std::vector<Shape> all{
      {banded(2500, 2500, stencil), "on 11 diagonals"},
      {banded(2500, 2500, stencil), "symmetric half", Symmetry::symmetric},
      {with_strays(banded(901, 901, {-30, -1, 1, 30}), 9), " half", Symmetry::hermitian},
      {banded(700, 1000, {-3, 0, 5, 350}), "on 4 diagonals"},
      {with_strays(banded(1000, 950, {-70, -60, 0}), 20), "on 3 diagonals"},
      {shuffled_mesh(14), "tiles, symmetric half", Symmetry::symmetric},
      {with_holes_and_a_hub(shuffled_mesh(13)), "tiles", Symmetry::hermitian},
      {scattered_blocks(1000, 1000, 2, 6, 400), "in 2 x 2 blocks"},
      {with_strays(scattered_blocks(1001, 1100, 3, 5, 400), 50), "in 3 x 3 blocks"},
      {scattered_blocks(2100, 2100, 7, 2, 900), "in 7 x 7 blocks"},
      {scattered_blocks(300, 400'000, 1, 8, 400'000), "packed as csr"},
  };
  return all;
}

}  // namespace krylith::test
