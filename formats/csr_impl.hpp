#pragma once

#include <functional>

#include "core/instantiate.hpp"
#include "formats/kernels/kernel_choice.hpp"
#include "formats/kernels/kernel_matrix.hpp"
#include "formats/layouts/csr.hpp"

namespace krylith::detail {

/// How a matrix's values follow from those of others.
struct Derivation {
  std::vector<std::shared_ptr<const Derivation>> inputs;  ///< of those that are derived in their turn
  std::function<void()> compute;

  /// Computes the inputs first, and each only once, however many paths lead to it.
  void refresh() const;
};

template <class T, class I>
class CsrImpl final : public KernelMatrix<T, CsrView<T, I>> {
 public:
  CsrImpl(const CsrPattern<I>& arrays, const Array<Public<T>>& values, const RowLengths& lengths,
          const KernelChoice& choice);

  const CsrPattern<I>& arrays() const { return arrays_; }
  const RowLengths& lengths() const { return lengths_; }
  const KernelChoice& choice() const { return choice_; }

  AnyCsrPattern pattern() const override { return arrays_; }

  /// Null if the values are the caller's to set.
  const std::shared_ptr<const Derivation>& derivation() const { return derivation_; }
  void set_derivation(std::shared_ptr<const Derivation> derivation) { derivation_ = std::move(derivation); }

  void refresh() override {
    if (derivation_) derivation_->refresh();
  }

 private:
  bool has_hubs() const override { return lengths_.has_hubs(); }

  CsrPattern<I> arrays_;
  RowLengths lengths_;
  KernelChoice choice_;
  std::shared_ptr<const Derivation> derivation_;
};

#define KRYLITH_DECLARE(T, I)                                           \
  extern template class KernelMatrix<Native<T>, CsrView<Native<T>, I>>; \
  extern template class CsrImpl<Native<T>, I>;
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_DECLARE)
#undef KRYLITH_DECLARE

}  // namespace krylith::detail
