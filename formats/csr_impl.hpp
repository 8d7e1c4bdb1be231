#pragma once

#include <cstdint>

#include "core/operator_impl.hpp"
#include "formats/csr_kernel.hpp"
#include "formats/kernel_choice.hpp"

namespace krylith::detail {

template <class T, class I>
struct CsrArrays {
  std::int64_t rows;
  std::int64_t cols;
  Array<I> offsets;
  Array<I> columns;
  Array<Public<T>> values;
};

template <class T, class I>
class CsrImpl final : public OperatorImpl<T>, public Entries<T> {
 public:
  CsrImpl(CsrArrays<T, I> arrays, const RowLengths& lengths, const KernelChoice& choice);

  const CsrArrays<T, I>& arrays() const { return arrays_; }
  const RowLengths& lengths() const { return lengths_; }
  const KernelChoice& choice() const { return choice_; }
  CsrView<T, I> view() const;

  std::string_view name() const override { return "csr"; }
  void multiply(const Product<T>& product) const override { kernel_->multiply(product); }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    return kernel_->multiply_with_dots(product, dots);
  }
  bool multiply_precisely(const Product<T, Precise<T>>& product) const override {
    kernel_->multiply_precisely(product);
    return true;
  }

  const Entries<T>* entries() const override { return this; }
  void copy_diagonal(T* diagonal) const override;
  Symmetry symmetry() const override;

 private:
  CsrKernelPtr<T> make_kernel() const;

  CsrArrays<T, I> arrays_;
  RowLengths lengths_;
  KernelChoice choice_;
  CsrKernelPtr<T> kernel_;
};

}  // namespace krylith::detail
