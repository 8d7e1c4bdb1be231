#pragma once

#include "core/loops/loops.hpp"
#include "formats/inspection.hpp"
#include "formats/kernels/product_kernel.hpp"
#include "formats/sparse_impl.hpp"
#include "formats/weigh_rows.hpp"

namespace krylith::detail {

/// A matrix that kernels read where it lies, through a View with the interface of layouts/layout.hpp.
template <class T, class View>
class KernelMatrix : public SparseImpl<T> {
 public:
  KernelMatrix(Structure structure, SparseImpl<T>::Values values, const View& view, KernelPtr<T> kernel)
      : SparseImpl<T>(std::move(structure), std::move(values)), view_(view), kernel_(std::move(kernel)) {}

  const View& view() const { return view_; }

  void multiply(const Product<T>& product) const final { kernel_->multiply(product); }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const final {
    return kernel_->multiply_with_dots(product, dots);
  }
  bool multiply_precisely(const Product<T, Precise<T>>& product) const final {
    kernel_->multiply_precisely(product);
    return true;
  }
  void multiply_block(const BlockProduct<T>& product) const final { kernel_->multiply_block(product); }
  int multiply_block_with_dots(const BlockProduct<T>& product, const FusedDots<T>& dots) const final {
    return kernel_->multiply_block_with_dots(product, dots);
  }
  const OperatorImpl<T>* for_columns(std::int64_t /*columns*/) const final { return this; }

  void copy_diagonal(T* diagonal) const final {
    for_each_team(this->executor(), this->rows(), lanes(), CopyDiagonal<T, View>{view_, diagonal});
  }

  Profile profile() const final {
    if (this->rows() != this->cols()) return {};
    auto diagonal = Array<T>::uninitialized(this->executor(), this->rows());
    copy_diagonal(diagonal.data());
    const auto probes =
        reduce_teams(this->executor(), this->rows(), lanes(), ProbeRows<T, View>{view_, diagonal.data()});
    return profile_from<T>(probes, this->rows());
  }

  RowStatistics weigh_rows(double* weights) const final {
    return reduce_teams(this->executor(), this->rows(), lanes(), WeighRows<T, View>{view_, weights});
  }

 private:
  virtual bool has_hubs() const { return false; }
  int lanes() const { return lanes_to_inspect(view_, has_hubs()); }

  View view_;
  KernelPtr<T> kernel_;
};

}  // namespace krylith::detail
