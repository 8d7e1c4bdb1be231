#pragma once

#include "core/instantiate.hpp"
#include "formats/kernels/kernel_choice.hpp"
#include "formats/kernels/kernel_matrix.hpp"
#include "formats/layouts/csr.hpp"

namespace krylith::detail {

template <class T, class I>
class CsrImpl final : public KernelMatrix<T, CsrView<T, I>> {
 public:
  CsrImpl(const CsrPattern<I>& arrays, const Array<Public<T>>& values, const RowLengths& lengths,
          const KernelChoice& choice);

  const CsrPattern<I>& arrays() const { return arrays_; }
  const RowLengths& lengths() const { return lengths_; }
  const KernelChoice& choice() const { return choice_; }

  AnyCsrPattern pattern() const override { return arrays_; }

 private:
  CsrPattern<I> arrays_;
  RowLengths lengths_;
  KernelChoice choice_;
};

#define KRYLITH_DECLARE(T, I)                                           \
  extern template class KernelMatrix<Native<T>, CsrView<Native<T>, I>>; \
  extern template class CsrImpl<Native<T>, I>;
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_DECLARE)
#undef KRYLITH_DECLARE

}  // namespace krylith::detail
