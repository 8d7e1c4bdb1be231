#define EIGEN_DONT_PARALLELIZE
#include <Eigen/SparseCore>

#include "core/instantiate.hpp"
#include "formats/kernels/product_kernel.hpp"

namespace krylith::detail::cpu {
namespace {

template <class T>
auto as_eigen(Column<T> x, std::int64_t size) {
  using Vector = LikeConst<T, Eigen::VectorX<Public<std::remove_const_t<T>>>>;
  return Eigen::Map<Vector, Eigen::Unaligned, Eigen::InnerStride<>>(as_public(x.data), size,
                                                                    Eigen::InnerStride<>(x.stride));
}

template <class T, class I>
class ReferenceKernel final : public ProductKernel<T> {
 public:
  explicit ReferenceKernel(const CsrView<T, I>& A)
      : A_(A), precise_(make_kernel(Executor::reference(), A, Kernel::scalar)) {}

  void multiply(const Product<T>& product) const override {
    using Matrix = Eigen::SparseMatrix<Public<T>, Eigen::RowMajor, I>;
    const Eigen::Map<const Matrix> A(A_.rows, A_.cols, A_.nnz, A_.offsets, A_.columns, as_public(A_.values));
    auto y = as_eigen(product.y, A_.rows);
    if (product.beta == T{0}) {
      y.setZero();
    } else {
      y *= to_public(product.beta);
    }
    y.noalias() += (to_public(product.alpha) * A) * as_eigen(product.x, A_.cols);
  }

  /// Eigen has no compensated sums.
  void multiply_precisely(const Product<T, Precise<T>>& product) const override {
    precise_->multiply_precisely(product);
  }

 private:
  CsrView<T, I> A_;
  KernelPtr<T> precise_;
};

}  // namespace

template <class T, class I>
KernelPtr<T> make_reference_kernel(const CsrView<T, I>& A) {
  return std::make_unique<ReferenceKernel<T, I>>(A);
}

#define KRYLITH_INSTANTIATE(T, I) template KernelPtr<Native<T>> make_reference_kernel(const CsrView<Native<T>, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu
