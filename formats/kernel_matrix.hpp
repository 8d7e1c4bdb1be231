#pragma once

#include <algorithm>

#include "core/loops.hpp"
#include "formats/inspection.hpp"
#include "formats/product_kernel.hpp"
#include "formats/sparse_impl.hpp"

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
    for_each(this->executor(), this->rows(), CopyDiagonal<T, View>{view_, diagonal});
  }

  Profile profile() const final {
    if (this->rows() != this->cols()) return {};
    auto diagonal = Array<T>::uninitialized(this->executor(), this->rows());
    copy_diagonal(diagonal.data());
    const auto probes = reduce(this->executor(), this->rows(), ProbeRows<T, View>{view_, diagonal.data()});

    // Room for the rounding of the probes, and of an assembly that added a_ij and a_ji in different orders.
    const double tolerance = std::max(1e-12, 4 * epsilon<T>) * std::sqrt(probes.sum_of_squares);
    const auto rows = static_cast<double>(std::max<std::int64_t>(this->rows(), 1));
    return {.hermitian = is_finite(tolerance) && std::hypot(probes.defects[0], probes.defects[1]) <= tolerance,
            .diagonal_sign = probes.signs == this->rows() ? 1 : (probes.signs == -this->rows() ? -1 : 0),
            .diffusive = is_finite(tolerance) ? static_cast<double>(probes.diffusive) / rows : 0,
            .leaking = static_cast<double>(probes.leaking) / rows,
            .leak = probes.leak / rows};
  }

 private:
  View view_;
  KernelPtr<T> kernel_;
};

}  // namespace krylith::detail
