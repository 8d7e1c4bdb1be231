#include "formats/csr_impl.hpp"

#include <set>

#include "core/backend.hpp"
#include "core/memory/host_memory.hpp"

namespace krylith::detail {
namespace {

template <class T, class I>
KernelPtr<T> make_kernel(const Executor& exec, const CsrView<T, I>& A, const KernelChoice& choice) {
  if constexpr (has_cuda) {
    if (exec.is_gpu()) {
      if (choice.kernel == Kernel::cusparse) return cuda::make_cusparse_kernel(exec, A);
      if (choice.kernel == Kernel::merge) return cuda::make_merge_kernel(exec, A);
      return cuda::make_row_kernel(exec, A, choice.lanes);
    }
  }
  return is_reference(exec) ? cpu::make_reference_kernel(A) : cpu::make_kernel(exec, A, choice.kernel);
}

void refresh_once(const Derivation& derivation, std::set<const Derivation*>& done) {
  if (!done.insert(&derivation).second) return;
  for (const auto& input : derivation.inputs) refresh_once(*input, done);
  derivation.compute();
}

}  // namespace

void Derivation::refresh() const {
  with_host_memory("refreshing a matrix", [&] {
    std::set<const Derivation*> done;
    refresh_once(*this, done);
  });
}

template <class T, class I>
CsrImpl<T, I>::CsrImpl(const CsrPattern<I>& arrays, const Array<Public<T>>& values, const RowLengths& lengths,
                       const KernelChoice& choice)
    : KernelMatrix<T, CsrView<T, I>>({.format = Format::csr,
                                      .description = "csr, " + describe(arrays.executor(), lengths, choice),
                                      .rows = arrays.rows,
                                      .cols = arrays.cols,
                                      .nnz = arrays.nnz(),
                                      .indices = {arrays.offsets, arrays.columns}},
                                     values, arrays.view(as_native(values.data())),
                                     make_kernel(arrays.executor(), arrays.view(as_native(values.data())), choice)),
      arrays_(arrays),
      lengths_(lengths),
      choice_(choice) {}

#define KRYLITH_INSTANTIATE(T, I)                                \
  template class KernelMatrix<Native<T>, CsrView<Native<T>, I>>; \
  template class CsrImpl<Native<T>, I>;
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
