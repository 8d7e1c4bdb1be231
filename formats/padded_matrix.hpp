#pragma once

#include "core/backend.hpp"
#include "formats/conversion/entries.hpp"
#include "formats/conversion/slot_steps.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/kernels/kernel_choice.hpp"
#include "formats/kernels/kernel_matrix.hpp"
#include "formats/layouts/padded.hpp"
#include "formats/through_csr.hpp"

// What the formats that pad share. Each lists the entries, finds a slot for each, and scatters them there.

namespace krylith::detail {

/// Refuses a conversion that would be nearly all padding and large, or that would have more slots than 32 bits count.
void check_padding(Format format, const CsrPattern32& entries, std::int64_t slots, std::size_t slot_bytes);

/// For Structure::entry_bits, given the slot of each entry.
Indices mark_entries(const Indices& entry_slots, std::int64_t slots);

/// The slots of a layout that aren't padding.
template <class Layout>
CsrPattern32 stored_pattern(const Executor& exec, const Layout& layout, std::int64_t cols);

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
