#include "formats/cuda/row_kernel.cuh"
#include "formats/layouts/padded.hpp"

namespace krylith::detail::cuda {

template <class T, class Layout>
KernelPtr<T> make_row_kernel(const Executor& exec, const MatrixView<T, Layout>& A, int lanes) {
  return row_kernel_with_lanes<1, T>(exec, A, lanes);
}

#define KRYLITH_INSTANTIATE(T, Layout) \
  template KernelPtr<Native<T>> make_row_kernel(const Executor&, const MatrixView<Native<T>, Layout>&, int);
KRYLITH_FOR_SCALARS_WITH(KRYLITH_INSTANTIATE, SlicedLayout)
KRYLITH_FOR_SCALARS_WITH(KRYLITH_INSTANTIATE, DiaLayout)

}  // namespace krylith::detail::cuda
