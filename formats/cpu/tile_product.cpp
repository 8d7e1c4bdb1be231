#include <array>
#include <utility>

#include "core/cpu/chunks.hpp"
#include "formats/cpu/block_product.hpp"
#include "formats/kernels/product_kernel.hpp"
#include "formats/layouts/padded.hpp"

// The padded formats on the CPU. Each sums a tile of rows at once, which reads its arrays in the order that they lie.
// Arguments are copies, so that the compiler knows that a store to y leaves them alone.

namespace krylith::detail::cpu {
namespace {

/// Long enough for the prefetcher to follow each diagonal, and short enough for the sums to stay in the first cache.
constexpr std::int64_t tile_rows = 512;

/// A row at a time: for a precise product, and for a layout that has no loop of its own below.
template <class T, class Y, class Layout>
void multiply_rows(const MatrixView<T, Layout> A, const Product<T, Y> product, std::int64_t first, std::int64_t end) {
  for (std::int64_t position = first; position < end; ++position) {
    Y sum{};
    for_each_in_row(A, position, [&](std::int64_t j, T a) { sum += static_cast<Y>(a) * static_cast<Y>(product.x[j]); });
    product.store(A.target(position), sum);
  }
}

template <class T>
void multiply_rows(const MatrixView<T, SlicedLayout> A, const Product<T> product, std::int64_t first,
                   std::int64_t end) {
  std::array<T, tile_rows> sums;
  while (first < end) {
    const std::int64_t rest_of_slice = A.height.value() - A.height.remainder(static_cast<std::int32_t>(first));
    const std::int64_t count = std::min({tile_rows, end - first, rest_of_slice});
    std::fill_n(sums.begin(), count, T{0});
    const SlicedLayout::Row row = A.row(first);
    for (std::int32_t j = 0; j < row.length; ++j) {
      const std::int32_t* columns = A.columns + row.slot(j);
      const T* values = A.values + row.slot(j);
      for (std::int64_t r = 0; r < count; ++r) {
        if (columns[r] >= 0) sums[r] += values[r] * product.x[columns[r]];
      }
    }
    for (std::int64_t r = 0; r < count; ++r) product.store(A.target(first + r), sums[r]);
    first += count;
  }
}

template <class T>
void multiply_rows(const MatrixView<T, DiaLayout> A, const Product<T> product, std::int64_t first, std::int64_t end) {
  std::array<T, tile_rows> sums;
  for (; first < end; first += tile_rows) {
    const std::int64_t count = std::min(tile_rows, end - first);
    std::fill_n(sums.begin(), count, T{0});
    for (std::int32_t d = 0; d < A.diagonals; ++d) {
      const std::int64_t column = first + A.offsets[d];
      const T* values = A.values + A.row(first).slot(d);
      for (std::int64_t r = std::max<std::int64_t>(0, -column), stop = std::min(count, A.cols - column); r < stop;
           ++r) {
        sums[r] += values[r] * product.x[column + r];
      }
    }
    for (std::int64_t r = 0; r < count; ++r) product.store(first + r, sums[r]);
  }
}

/// The rows `top + r` of one block row, for each r of the sequence, which keeps their sums in registers. Size is an
/// int, or a std::integral_constant, which unrolls the loop across a block.
template <class T, class Size, int... r>
void multiply_band(const MatrixView<T, BsrLayout> A, const Product<T> product, std::int64_t block_row, int top, Size b,
                   std::integer_sequence<int, r...> /*rows*/) {
  std::array<T, sizeof...(r)> sums{};
  for (std::int64_t k = A.offsets[block_row]; k < A.offsets[block_row + 1]; ++k) {
    const std::int64_t left = std::int64_t{A.block_columns[k]} * b;
    const T* band = A.values + k * b * b + std::int64_t{top} * A.row_step;
    for (std::int64_t c = 0; c < b && left + c < A.cols; ++c) {
      const T x = product.x[left + c];
      ((sums[r] += band[r * std::int64_t{A.row_step} + c * A.column_step] * x), ...);
    }
  }
  const std::int64_t i = block_row * b + top;
  ((i + r < A.rows ? product.store(i + r, sums[r]) : void()), ...);
}

template <class T, int Unrolled = 6>
void multiply_rows(const MatrixView<T, BsrLayout>& A, const Product<T>& product, std::int64_t first, std::int64_t end) {
  const int b = A.b.value();
  if constexpr (Unrolled < 2) {
    constexpr int band = 4;
    for (std::int64_t block_row = first / b; block_row * b < end; ++block_row) {
      int top = 0;
      for (; top + band <= b; top += band)
        multiply_band(A, product, block_row, top, b, std::make_integer_sequence<int, band>());
      for (; top < b; ++top) multiply_band(A, product, block_row, top, b, std::make_integer_sequence<int, 1>());
    }
  } else if (b == Unrolled) {
    for (std::int64_t block_row = first / b; block_row * b < end; ++block_row) {
      multiply_band(A, product, block_row, 0, std::integral_constant<int, Unrolled>(),
                    std::make_integer_sequence<int, Unrolled>());
    }
  } else {
    multiply_rows<T, Unrolled - 1>(A, product, first, end);
  }
}

/// The rows that a range must not part.
std::int64_t row_group(const auto& /*layout*/) { return 64; }
std::int64_t row_group(const SlicedLayout& A) { return std::min<std::int64_t>(A.height.value(), 64); }
std::int64_t row_group(const BsrLayout& A) { return A.b.value(); }

/// Rows in whole groups, so many to a range that the average one has a chunk's work.
Ranges row_ranges(std::int64_t rows, std::int64_t slots, std::int64_t group) {
  const std::int64_t work = std::max<std::int64_t>(rows + slots, 1);
  const std::int64_t groups = ceil_div(ceil_div(rows, group), ceil_div(work, chunk_length(work)));
  return {rows, std::max<std::int64_t>(groups, 1) * group};
}

template <class T, class Layout>
class TileKernel final : public ProductKernel<T> {
 public:
  TileKernel(Executor exec, const MatrixView<T, Layout>& A, std::int64_t slots)
      : exec_(std::move(exec)), A_(A), ranges_(row_ranges(A.rows, slots, row_group(static_cast<const Layout&>(A)))) {}

  void multiply(const Product<T>& product) const override {
    for_each_uneven_chunk(exec_, ranges_.count(), [&](int range) { multiply_range(product, range); });
  }

  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    if (ranges_.count() > dots.capacity) return 0;
    for_each_uneven_chunk(exec_, ranges_.count(), [&](int range) {
      multiply_range(product, range);
      dots.partials[range] =
          sum_range<Dots<T>>(ranges_.begin(range), ranges_.end(range),
                             [A = A_, w = dots.w, y = product.y.data](std::int64_t p, Dots<T>& sums) {
                               sums.add(w[A.target(p)], y[A.target(p)]);
                             });
    });
    return ranges_.count();
  }

  void multiply_precisely(const Product<T, Precise<T>>& product) const override {
    for_each_uneven_chunk(exec_, ranges_.count(), [&](int range) { multiply_range(product, range); });
  }

  void multiply_block(const BlockProduct<T>& product) const override {
    if (columns_collide(product)) return ProductKernel<T>::multiply_block(product);
    for_each_uneven_chunk(exec_, ranges_.count(), [&](int range) {
      cpu::multiply_block(A_, product, ranges_.begin(range), ranges_.end(range));
    });
  }

 private:
  template <class Y>
  void multiply_range(const Product<T, Y>& product, int range) const {
    multiply_rows(A_, product, ranges_.begin(range), ranges_.end(range));
  }

  Executor exec_;
  MatrixView<T, Layout> A_;
  Ranges ranges_;
};

}  // namespace

template <class T, class Layout>
KernelPtr<T> make_tile_kernel(const Executor& exec, const MatrixView<T, Layout>& A, std::int64_t slots) {
  return std::make_unique<TileKernel<T, Layout>>(exec, A, slots);
}

#define KRYLITH_INSTANTIATE(T, Layout) \
  template KernelPtr<Native<T>> make_tile_kernel(const Executor&, const MatrixView<Native<T>, Layout>&, std::int64_t);
KRYLITH_FOR_SCALARS_WITH(KRYLITH_INSTANTIATE, SlicedLayout)
KRYLITH_FOR_SCALARS_WITH(KRYLITH_INSTANTIATE, DiaLayout)
KRYLITH_FOR_SCALARS_WITH(KRYLITH_INSTANTIATE, BsrLayout)

}  // namespace krylith::detail::cpu
