#pragma once

#include <Eigen/SparseCore>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "krylith/detail/refuse.hpp"
#include "krylith/eigen/matrices.hpp"
#include "krylith/operator.hpp"

// The A of a solver in Eigen's style, as an Operator that follows it.

namespace krylith::detail {

template <class X>
concept EigenSparse = std::derived_from<X, Eigen::SparseMatrixBase<X>>;

/// Refuses a half-stored matrix whose other half would be read. CG would solve another system, and call it a success.
template <int UpLo, class Matrix>
void check_stored_triangle(const Matrix& A) {
  using T = Matrix::Scalar;
  int filled = 0;
  visit_entries<both_triangles>(A, [&](Eigen::Index row, Eigen::Index col, const T& value) {
    if (row != col && value != T{0}) filled |= row > col ? Eigen::Lower : Eigen::Upper;
  });
  if (filled == 0 || filled == both_triangles || filled == UpLo) return;
  const bool lower = filled == Eigen::Lower;
  refuse("A stores only its ", lower ? "lower" : "upper", " triangle, but this solver reads the other; use ",
         "ConjugateGradient<MatrixType, Eigen::", lower ? "Lower" : "Upper", ">");
}

/// A hash of what an Operator made from A depends on. One that shares A's arrays depends on where they are, and not on
/// the values.
template <class Matrix>
std::size_t fingerprint(const Matrix& A, [[maybe_unused]] bool is_shared) {
  std::size_t hash = 0;
  const auto add = [&]<class Element>(const Element* first, std::size_t count) {
    const std::string_view bytes(reinterpret_cast<const char*>(first), count * sizeof(Element));
    hash = hash * 0x100000001b3 + std::hash<std::string_view>()(bytes);
  };
  if constexpr (EigenDense<Matrix>) {
    for (Eigen::Index outer = 0; outer < A.outerSize(); ++outer) add(A.data() + outer * A.outerStride(), A.innerSize());
  } else {
    const auto* offsets = A.outerIndexPtr();
    const auto add_entries = [&](Eigen::Index first, Eigen::Index count) {
      add(A.innerIndexPtr() + first, count);
      if (!is_shared) add(A.valuePtr() + first, count);
    };
    add(offsets, A.outerSize());
    if (A.isCompressed()) {
      add_entries(offsets[0], offsets[A.outerSize()] - offsets[0]);
    } else {
      for (Eigen::Index outer = 0; outer < A.outerSize(); ++outer)
        add_entries(offsets[outer], A.innerNonZeroPtr()[outer]);
    }
    for (const void* array : std::initializer_list<const void*>{offsets, A.innerIndexPtr(), A.valuePtr()}) {
      if (is_shared) add(&array, 1);
    }
  }
  return hash;
}

template <class Given, class Matrix>
concept StoredAsSparse = EigenSparse<Matrix> && std::derived_from<Given, Eigen::SparseCompressedBase<Given>> &&
                         std::same_as<typename Given::StorageIndex, typename Matrix::StorageIndex>;

template <class Given, class Matrix>
concept StoredAsDense = EigenDense<Matrix> && LaidOutAsDense<Given> && int{Given::InnerStrideAtCompileTime} == 1;

/// Whether Eigen's solver for a Matrix would refer to the entries of an X, where it copies anything else.
template <class X, class Matrix, class Given = std::remove_cvref_t<decltype(std::declval<X>().derived())>>
concept ReferredTo = (StoredAsSparse<Given, Matrix> || StoredAsDense<Given, Matrix>) &&
                     (std::is_lvalue_reference_v<X> || Borrowed<Given>) &&
                     HasFlag<Given, Eigen::RowMajorBit> == HasFlag<Matrix, Eigen::RowMajorBit>;

/// A sparse or dense matrix, of which the triangles UpLo are read.
template <class Matrix, int UpLo, bool is_hermitian>
class StoredEigenMatrix {
 public:
  using T = Matrix::Scalar;

  template <class X>
  StoredEigenMatrix(Executor exec, X&& A) : exec_(std::move(exec)), order_(A.rows()) {
    if constexpr (ReferredTo<X, Matrix>) {
      theirs_.emplace(A.derived());
      if constexpr (std::same_as<std::remove_cvref_t<decltype(A.derived())>, Matrix>) owner_ = &A.derived();
    } else {
      theirs_.emplace(copy_.emplace() = A.derived());
    }
  }

  StoredEigenMatrix(const StoredEigenMatrix&) = delete;
  StoredEigenMatrix& operator=(const StoredEigenMatrix&) = delete;

  /// For Eigen's preconditioners, which may keep the reference.
  const Eigen::Ref<const Matrix>& theirs() const { return *theirs_; }

  /// Once `theirs` is needed no more.
  void free_spare_copy() {
    if (!copy_ || is_shared_) return;
    theirs_.reset();
    copy_.reset();
  }

  /// A new Operator at the first call, and whenever the last one has ceased to be the caller's A.
  std::optional<Operator<T>> follow() {
    if (seen_ && (copy_ || !theirs_)) return std::nullopt;
    if (owner_ != nullptr) theirs_.emplace(*owner_);  // an assignment may have moved its entries
    const auto& A = *theirs_;
    if (A.rows() != order_ || A.cols() != order_) {
      refuse("A has become ", A.rows(), " x ", A.cols(), ", from ", order_, " x ", order_, "; call compute again");
    }
    is_shared_ = can_share(A);
    const std::size_t now = copy_ ? 0 : fingerprint(A, is_shared_);
    if (seen_ == now) return std::nullopt;
    if constexpr (is_hermitian) check_stored_triangle<UpLo>(A);
    std::optional<Operator<T>> ours = share_or_copy(A);
    seen_ = now;
    return ours;
  }

 private:
  using Ref = Eigen::Ref<const Matrix>;
  static constexpr bool may_share = UpLo == both_triangles && LaidOutAsCsr<Matrix>;

  bool can_share([[maybe_unused]] const Ref& A) const {
    if constexpr (may_share) return !exec_.is_gpu() && is_whole_csr(exec_, A);
    return false;
  }

  Operator<T> share_or_copy(const Ref& A) const {
    if constexpr (may_share) {
      if (is_shared_) return view_eigen(exec_, A);
    }
    const bool is_wide = EigenDense<Matrix> ? A.size() >= std::numeric_limits<std::int32_t>::max()
                                            : sizeof(typename Matrix::StorageIndex) == 8;
    if (is_wide) return copy_to_csr<std::int64_t, UpLo>(exec_, A);
    return copy_to_csr<std::int32_t, UpLo>(exec_, A);
  }

  Executor exec_;
  Eigen::Index order_;
  const Matrix* owner_ = nullptr;  ///< the caller's A, unless that is only a view
  std::optional<Matrix> copy_;     ///< of a temporary, or of what Eigen would convert too
  std::optional<Ref> theirs_;
  bool is_shared_ = false;
  std::optional<std::size_t> seen_;
};

/// The caller's own type, which only multiplies.
template <class Matrix>
class MatrixFreeEigenMatrix {
 public:
  using T = Matrix::Scalar;

  MatrixFreeEigenMatrix(Executor exec, const Eigen::EigenBase<Matrix>& A) : exec_(std::move(exec)), A_(&A.derived()) {
    if (exec_.is_gpu()) {
      refuse("a matrix-free A multiplies only on the host, but the executor is ", exec_.name(),
             "; use Executor::cpu()");
    }
  }

  /// A temporary would be gone before the solve.
  MatrixFreeEigenMatrix(Executor exec, const Eigen::EigenBase<Matrix>&& A) = delete;

  const Matrix& theirs() const { return *A_; }
  void free_spare_copy() {}

  std::optional<Operator<T>> follow() {
    if (std::exchange(order_, A_->rows()) == A_->rows()) return std::nullopt;
    return Operator<T>(exec_, A_->rows(), A_->cols(), [A = A_](const Dense<T>& x, Dense<T>& y) {
      using Vector = Eigen::VectorX<T>;
      const Vector factor = Vector::Map(x.data(), x.rows());
      Vector product(y.rows());
      product.noalias() = *A * factor;
      Vector::Map(y.data(), y.rows()) = product;
    });
  }

 private:
  Executor exec_;
  const Matrix* A_;
  std::optional<Eigen::Index> order_;
};

template <class Matrix>
concept MatrixFree = !EigenSparse<Matrix> && !EigenDense<Matrix>;

template <class Matrix, int UpLo, bool is_hermitian>
using EigenSystemMatrix = std::conditional_t<MatrixFree<Matrix>, MatrixFreeEigenMatrix<Matrix>,
                                             StoredEigenMatrix<Matrix, UpLo, is_hermitian>>;

}  // namespace krylith::detail
