#include "core/instantiate.hpp"
#include "formats/cuda/packed_rows.cuh"

namespace krylith::detail::cuda {
namespace {

/// Left to itself, the compiler gives real diagonals 62 registers, and the product takes a third longer.
template <class T, class View>
constexpr int max_packed_registers = is_complex<T> ? 128 : (std::is_base_of_v<packed::BlockLayout, View> ? 72 : 48);

/// Unlike CSR's, a block takes one round of rows. More would spread the blocks over more rows than the cache holds
/// mirror images for.
template <class T, class View, class Threads>
__global__ void __maxnreg__((max_packed_registers<T, View>))
    multiply_packed_with_dots(View A, Threads threads, Product<T> product, FusedDots<T> dots) {
  await_earlier_kernels();
  if (product.unwanted()) return;
  Dots<T> sums;
  if (thread_index() < threads.count) {
    store_row_with_dots(A, product.x.data, product.y.data, dots.w, threads, thread_index(), sums);
  }
  sums = sum_block(sums);
  if (threadIdx.x == 0) dots.partials[blockIdx.x] = sums;
}

/// A row whose sum is a NaN is added up again, without its zeros. Only a solver asks for dots, and it gives up at any
/// NaN, so the kernel above does without that.
template <class T, class View, class Threads>
__global__ void __launch_bounds__(block_size) multiply_packed(View A, Threads threads, Product<T> product) {
  await_earlier_kernels();
  const std::int64_t thread = thread_index();
  if (product.unwanted() || thread >= threads.count) return;
  T sum = sum_row<T>(A, product.x, threads, thread);
  if (!threads.leads(thread, A.rows)) return;
  const std::int64_t i = threads.row(thread);
  if (packed::has_nan(sum)) sum = A.remainder.of_row(i) + packed::sum_without_zeros(A, A.values, product.x, i);
  product.store(i, sum);
}

template <class T, class View, class Threads>
int launch_packed(const Executor& exec, const View& A, Threads threads, const Product<T>& product,
                  const FusedDots<T>& dots) {
  const int blocks = blocks_for(threads.count);
  const Grid grid{.blocks = dim3(blocks), .starts_early = true};
  if (dots.partials == nullptr) {
    launch(exec, grid, multiply_packed<T, View, Threads>, A, threads, product);
    return 0;
  }
  if (blocks > dots.capacity) return 0;
  launch(exec, grid, multiply_packed_with_dots<T, View, Threads>, A, threads, product, dots);
  return blocks;
}

}  // namespace
}  // namespace krylith::detail::cuda

namespace krylith::detail::packed {

template <class T>
int multiply_on_gpu(const Executor& exec, const AnyLayout& any_layout, const AnyValues<T>& any_values,
                    const RemainderSums<T>& remainder, const Product<T>& product, const FusedDots<T>& dots) {
  const auto multiply = [&]<class Layout>(const Layout& layout) {
    return any_values.visit([&]<class Values>(const Values& values) {
      const cuda::PackedView<T, Layout, Values> A{layout, {}, values, remainder};
      return cuda::launch_packed(exec, A, cuda::threads_for(layout), product, dots);
    });
  };
  return std::visit(multiply, any_layout);
}

#define KRYLITH_INSTANTIATE(T)                                                                 \
  template int multiply_on_gpu(const Executor&, const AnyLayout&, const AnyValues<Native<T>>&, \
                               const RemainderSums<Native<T>>&, const Product<Native<T>>&,     \
                               const FusedDots<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::packed
