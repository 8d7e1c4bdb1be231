#include <array>
#include <cstdlib>
#include <vector>

#include "core/cpu/vector_width.hpp"
#include "core/instantiate.hpp"
#include "core/numbers/hash.hpp"
#include "formats/cpu/block_product.hpp"
#include "formats/kernels/merge_path.hpp"
#include "formats/kernels/product_kernel.hpp"

namespace krylith::detail::cpu {
namespace {

/// Whether x outgrows the second cache, and neighbouring rows read it far apart, so that no hardware can foresee where.
template <class T, class I>
bool is_scattered(const CsrView<T, I>& A) {
  constexpr std::int64_t samples = 256;
  constexpr std::int64_t cached_columns = (std::int64_t{2} << 20) / sizeof(T);
  if (A.cols <= cached_columns || A.rows <= samples) return false;
  int balance = 0;
  for (std::int64_t s = 0; s < samples; ++s) {
    const auto i = static_cast<std::int64_t>(mix(s) % (A.rows - 1));
    const auto row = A.row(i);
    const auto next = A.row(i + 1);
    if (row.length == 0 || next.length == 0) continue;
    balance += std::abs(row.column(row.length / 2) - next.column(next.length / 2)) > cached_columns / 8 ? 1 : -1;
  }
  return balance > 0;
}

/// Entries [k, end) of A times x. Several lanes hide the latency of the additions in a long row, and fetching ahead
/// hides that of a scattered x.
template <int Lanes, bool FetchAhead, class Y, class T, class I, class X>
Y sum_entries(const CsrView<T, I>& A, X x, std::int64_t k, std::int64_t end) {
  constexpr std::int64_t ahead = 128;
  const auto term = [&](std::int64_t at) {
    if constexpr (FetchAhead) __builtin_prefetch(&x[A.columns[std::min(at + ahead, A.nnz - 1)]], 0, 1);
    if constexpr (std::is_same_v<Y, Compensated>) {
      return Compensated::of_product(A.values[at], x[A.columns[at]]);
    } else {
      return static_cast<Y>(A.values[at]) * static_cast<Y>(x[A.columns[at]]);
    }
  };
  std::array<Y, Lanes> sums{};
  for (; k + Lanes <= end; k += Lanes) {
    if constexpr (Lanes > 2) {  // the hardware's prefetcher stops at each page's end
      __builtin_prefetch(A.values + k + 512);
      __builtin_prefetch(A.columns + k + 512);
    }
    for (int lane = 0; lane < Lanes; ++lane) sums[lane] += term(k + lane);
  }
  for (int lane = 1; lane < Lanes; ++lane) sums[0] += sums[lane];
  for (int left = 1; left < Lanes && k < end; ++left) sums[0] += term(k++);
  return sums[0];
}

/// A matrix without the entries outside [first, end).
template <class T, class I>
struct Excerpt : CsrView<T, I> {
  I first;
  I end;

  constexpr CsrRow<I> row(std::int64_t i) const {
    const I start = std::max(this->offsets[i], first);
    return {this->columns, start, std::min(this->offsets[i + 1], end) - start};
  }
};

/// Threads share the pieces of the merge path. The scalar and vector kernels round them to whole rows.
template <class T, class I>
class PieceKernel final : public ProductKernel<T> {
 public:
  PieceKernel(const Executor& exec, const CsrView<T, I>& A, Kernel kernel)
      : exec_(exec),
        A_(A),
        kernel_(kernel),
        scattered_(is_scattered(A)),
        path_(exec, A.offsets, A.rows, A.nnz, piece_length(A)) {}

  void multiply(const Product<T>& product) const override { run(product); }
  void multiply_precisely(const Product<T, Precise<T>>& product) const override { run(product); }

  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    const Pieces pieces = path_.pieces();
    if (kernel_ == Kernel::merge || pieces.count > dots.capacity) return 0;
    for_each_chunk(exec_, static_cast<int>(pieces.count), [&](int piece) {
      multiply_rows(product, pieces, piece);
      dots.partials[piece] = dots_between(dots.w, product.y.data, pieces.first_row(piece), pieces.first_row(piece + 1));
    });
    return static_cast<int>(pieces.count);
  }

  void multiply_block(const BlockProduct<T>& product) const override {
    if (columns_collide(product)) return ProductKernel<T>::multiply_block(product);
    const Pieces pieces = path_.pieces();
    if (kernel_ == Kernel::merge) return multiply_pieces(product, pieces);
    for_each_chunk(exec_, static_cast<int>(pieces.count), [&](int piece) {
      cpu::multiply_block(excerpt(0, A_.nnz), product, pieces.first_row(piece), pieces.first_row(piece + 1));
    });
  }

 private:
  static constexpr int vector_lanes = 4;

  static std::int64_t piece_length(const CsrView<T, I>& A) { return chunk_length(A.rows + A.nnz); }

  template <class Y>
  void run(const Product<T, Y>& product) const {
    const Pieces pieces = path_.pieces();
    if (kernel_ == Kernel::merge) return multiply_pieces(product, pieces);
    for_each_chunk(exec_, static_cast<int>(pieces.count), [&](int piece) { multiply_rows(product, pieces, piece); });
  }

  template <class Y>
  void multiply_rows(const Product<T, Y>& product, const Pieces& pieces, int piece) const {
    const std::int64_t row = pieces.first_row(piece);
    finish_rows(product, A_.offsets[row], row, pieces.first_row(piece + 1));
  }

  /// A piece stores the rows that end in it. What it holds of the next row is carried over afterwards, in order.
  template <class Y>
  void multiply_pieces(const Product<T, Y>& product, const Pieces& pieces) const {
    std::array<Y, max_chunks> carries;
    for_each_chunk(exec_, static_cast<int>(pieces.count), [&](int piece) {
      const std::int64_t k =
          finish_rows(product, pieces.first_entry(piece), pieces.first_row(piece), pieces.first_row(piece + 1));
      carries[piece] = sum_entries<vector_lanes, false, Y>(A_, product.x, k, pieces.first_entry(piece + 1));
    });
    for (int piece = 0; piece + 1 < pieces.count; ++piece) {
      product.y[pieces.first_row(piece + 1)] += product.alpha * carries[piece];
    }
  }

  void multiply_pieces(const BlockProduct<T>& product, const Pieces& pieces) const {
    std::vector<T> carries(pieces.count * product.columns);
    const auto carry_of = [&](int piece) { return carries.data() + piece * product.columns; };
    for_each_chunk(exec_, static_cast<int>(pieces.count), [&](int piece) {
      const auto part = excerpt(pieces.first_entry(piece), pieces.first_entry(piece + 1));
      const std::int64_t unfinished = pieces.first_row(piece + 1);
      cpu::multiply_block(part, product, pieces.first_row(piece), unfinished);
      if (unfinished == A_.rows) return;
      const BlockProduct<T> carry{product.x, {carry_of(piece), {.row = 0, .col = 1}}, product.columns, 1, 0};
      cpu::multiply_block(part, carry, unfinished, unfinished + 1);
    });
    for (int piece = 0; piece + 1 < pieces.count; ++piece) {
      for (std::int64_t j = 0; j < product.columns; ++j) {
        product.y(pieces.first_row(piece + 1), j) += product.alpha * carry_of(piece)[j];
      }
    }
  }

  Excerpt<T, I> excerpt(std::int64_t first, std::int64_t end) const {
    return {A_, static_cast<I>(first), static_cast<I>(end)};
  }

  /// Stores rows [row, end), starting from entry k, and returns the entry after them.
  template <class Y>
  std::int64_t finish_rows(const Product<T, Y>& product, std::int64_t k, std::int64_t row, std::int64_t end) const {
    const auto finish = [&] {
      if (kernel_ == Kernel::scalar) {
        return scattered_ ? store_rows<2, true>(A_, product, k, row, end)
                          : store_rows<2, false>(A_, product, k, row, end);
      }
      return scattered_ ? store_rows<vector_lanes, true>(A_, product, k, row, end)
                        : store_rows<vector_lanes, false>(A_, product, k, row, end);
    };
    // Wider vectors do nothing for a gather, but with them comes the fused multiplication that Compensated needs.
    if constexpr (std::is_same_v<Y, Compensated>) {
      return vectorised<T>(finish);
    } else {
      return finish();
    }
  }

  /// The arguments are copies, so that the compiler knows that a store to y leaves them alone.
  template <int Lanes, bool FetchAhead, class Y>
  static std::int64_t store_rows(const CsrView<T, I> A, const Product<T, Y> product, std::int64_t k, std::int64_t row,
                                 std::int64_t end) {
    const auto store = [&](auto x) {
      for (; row < end; k = A.offsets[++row])
        product.store(row, sum_entries<Lanes, FetchAhead, Y>(A, x, k, A.offsets[row + 1]));
    };
    product.x.stride == 1 ? store(product.x.data) : store(product.x);
    return k;
  }

  Executor exec_;
  CsrView<T, I> A_;
  Kernel kernel_;
  bool scattered_;
  MergePath path_;
};

}  // namespace

template <class T, class I>
KernelPtr<T> make_kernel(const Executor& exec, const CsrView<T, I>& A, Kernel kernel) {
  return std::make_unique<PieceKernel<T, I>>(exec, A, kernel);
}

#define KRYLITH_INSTANTIATE(T, I) \
  template KernelPtr<Native<T>> make_kernel(const Executor&, const CsrView<Native<T>, I>&, Kernel);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu
