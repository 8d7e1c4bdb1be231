#include "formats/csr_impl.hpp"

#include <algorithm>

#include "core/backend.hpp"
#include "core/instantiate.hpp"
#include "core/loops.hpp"
#include "formats/csr_inspection.hpp"

namespace krylith::detail {

template <class T, class I>
CsrImpl<T, I>::CsrImpl(CsrArrays<T, I> arrays, const RowLengths& lengths, const KernelChoice& choice)
    : OperatorImpl<T>(arrays.offsets.executor(), arrays.rows, arrays.cols),
      arrays_(std::move(arrays)),
      lengths_(lengths),
      choice_(choice),
      kernel_(make_kernel()) {}

template <class T, class I>
CsrView<T, I> CsrImpl<T, I>::view() const {
  const auto& [rows, cols, offsets, columns, values] = arrays_;
  return {rows, cols, values.size(), offsets.data(), columns.data(), as_native(values.data())};
}

template <class T, class I>
CsrKernelPtr<T> CsrImpl<T, I>::make_kernel() const {
  const Executor& exec = this->executor();
  if constexpr (has_cuda) {
    if (exec.is_gpu()) {
      if (choice_.kernel == Kernel::cusparse) return cuda::make_cusparse_kernel(exec, view());
      if (choice_.kernel == Kernel::merge) return cuda::make_merge_kernel(exec, view());
      return cuda::make_row_kernel(exec, view(), choice_.lanes);
    }
  }
  return is_reference(exec) ? cpu::make_reference_kernel(view()) : cpu::make_kernel(exec, view(), choice_.kernel);
}

template <class T, class I>
void CsrImpl<T, I>::copy_diagonal(T* diagonal) const {
  for_each(this->executor(), this->rows(), CopyDiagonal<T, I>{view(), diagonal});
}

template <class T, class I>
Symmetry CsrImpl<T, I>::symmetry() const {
  if (this->rows() != this->cols()) return {};
  auto diagonal = Array<T>::uninitialized(this->executor(), this->rows());
  copy_diagonal(diagonal.data());
  const SymmetryProbes probes = reduce(this->executor(), this->rows(), ProbeSymmetry<T, I>{view(), diagonal.data()});

  // Room for the rounding of the probes, and of an assembly that added a_ij and a_ji in different orders.
  const double tolerance = std::max(1e-12, 4 * epsilon<T>) * std::sqrt(probes.sum_of_squares);
  return {.hermitian = is_finite(tolerance) && std::hypot(probes.defects[0], probes.defects[1]) <= tolerance,
          .positive_diagonal = probes.non_positive_diagonals == 0};
}

#define KRYLITH_INSTANTIATE(T, I) template class CsrImpl<Native<T>, I>;
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
