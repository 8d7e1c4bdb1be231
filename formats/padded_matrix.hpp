#pragma once

#include "core/backend.hpp"
#include "formats/conversion/padding.hpp"
#include "formats/kernels/kernel_choice.hpp"
#include "formats/kernels/kernel_matrix.hpp"

namespace krylith::detail {

/// A matrix in one of the layouts that pad.
template <class T, class Layout>
class PaddedMatrix final : public KernelMatrix<T, MatrixView<T, Layout>> {
 public:
  using KernelMatrix<T, MatrixView<T, Layout>>::KernelMatrix;

  AnyCsrPattern pattern() const override {
    return stored_pattern<Layout>(this->executor(), this->view(), this->cols());
  }
};

/// make_kernel(view) gives its kernel. The reference executor uses Eigen's product instead.
template <Scalar T, class Layout, std::invocable<MatrixView<Native<T>, Layout>> MakeKernel>
SparsePtr<Native<T>> make_padded(Structure structure, const Array<T>& values, const Layout& layout,
                                 const MakeKernel& make_kernel) {
  if (is_reference(values.executor())) {
    const CsrPattern32 pattern = stored_pattern(values.executor(), layout, structure.cols);
    return make_through_csr(std::move(structure), values, pattern);
  }
  values.executor().synchronize();  // the arrays may go straight to a library on another stream
  const MatrixView<Native<T>, Layout> view{layout, as_native(values.data())};
  return std::make_shared<PaddedMatrix<Native<T>, Layout>>(std::move(structure), values, view, make_kernel(view));
}

/// With the layout's own kernel, which on a GPU gives `lanes` threads to each row.
template <Scalar T, class Layout>
SparsePtr<Native<T>> make_padded(Structure structure, const Array<T>& values, const Layout& layout, int lanes) {
  const Executor& exec = values.executor();
  return make_padded(std::move(structure), values, layout, [&](const MatrixView<Native<T>, Layout>& A) {
    if constexpr (has_cuda) {
      if (exec.is_gpu()) return cuda::make_row_kernel(exec, A, lanes);
    }
    return cpu::make_tile_kernel(exec, A, values.size());
  });
}

}  // namespace krylith::detail
