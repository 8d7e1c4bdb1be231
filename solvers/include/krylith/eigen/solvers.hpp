#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>

#include "krylith/bicgstab.hpp"
#include "krylith/cg.hpp"
#include "krylith/detail/refuse.hpp"
#include "krylith/eigen/matrices.hpp"
#include "krylith/eigen/system_matrix.hpp"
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

inline bool is_worse(const Result& one, const Result& other) {
  return one.converged() == other.converged() ? one.relative_residual() > other.relative_residual() : other.converged();
}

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
  static constexpr int ColsAtCompileTime = Matrix::ColsAtCompileTime;
  static constexpr int MaxColsAtCompileTime = Matrix::MaxColsAtCompileTime;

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

  /// As in Eigen, A must outlive the solves unless it is a temporary or of another type. They follow its changes.
  template <class X>
  EigenSolver& compute(X&& A) {
    analysed_order_.reset();
    return set_up(std::forward<X>(A), [&](const auto& matrix) { preconditioner_.compute(matrix); });
  }

  /// Only Eigen's preconditioners gain from a pattern alone.
  template <class X>
  EigenSolver& analyzePattern(X&& A) {
    take(std::forward<X>(A));
    analysed_order_.reset();
    preconditioner_.analyzePattern(matrix_->theirs());
    info_ = preconditioner_.info();
    analysed_order_ = order_;
    return *this;
  }

  template <class X>
  EigenSolver& factorize(X&& A) {
    if (analysed_order_ != A.rows()) return compute(std::forward<X>(A));
    return set_up(std::forward<X>(A), [&](const auto& matrix) { preconditioner_.factorize(matrix); });
  }

  template <class B>
  auto solve(const Eigen::MatrixBase<B>& b) const {
    return solveWithGuess(b, Answer<B>::Zero(b.rows(), b.cols()));
  }

  /// A few columns at a time, so that the answer is never dense as a whole.
  template <class B>
  B::PlainObject solve(const Eigen::SparseMatrixBase<B>& b) const {
    using Columns = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, typename B::StorageIndex>;
    constexpr Eigen::Index at_once = 8;
    const Columns right_sides = b;
    Columns x(b.rows(), b.cols());
    std::optional<Result> worst;
    Eigen::Index first = 0;
    do {
      const Eigen::Index count = std::min(at_once, b.cols() - first);
      const Eigen::MatrixX<Scalar> part = solve(Eigen::MatrixX<Scalar>(right_sides.middleCols(first, count)));
      for (Eigen::Index j = 0; j < count; ++j) {
        x.startVec(first + j);
        for (Eigen::Index i = 0; i < part.rows(); ++i) {
          if (part(i, j) != Scalar{0}) x.insertBack(i, first + j) = part(i, j);
        }
      }
      if (!worst || is_worse(*result_, *worst)) worst = result_;
      first += count;
    } while (first < b.cols());
    x.finalize();
    result_ = worst;
    info_ = to_info(result_->status());
    return x;
  }

  template <class B, class X>
  auto solveWithGuess(const Eigen::MatrixBase<B>& b, const Eigen::EigenBase<X>& guess) const {
    result_.reset();
    info_ = Eigen::InvalidInput;  // stays if the solve throws
    if (!matrix_) refuse("this solver has no matrix; call compute first");
    if (calls_eigen && !set_up_info_) refuse("the Eigen preconditioner has seen only A's pattern; call factorize");
    follow_matrix();
    if (!solver_) solver_.emplace(*A_, make_preconditioner(*A_), options_);
    const Eigen::Ref<const Eigen::MatrixX<Scalar>> right_side(b);
    Answer<B> x = guess.derived();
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

  Eigen::Index rows() const { return order_; }
  Eigen::Index cols() const { return order_; }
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
  static constexpr bool is_jacobi =
      !MatrixFree<Matrix> && std::is_same_v<Preconditioner, Eigen::DiagonalPreconditioner<Scalar>>;
  static constexpr bool calls_eigen = !is_jacobi && !std::is_same_v<Preconditioner, Eigen::IdentityPreconditioner>;

  template <class B>
  using Answer = Eigen::Matrix<Scalar, Eigen::Dynamic, B::ColsAtCompileTime == 1 ? 1 : Eigen::Dynamic>;

  template <class X>
  void take(X&& A) {
    solver_.reset();
    result_.reset();
    A_.reset();
    matrix_.reset();
    set_up_info_.reset();
    order_ = 0;
    info_ = Eigen::InvalidInput;
    if (A.rows() != A.cols()) refuse("A is ", A.rows(), " x ", A.cols(), ", but these solvers need a square matrix");
    order_ = A.rows();
    matrix_.emplace(exec_, std::forward<X>(A));
  }

  template <class X, class SetUpPreconditioner>
  EigenSolver& set_up(X&& A, const SetUpPreconditioner& set_up_preconditioner) {
    take(std::forward<X>(A));
    follow_matrix();
    set_up_preconditioner(matrix_->theirs());
    if (!calls_eigen) matrix_->free_spare_copy();
    info_ = set_up_info_.emplace(preconditioner_.info());
    return *this;
  }

  /// A stale copy would be solved instead of A, and that called a success.
  void follow_matrix() const {
    if (std::optional<Operator<Scalar>> changed = matrix_->follow()) {
      solver_.reset();
      A_ = std::move(changed);
    }
  }

  Operator<Scalar> make_preconditioner(const Operator<Scalar>& A) const {
    if constexpr (calls_eigen) {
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

  template <class Option, class Value>
  EigenSolver& set(Option& option, Value value) {
    option = value;
    solver_.reset();
    return *this;
  }

  Executor exec_;
  SolveOptions options_;
  Preconditioner preconditioner_;
  Eigen::Index order_ = 0;
  std::optional<Eigen::Index> analysed_order_;
  std::optional<Eigen::ComputationInfo> set_up_info_;  ///< of the preconditioner, once it has A's values

  // Eigen's solve is const.
  mutable std::optional<EigenSystemMatrix<Matrix, UpLo, std::is_same_v<Method<Scalar>, Cg<Scalar>>>> matrix_;
  mutable std::optional<Operator<Scalar>> A_;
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
