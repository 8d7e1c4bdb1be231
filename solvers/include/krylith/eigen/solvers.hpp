#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "krylith/bicgstab.hpp"
#include "krylith/cg.hpp"
#include "krylith/detail/refuse.hpp"
#include "krylith/eigen/matrices.hpp"
#include "krylith/gmres.hpp"
#include "krylith/identity.hpp"
#include "krylith/jacobi.hpp"

namespace krylith {
namespace detail {

inline Eigen::ComputationInfo to_info(Status status) {
  if (status == Status::converged) return Eigen::Success;
  const bool numerical = status == Status::breakdown || status == Status::indefinite || status == Status::non_finite;
  return numerical ? Eigen::NumericalIssue : Eigen::NoConvergence;
}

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

/// A hash of the values of a stored matrix, which leaves out the free room in an uncompressed one.
template <class Matrix>
std::size_t fingerprint(const Matrix& A) {
  std::size_t hash = 0;
  for (Eigen::Index outer = 0; outer < A.outerSize(); ++outer) {
    const auto first = A.outerIndexPtr()[outer];
    const std::size_t count = A.isCompressed() ? A.outerIndexPtr()[outer + 1] - first : A.innerNonZeroPtr()[outer];
    const std::string_view bytes(reinterpret_cast<const char*>(A.valuePtr() + first), count * sizeof(*A.valuePtr()));
    hash = hash * 0x100000001b3 + std::hash<std::string_view>()(bytes);
  }
  return hash;
}

/// Whether Eigen's solver for a Matrix would refer to an X, and so follow its values, where it copies anything else.
template <class X, class Matrix, class Given = std::remove_cvref_t<decltype(std::declval<X>().derived())>>
concept ReferredTo = std::is_lvalue_reference_v<X> && std::derived_from<Given, Eigen::SparseCompressedBase<Given>> &&
                     HasFlag<Given, Eigen::RowMajorBit> == HasFlag<Matrix, Eigen::RowMajorBit> &&
                     std::same_as<typename Given::StorageIndex, typename Matrix::StorageIndex>;

/// One of Krylith's solvers behind the interface of Eigen's iterative ones, whose names it keeps.
template <template <class> class Method, class Matrix, int Triangles, class EigenPreconditioner>
class EigenSolver {
 public:
  using MatrixType = Matrix;
  using Preconditioner = EigenPreconditioner;
  using Scalar = Matrix::Scalar;
  using RealScalar = Real<Scalar>;
  using StorageIndex = Matrix::StorageIndex;
  static constexpr int UpLo = Triangles;

  EigenSolver() : EigenSolver(Executor::cpu()) {}

  /// With a GPU, `compute` uploads A, and each solve uploads b and the guess and downloads x.
  explicit EigenSolver(Executor exec) : exec_(std::move(exec)) {
    if (calls_eigen && exec_.is_gpu()) {
      refuse("this Eigen preconditioner runs only on the host, but the executor is ", exec_.name(),
             "; use Executor::cpu(), or the default preconditioner");
    }
  }

  template <class X>
    requires requires(X A) { A.derived(); }
  explicit EigenSolver(X&& A, Executor exec = Executor::cpu()) : EigenSolver(std::move(exec)) {
    compute(std::forward<X>(A));
  }

  EigenSolver(const EigenSolver&) = delete;
  EigenSolver& operator=(const EigenSolver&) = delete;

  /// As in Eigen, A must outlive the solves unless it is a temporary. They follow its values, but not its pattern.
  template <class X>
  EigenSolver& compute(X&& A) {
    solver_.reset();
    result_.reset();
    operators_.reset();
    original_.reset();
    info_ = Eigen::InvalidInput;
    if (A.rows() != A.cols()) refuse("A is ", A.rows(), " x ", A.cols(), ", but these solvers need a square matrix");
    const auto& matrix = stored(A.derived());
    if constexpr (std::is_same_v<Method<Scalar>, Cg<Scalar>>) check_stored_triangle<UpLo>(matrix);
    const Operator<Scalar> ours = share_or_copy<ReferredTo<X, Matrix>>(matrix);
    operators_ = {ours, make_preconditioner(ours, matrix)};
    info_ = set_up_info_;
    return *this;
  }

  /// Nothing is gained from a pattern alone, so `factorize` does all the work.
  template <class X>
  EigenSolver& analyzePattern(const X& /*A*/) {
    return *this;
  }

  template <class X>
  EigenSolver& factorize(X&& A) {
    return compute(std::forward<X>(A));
  }

  template <class B>
  auto solve(const Eigen::MatrixBase<B>& b) const {
    return solveWithGuess(b, Answer<B>::Zero(b.rows(), b.cols()));
  }

  template <class B, class X>
  auto solveWithGuess(const Eigen::MatrixBase<B>& b, const Eigen::MatrixBase<X>& guess) const {
    result_.reset();
    info_ = Eigen::InvalidInput;  // stays if the solve throws
    follow_changed_values();
    if (!solver_) solver_.emplace(operators().first, operators().second, options_);
    const Eigen::Ref<const Eigen::MatrixX<Scalar>> right_side(b);
    Answer<B> x = guess;
    if (exec_.is_gpu()) {
      const Dense<Scalar> on_gpu = from_eigen(exec_, x);
      result_ = solver_->solve(from_eigen(exec_, right_side), on_gpu);
      x = to_eigen(on_gpu);
    } else {
      result_ = solver_->solve(view_eigen(exec_, right_side), view_eigen(exec_, x));
    }
    info_ = to_info(result_->status());
    return x;
  }

  /// Of the last solve, or else of the preconditioner. Success means that the true residual is within the tolerance.
  Eigen::ComputationInfo info() const { return info_; }
  Eigen::Index iterations() const { return result().iterations(); }
  RealScalar error() const { return static_cast<RealScalar>(result().relative_residual()); }

  /// All that Krylith says of the last solve.
  const Result& result() const {
    if (!result_) refuse("there is no result: solve threw, or hasn't been called since compute");
    return *result_;
  }

  Eigen::Index rows() const { return operators().first.rows(); }
  Eigen::Index cols() const { return operators().first.cols(); }
  Preconditioner& preconditioner() { return preconditioner_; }
  const Preconditioner& preconditioner() const { return preconditioner_; }

  RealScalar tolerance() const { return static_cast<RealScalar>(options_.rtol.value_or(default_rtol<Scalar>)); }
  EigenSolver& setTolerance(RealScalar tolerance) { return set(options_.rtol, tolerance); }

  /// A negative number stands for the default.
  Eigen::Index maxIterations() const { return options_.max_iterations; }
  EigenSolver& setMaxIterations(Eigen::Index limit) {
    return set(options_.max_iterations, limit < 0 ? SolveOptions().max_iterations : limit);
  }

  /// For GMRES.
  Eigen::Index get_restart() const { return options_.restart; }
  EigenSolver& set_restart(Eigen::Index length) { return set(options_.restart, length); }

 private:
  static constexpr bool is_jacobi = std::is_same_v<Preconditioner, Eigen::DiagonalPreconditioner<Scalar>>;
  static constexpr bool calls_eigen = !is_jacobi && !std::is_same_v<Preconditioner, Eigen::IdentityPreconditioner>;

  template <class B>
  using Answer = Eigen::Matrix<Scalar, Eigen::Dynamic, B::ColsAtCompileTime == 1 ? 1 : Eigen::Dynamic>;

  template <class Stored>
  Operator<Scalar> copy(const Stored& matrix) const {
    return copy_to_csr<std::conditional_t<sizeof(StorageIndex) == 8, std::int64_t, std::int32_t>, UpLo>(exec_, matrix);
  }

  template <bool referred_to, class Stored>
  Operator<Scalar> share_or_copy(const Stored& matrix) {
    if constexpr (referred_to) {
      if constexpr (UpLo == both_triangles && LaidOutAsCsr<Stored>) {
        if (!exec_.is_gpu() && is_whole_csr(exec_, matrix)) return view_eigen(exec_, matrix);
      }
      original_.emplace(matrix);
      copied_values_ = fingerprint(*original_);
    }
    return copy(matrix);
  }

  /// A stale copy would be solved instead of A, and that called a success. As in Eigen, the preconditioner stays.
  void follow_changed_values() const {
    if (!original_ || !operators_) return;
    const std::size_t values = fingerprint(*original_);
    if (values == copied_values_) return;
    solver_.reset();
    operators_->first = copy(*original_);
    copied_values_ = values;
  }

  template <class Stored>
  Operator<Scalar> make_preconditioner(const Operator<Scalar>& A, const Stored& matrix) {
    if constexpr (calls_eigen) {
      preconditioner_.compute(Eigen::Ref<const Matrix>(matrix));
      set_up_info_ = preconditioner_.info();
      return {exec_, A.rows(), A.cols(), [this](const Dense<Scalar>& r, Dense<Scalar>& z) {
                if (set_up_info_ != Eigen::Success) refuse("the Eigen preconditioner failed in compute; see info()");
                using Vector = Eigen::VectorX<Scalar>;
                Vector::Map(z.data(), z.rows()) =
                    Vector(preconditioner_.solve(Vector(Vector::Map(r.data(), r.rows()))));
              }};
    } else {
      return is_jacobi ? jacobi(A) : identity(A);
    }
  }

  const auto& operators() const {
    if (!operators_) refuse("this solver has no matrix; call compute first");
    return *operators_;
  }

  template <class Option, class Value>
  EigenSolver& set(Option& option, Value value) {
    option = value;
    solver_.reset();
    return *this;
  }

  Executor exec_;
  SolveOptions options_;
  Preconditioner preconditioner_;
  Eigen::ComputationInfo set_up_info_ = Eigen::Success;
  std::optional<Eigen::Ref<const Matrix>> original_;  ///< the caller's A, if ours is a copy that must follow it

  // Eigen's solve is const.
  mutable std::optional<std::pair<Operator<Scalar>, Operator<Scalar>>> operators_;  ///< A and M
  mutable std::size_t copied_values_ = 0;
  mutable Eigen::ComputationInfo info_ = Eigen::Success;
  mutable std::optional<Method<Scalar>> solver_;
  mutable std::optional<Result> result_;
};

}  // namespace detail

/// These take the template arguments of Eigen's classes of the same names.
namespace eigen {

template <class Matrix, int UpLo = Eigen::Lower,
          class Preconditioner = Eigen::DiagonalPreconditioner<typename Matrix::Scalar>>
using ConjugateGradient = detail::EigenSolver<Cg, Matrix, UpLo, Preconditioner>;

template <class Matrix, class Preconditioner = Eigen::DiagonalPreconditioner<typename Matrix::Scalar>>
using BiCGSTAB = detail::EigenSolver<Bicgstab, Matrix, detail::both_triangles, Preconditioner>;

template <class Matrix, class Preconditioner = Eigen::DiagonalPreconditioner<typename Matrix::Scalar>>
using GMRES = detail::EigenSolver<Gmres, Matrix, detail::both_triangles, Preconditioner>;

}  // namespace eigen
}  // namespace krylith
