#include "core/instantiate.hpp"
#include "formats/cuda/row_kernel.cuh"

namespace krylith::detail::cuda {

template <class T, class I>
KernelPtr<T> make_row_kernel(const Executor& exec, const CsrView<T, I>& A, int lanes) {
  return row_kernel_with_lanes<warp_size, T>(exec, A, lanes);
}

#define KRYLITH_INSTANTIATE(T, I) \
  template KernelPtr<Native<T>> make_row_kernel(const Executor&, const CsrView<Native<T>, I>&, int);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda
