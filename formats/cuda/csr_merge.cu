#include <mutex>

#include "core/instantiate.hpp"
#include "formats/cuda/merge_piece.cuh"
#include "formats/product_kernel.hpp"

// The merge kernel: a block takes one piece of the merge path, and each of its threads an equal share of that.

namespace krylith::detail::cuda {
namespace {

/// What a stretch of the path holds of the row that it stops in, and whether any row ended within it.
template <class Y>
struct Carry {
  Y sum;
  int row_ended;

  __device__ Carry after(const Carry& earlier) const {
    return {row_ended != 0 ? sum : earlier.sum + sum, row_ended | earlier.row_ended};
  }
};

/// The carry of all the block's threads before this one.
template <class Y>
__device__ __forceinline__ Carry<Y> scan_block(Carry<Y> carry) {
  __shared__ Carry<Y> of_warp[block_size / warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  const auto from_below = [&](unsigned distance) {
    const Carry<Y> other = shuffled(carry, [=](int word) { return __shfl_up_sync(whole_warp, word, distance); });
    return lane >= distance ? other : Carry<Y>{};
  };
#pragma unroll
  for (unsigned distance = 1; distance < warp_size; distance *= 2) carry = carry.after(from_below(distance));
  if (lane == warp_size - 1) of_warp[threadIdx.x / warp_size] = carry;
  __syncthreads();

  Carry<Y> earlier_warps{};
  for (unsigned warp = 0; warp < threadIdx.x / warp_size; ++warp) earlier_warps = of_warp[warp].after(earlier_warps);
  return from_below(1).after(earlier_warps);
}

/// Fills `terms` with a_k x_k for `count` entries from `first`, with all of a thread's loads in flight at once.
template <class T, class I, class Y>
__device__ __forceinline__ void load_terms(const CsrView<T, I>& A, Column<const T> x, std::int64_t first, int count,
                                           Y* terms) {
  I columns[items_per_thread<T>];
  T values[items_per_thread<T>];
  T factors[items_per_thread<T>];
#pragma unroll
  for (int u = 0; u < items_per_thread<T>; ++u) {
    const int k = u * block_size + static_cast<int>(threadIdx.x);
    columns[u] = k < count ? load_once(A.columns + first + k) : -1;
    values[u] = k < count ? load_once(A.values + first + k) : T{0};
  }
#pragma unroll
  for (int u = 0; u < items_per_thread<T>; ++u) factors[u] = columns[u] >= 0 ? x[columns[u]] : T{0};
#pragma unroll
  for (int u = 0; u < items_per_thread<T>; ++u) {
    terms[u * block_size + threadIdx.x] = static_cast<Y>(values[u]) * static_cast<Y>(factors[u]);
  }
}

/// Stores the rows that end in the block's piece, and leaves what it holds of the next row in `carries`.
template <class T, class I, class Y>
__global__ void __launch_bounds__(block_size)
    multiply_pieces(CsrView<T, I> A, Pieces pieces, Product<T, Y> product, Y* carries) {
  __shared__ Y terms[piece_length<T>];
  __shared__ std::int16_t row_ends[piece_length<T>];
  if (product.unwanted()) return;

  const Piece piece(pieces);
  piece.load_row_ends(A.offsets, row_ends);
  load_terms(A, product.x, piece.first_entry, piece.entries, terms);
  __syncthreads();

  // The first row that ends in a thread's share may have begun in earlier threads, so it waits for the scan.
  const int start = min(static_cast<int>(threadIdx.x) * items_per_thread<T>, piece.items());
  const int waiting_row = rows_ended_within(start, row_ends, piece.rows);
  Y waiting_sum{};
  Carry<Y> carry{};
  int row = waiting_row;
  int k = start - row;
#pragma unroll
  for (int item = 0; item < items_per_thread<T>; ++item) {
    if (row < piece.rows && k == row_ends[row]) {
      if (row == waiting_row) {
        waiting_sum = carry.sum;
      } else {
        product.store(piece.first_row + row, carry.sum);
      }
      carry = {.sum = {}, .row_ended = 1};
      ++row;
    } else if (k < piece.entries) {
      carry.sum += terms[k++];
    }
  }

  const Carry<Y> earlier = scan_block(carry);
  if (carry.row_ended != 0) product.store(piece.first_row + waiting_row, earlier.sum + waiting_sum);
  if (threadIdx.x == block_size - 1) carries[blockIdx.x] = carry.after(earlier).sum;
}

/// A warp to each piece.
template <class T, class Y>
__global__ void __launch_bounds__(block_size) add_carries(Pieces pieces, Product<T, Y> product, const Y* carries) {
  if (!product.unwanted()) add_carries_from(thread_index() / warp_size, pieces, product, Column<const Y>{carries});
}

template <class T, class I>
class MergeKernel final : public ProductKernel<T> {
 public:
  MergeKernel(const Executor& exec, const CsrView<T, I>& A)
      : A_(A),
        path_(exec, A.offsets, A.rows, A.nnz, piece_length<T>),
        carries_(Array<Precise<T>>::uninitialized(exec, path_.pieces().count)) {}

  void multiply(const Product<T>& product) const override { run(product); }
  void multiply_precisely(const Product<T, Precise<T>>& product) const override { run(product); }
  void multiply_block(const BlockProduct<T>& product) const override {
    cuda::multiply_block(carries_.executor(), A_, path_.pieces(), product);
  }

 private:
  template <class Y>
  void run(const Product<T, Y>& product) const {
    const Executor& exec = carries_.executor();
    const Pieces pieces = path_.pieces();
    if (pieces.count == 0) return;
    const std::lock_guard lock(mutex_);  // no other thread's product may come between the two launches
    Y* carries = reinterpret_cast<Y*>(carries_.data());
    launch(exec, {.blocks = dim3(pieces.count)}, multiply_pieces<T, I, Y>, A_, pieces, product, carries);
    if (pieces.count == 1) return;
    launch(exec, {.blocks = dim3(blocks_for(pieces.count * warp_size))}, add_carries<T, Y>, pieces, product, carries);
  }

  CsrView<T, I> A_;
  MergePath path_;
  mutable Array<Precise<T>> carries_;
  mutable std::mutex mutex_;
};

}  // namespace

template <class T, class I>
KernelPtr<T> make_merge_kernel(const Executor& exec, const CsrView<T, I>& A) {
  return std::make_unique<MergeKernel<T, I>>(exec, A);
}

#define KRYLITH_INSTANTIATE(T, I) \
  template KernelPtr<Native<T>> make_merge_kernel(const Executor&, const CsrView<Native<T>, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda
