#include <mutex>

#include "core/instantiate.hpp"
#include "formats/cuda/merge_walk.cuh"
#include "formats/kernels/product_kernel.hpp"

namespace krylith::detail::cuda {
namespace {

template <class T>
struct WholeBlock {
  Column<const T> x;

  __device__ static void sync() { __syncthreads(); }
  __device__ T x_at(std::int64_t column) const { return x[column]; }
};

/// A block to each piece.
template <class T, class I, class Y>
__global__ void __launch_bounds__(block_size)
    multiply_pieces(CsrView<T, I> A, Pieces pieces, Product<T, Y> product, Y* carries) {
  __shared__ Uninitialized<PieceScratch<T, Y>, 1> scratch;
  if (!product.unwanted())
    multiply_piece(WholeBlock<T>{product.x}, scratch[0], A, pieces, blockIdx.x, product, carries);
}

template <class T>
struct HotTeam {
  static constexpr int per_block = max_block_size / block_size;
  static constexpr int scratch_bytes = per_block * sizeof(PieceScratch<T, T>);
  Column<const T> x;
  const T* hot_x;

  __device__ static void sync() { __barrier_sync_count(threadIdx.y + 1, block_size); }
  __device__ T x_at(std::int32_t code) const { return code < 0 ? hot_x[~code] : x[code]; }
};

/// One block on each multiprocessor, whose teams share the hot part of x and take piece after piece.
template <class T>
__global__ void __launch_bounds__(max_block_size, 1)
    multiply_hot_pieces(CsrView<T, std::int32_t> A, HotView hot, Pieces pieces, Product<T> product, T* carries) {
  extern __shared__ __align__(16) std::byte shared[];
  await_earlier_kernels();
  if (product.unwanted()) return;
  auto& scratch = reinterpret_cast<PieceScratch<T, T>*>(shared)[threadIdx.y];
  T* hot_x = reinterpret_cast<T*>(shared + HotTeam<T>::scratch_bytes);
#pragma unroll 4
  for (unsigned k = threadIdx.y * block_size + threadIdx.x; k < hot.count; k += max_block_size) {
    hot_x[k] = product.x[hot.list[k]];
  }
  __syncthreads();

  A.columns = hot.coded;
  for (std::int64_t index = blockIdx.x * blockDim.y + threadIdx.y; index < pieces.count;
       index += std::int64_t{gridDim.x} * blockDim.y) {
    multiply_piece(HotTeam<T>{product.x, hot_x}, scratch, A, pieces, index, product, carries);
  }
}

/// A warp to each piece.
template <class T, class Y>
__global__ void __launch_bounds__(block_size) add_carries(Pieces pieces, Product<T, Y> product, const Y* carries) {
  await_earlier_kernels();
  if (!product.unwanted()) add_carries_from(thread_index() / warp_size, pieces, product, Column<const Y>{carries});
}

template <class T, class I>
class MergeKernel : public ProductKernel<T> {
 public:
  MergeKernel(const Executor& exec, const CsrView<T, I>& A)
      : A_(A),
        path_(exec, A.offsets, A.rows, A.nnz, piece_length<T>),
        carries_(Array<Precise<T>>::uninitialized(exec, path_.pieces().count)) {}

  void multiply(const Product<T>& product) const override { run_plainly(product); }
  void multiply_precisely(const Product<T, Precise<T>>& product) const final { run_plainly(product); }
  void multiply_block(const BlockProduct<T>& product) const final {
    cuda::multiply_block(executor(), A_, path_.pieces(), product);
  }

 protected:
  const Executor& executor() const { return carries_.executor(); }

  /// Calls launch_pieces(A, pieces, carries), and then adds the carries.
  template <class Y, class Launch>
  void run(const Product<T, Y>& product, const Launch& launch_pieces) const {
    const Pieces pieces = path_.pieces();
    if (pieces.count == 0) return;
    const std::lock_guard lock(mutex_);  // no other thread's product may come between the two launches
    Y* carries = reinterpret_cast<Y*>(carries_.data());
    launch_pieces(A_, pieces, carries);
    if (pieces.count == 1) return;
    launch(executor(), {.blocks = dim3(blocks_for(pieces.count * warp_size)), .starts_early = true}, add_carries<T, Y>,
           pieces, product, carries);
  }

 private:
  template <class Y>
  void run_plainly(const Product<T, Y>& product) const {
    run(product, [&](const CsrView<T, I>& A, const Pieces& pieces, Y* carries) {
      launch(executor(), {.blocks = dim3(pieces.count)}, multiply_pieces<T, I, Y>, A, pieces, product, carries);
    });
  }

  CsrView<T, I> A_;
  MergePath path_;
  mutable Array<Precise<T>> carries_;
  mutable std::mutex mutex_;
};

template <class T>
class HotMergeKernel final : public MergeKernel<T, std::int32_t> {
 public:
  HotMergeKernel(const Executor& exec, const CsrView<T, std::int32_t>& A, const HotView& hot)
      : MergeKernel<T, std::int32_t>(exec, A),
        hot_(hot),
        grid_{.blocks = dim3(gpu(exec).multiprocessors()),
              .threads = dim3(block_size, HotTeam<T>::per_block),
              .shared_bytes = HotTeam<T>::scratch_bytes + hot.count * sizeof(T),
              .starts_early = true} {
    const DeviceScope scope(exec.device());
    // The limit is the kernel's, which every matrix shares, so it is always set to the most.
    const int most = gpu(exec).attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    check(cudaFuncSetAttribute(multiply_hot_pieces<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "loading a kernel");
  }

  void multiply(const Product<T>& product) const override {
    this->run(product, [&](const CsrView<T, std::int32_t>& A, const Pieces& pieces, T* carries) {
      launch(this->executor(), grid_, multiply_hot_pieces<T>, A, hot_, pieces, product, carries);
    });
  }

 private:
  HotView hot_;
  Grid grid_;
};

}  // namespace

template <class T>
std::int64_t room_for_hot_columns(const Executor& exec) {
  // What isn't shared memory is the cache, which the other columns need.
  constexpr int left_to_cache = 64 << 10;
  const int bytes = gpu(exec).attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  return std::max(0, bytes - left_to_cache - HotTeam<T>::scratch_bytes) / std::int64_t{sizeof(T)};
}

template <class T>
KernelPtr<T> make_hot_merge_kernel(const Executor& exec, const CsrView<T, std::int32_t>& A, const HotView& hot) {
  return std::make_unique<HotMergeKernel<T>>(exec, A, hot);
}

template <class T, class I>
KernelPtr<T> make_merge_kernel(const Executor& exec, const CsrView<T, I>& A) {
  return std::make_unique<MergeKernel<T, I>>(exec, A);
}

#define KRYLITH_INSTANTIATE(T, I) \
  template KernelPtr<Native<T>> make_merge_kernel(const Executor&, const CsrView<Native<T>, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

#define KRYLITH_INSTANTIATE_HOT(T)                                                                              \
  template std::int64_t room_for_hot_columns<Native<T>>(const Executor&);                                       \
  template KernelPtr<Native<T>> make_hot_merge_kernel(const Executor&, const CsrView<Native<T>, std::int32_t>&, \
                                                      const HotView&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_HOT)

}  // namespace krylith::detail::cuda
