#include <tuple>

#include "krylith/eigen.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {

/// Twice a stored matrix, as Eigen's manual writes a matrix-free one.
class Doubled;

}  // namespace krylith::test

template <>
struct Eigen::internal::traits<krylith::test::Doubled> : traits<SparseMatrix<double>> {};

class krylith::test::Doubled : public Eigen::EigenBase<Doubled> {
 public:
  using Scalar = double;
  using RealScalar = double;
  using StorageIndex = int;
  static constexpr int ColsAtCompileTime = Eigen::Dynamic;
  static constexpr int MaxColsAtCompileTime = Eigen::Dynamic;
  static constexpr bool IsRowMajor = false;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): EigenBase calls these
  Eigen::Index rows() const { return half.rows(); }
  Eigen::Index cols() const { return half.cols(); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  template <class X>
  Eigen::Product<Doubled, X, Eigen::AliasFreeProduct> operator*(const Eigen::MatrixBase<X>& x) const {
    return {*this, x.derived()};
  }

  Eigen::SparseMatrix<double> half;
};

template <class X>
struct Eigen::internal::generic_product_impl<krylith::test::Doubled, X, Eigen::SparseShape, Eigen::DenseShape,
                                             Eigen::GemvProduct>
    : generic_product_impl_base<krylith::test::Doubled, X, generic_product_impl<krylith::test::Doubled, X>> {
  template <class Y>
  static void scaleAndAddTo(Y& y, const krylith::test::Doubled& A, const X& x, double alpha) {
    y += 2 * alpha * (A.half * x);
  }
};

namespace krylith::test {
namespace {

using ByColumn = Eigen::SparseMatrix<double>;

template <class T = double>
Eigen::SparseMatrix<T> in_eigen(const Matrix& matrix) {
  return to_eigen(csr<T>(Executor::cpu(), matrix));
}

template <class Solver, class A>
testing::AssertionResult solves(const Solver& solver, const A& matrix, int systems = 1) {
  using Block = Eigen::MatrixX<typename Solver::Scalar>;
  const Block b = Block::Random(matrix.rows(), systems);
  const Block x = solver.solve(b);
  const double residual = (b - matrix * x).norm() / b.norm();
  if (solver.info() == Eigen::Success && residual <= solver.tolerance()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the residual is " << residual << "; " << solver.result();
}

EXECUTOR_TEST(EigenSolvers, CgReadsTheTriangleThatEigensWould) {
  using Complex = Eigen::SparseMatrix<Number>;
  const Complex A = in_eigen<Number>(diffusion(8));
  const Complex lower = A.triangularView<Eigen::Lower>();
  const Complex upper = A.triangularView<Eigen::Upper>();
  EXPECT_TRUE(solves(eigen::ConjugateGradient<Complex>(A, exec), A, 3));
  EXPECT_TRUE(solves(eigen::ConjugateGradient<Complex>(lower, exec), A));
  EXPECT_TRUE(solves(eigen::ConjugateGradient<Complex, Eigen::Upper>(upper, exec), A));
  EXPECT_ERROR(eigen::ConjugateGradient<Complex>(upper, exec), InvalidArgument, "Eigen::Upper");
}

EXECUTOR_TEST(EigenSolvers, LetNoEquationHideBehindAPenalty) {
  const ByColumn A = in_eigen(from_rows({{1e30, -1, 0}, {-1, 2, -1}, {0, -1, 1e30}}));
  eigen::ConjugateGradient<ByColumn> solver(A, exec);
  const Eigen::VectorXd b = Eigen::Vector3d(1e30, 0, 1e30);
  EXPECT_TRUE(Eigen::VectorXd(solver.solve(b)).isOnes(1e-8));
  EXPECT_LE(solver.result().error_estimate(), 1e-8);
  EXPECT_TRUE(Eigen::VectorXd(solver.setTolerance(1e-6).solve(b)).isOnes(1e-6));
  EXPECT_EQ(solver.info(), Eigen::Success);
}

EXECUTOR_TEST(EigenSolvers, FollowEigensProtocol) {
  const ByColumn A = in_eigen(convection(8));
  const Eigen::VectorXd b = Eigen::VectorXd::Ones(64);
  eigen::BiCGSTAB<ByColumn> solver(exec);
  EXPECT_ERROR(solver.solve(b), InvalidArgument, "call compute");
  EXPECT_EQ(solver.rows(), 0);
  solver.analyzePattern(A);
  EXPECT_EQ(std::tuple(solver.rows(), solver.cols(), solver.info()), std::tuple(64, 64, Eigen::Success));
  solver.factorize(A);
  EXPECT_EQ(Eigen::VectorXd(solver.preconditioner().solve(b)), Eigen::VectorXd(A.diagonal().cwiseInverse()));
  EXPECT_EQ(solver.info(), Eigen::Success);

  solver.setMaxIterations(2);
  Eigen::VectorXd x = solver.solve(b);
  EXPECT_EQ(solver.info(), Eigen::NoConvergence);
  EXPECT_EQ(solver.iterations(), 2);
  EXPECT_NEAR(solver.error(), (b - A * x).norm() / b.norm(), 1e-12);

  x = solver.setMaxIterations(-1).setTolerance(1e-12).solveWithGuess(b, x);
  EXPECT_EQ(solver.info(), Eigen::Success);
  EXPECT_LE((b - A * x).norm(), 1e-12 * b.norm());
  x = solver.solveWithGuess(b, x);
  EXPECT_EQ(solver.iterations(), 0);

  EXPECT_TRUE(solves(solver.compute(2 * A), 2 * A));
  EXPECT_ERROR(solver.solve(b.head(5)), InvalidArgument, "b has 5 rows");
  EXPECT_EQ(solver.info(), Eigen::InvalidInput);
  EXPECT_ERROR(solver.compute(ByColumn(2, 3)), InvalidArgument, "square");
}

TEST(EigenSolvers, KeepATemporaryAndShareARowMajorMatrix) {
  using RowMajorMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  RowMajorMatrix A = in_eigen(convection(8));
  eigen::GMRES<RowMajorMatrix> solver{RowMajorMatrix(A)};
  EXPECT_TRUE(solves(solver.set_restart(5), A));
  solver.compute(A);
  A *= 3;
  EXPECT_TRUE(solves(solver, A));
}

EXECUTOR_TEST(EigenSolvers, FollowChangedValuesAsEigensDo) {
  ByColumn A = in_eigen(diffusion(8));
  for (const bool compressed : {true, false}) {
    if (!compressed) A.reserve(Eigen::VectorXi::Constant(A.cols(), 2));
    const eigen::ConjugateGradient<ByColumn> solver(A, exec);
    EXPECT_TRUE(solves(solver, A));
    A *= 2;
    EXPECT_TRUE(solves(solver, A));
    A.coeffRef(63, 63) += 1;
    EXPECT_TRUE(solves(solver, A));
  }
}

template <class Stored>
void expect_to_follow_assignments(const Executor& exec) {
  Stored A = in_eigen(convection(8));
  const eigen::BiCGSTAB<Stored> solver(A, exec);
  EXPECT_TRUE(solves(solver, A));
  A = 2 * A;  // into new arrays
  EXPECT_TRUE(solves(solver, A));
  A.coeffRef(3, 40) = 1;
  EXPECT_TRUE(solves(solver, A));
  A.makeCompressed();
  EXPECT_TRUE(solves(solver, A));
  const Stored transposed = A.transpose();
  A = transposed;  // into the same arrays
  EXPECT_TRUE(solves(solver, A));
  A = in_eigen(convection(7));
  EXPECT_ERROR(solver.solve(Eigen::VectorXd::Ones(49)), InvalidArgument, "A has become 49 x 49, from 64 x 64");
}

EXECUTOR_TEST(EigenSolvers, FollowAssignmentsAndNewEntries) {
  expect_to_follow_assignments<ByColumn>(exec);
  expect_to_follow_assignments<Eigen::SparseMatrix<double, Eigen::RowMajor>>(exec);
}

EXECUTOR_TEST(EigenSolvers, FollowTheArraysOfATemporaryMap) {
  ByColumn A = in_eigen(convection(8));
  eigen::BiCGSTAB<ByColumn> solver(exec);
  solver.compute(Eigen::Map<const ByColumn>(64, 64, A.nonZeros(), A.outerIndexPtr(), A.innerIndexPtr(), A.valuePtr()));
  A *= 2;
  EXPECT_TRUE(solves(solver, A));
}

EXECUTOR_TEST(EigenSolvers, TakeAndFollowDenseMatrices) {
  Eigen::MatrixXd A = in_eigen(diffusion(8));
  eigen::ConjugateGradient<Eigen::MatrixXd> solver(A, exec);
  EXPECT_TRUE(solves(solver, A, 2));
  A(63, 63) += 1;
  EXPECT_TRUE(solves(solver, A));

  solver.compute(A.topLeftCorner(20, 20));
  A *= 2;
  EXPECT_TRUE(solves(solver, A.topLeftCorner(20, 20)));
  EXPECT_TRUE(solves(solver.compute(A * A), A * A));
  EXPECT_TRUE(solves(solver.compute(Eigen::MatrixXd(A.triangularView<Eigen::Lower>())), A));
  EXPECT_ERROR(solver.compute(Eigen::MatrixXd(A.triangularView<Eigen::Upper>())), InvalidArgument, "Eigen::Upper");

  using Small = Eigen::Matrix<Number, 2, 2, Eigen::RowMajor>;
  const Small small{{4, Number(0, 1)}, {2, 3}};
  const Eigen::Vector2cd x = eigen::GMRES<Small>(small, exec).solve(small * Eigen::Vector2cd(1, 2));
  EXPECT_TRUE(x.isApprox(Eigen::Vector2cd(1, 2), 1e-8));
}

TEST(EigenSolvers, TakeAMatrixFreeOperator) {
  Doubled A;
  A.half = in_eigen(diffusion(8));
  const eigen::ConjugateGradient<Doubled, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> solver(A);
  EXPECT_TRUE(solves(solver, 2 * A.half));
  A.half *= 3;
  EXPECT_TRUE(solves(solver, 2 * A.half));
}

EXECUTOR_TEST(EigenSolvers, TakeSparseRightHandSides) {
  const ByColumn A = in_eigen(convection(5));
  ByColumn identity(25, 25);
  identity.setIdentity();
  eigen::BiCGSTAB<ByColumn> solver(A, exec);
  const ByColumn inverse = solver.solve(identity);
  EXPECT_EQ(solver.info(), Eigen::Success);
  EXPECT_LE(ByColumn(A * inverse - identity).norm(), 5 * solver.tolerance());

  const Eigen::SparseVector<double> b = identity.col(7);
  const Eigen::SparseVector<double> x = solver.solve(b);
  EXPECT_LE(Eigen::VectorXd(A * x - b).norm(), solver.tolerance());

  ByColumn only_the_first(25, 20);
  only_the_first.insert(3, 0) = 1;
  EXPECT_EQ(solver.setMaxIterations(1).solve(only_the_first).rightCols(19).nonZeros(), 0);
  EXPECT_EQ(solver.info(), Eigen::NoConvergence);
  EXPECT_GT(solver.error(), solver.tolerance());
}

TEST(EigenSolvers, CopyAMatrixOfTheOtherOrderAsEigensDo) {
  const ByColumn A = in_eigen(convection(8));
  Eigen::SparseMatrix<double, Eigen::RowMajor> by_row = A;
  const eigen::BiCGSTAB<ByColumn> solver(by_row);
  by_row *= 2;
  EXPECT_TRUE(solves(solver, A));
}

TEST(EigenSolvers, CallEigensOwnPreconditioners) {
  const ByColumn A = in_eigen(convection(8));
  eigen::BiCGSTAB<ByColumn, Eigen::IncompleteLUT<double>> solver;
  solver.preconditioner().setDroptol(0);
  solver.preconditioner().setFillfactor(100);
  EXPECT_TRUE(solves(solver.compute(A), A));
  EXPECT_EQ(solver.iterations(), 1);

  solver.analyzePattern(A);
  EXPECT_ERROR(solver.solve(Eigen::VectorXd::Ones(64)), InvalidArgument, "call factorize");
  for (const double factor : {2, 3}) {
    EXPECT_TRUE(solves(solver.factorize(factor * A), factor * A));
    EXPECT_EQ(solver.iterations(), 1);
  }
}

TEST(EigenSolvers, LendTheMatrixToAPreconditionerThatKeepsIt) {
  const ByColumn A = in_eigen(diffusion(8));
  eigen::GMRES<ByColumn, Eigen::ConjugateGradient<ByColumn>> solver(2 * A);
  EXPECT_TRUE(solves(solver, 2 * A));
  EXPECT_EQ(solver.iterations(), 1);
}

TEST(EigenSolvers, ReportAnIndefiniteMatrix) {
  const eigen::ConjugateGradient<ByColumn, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> solver(
      in_eigen(diagonal({1, -1})));
  EXPECT_TRUE(solver.solve(Eigen::Vector2d(1, 1)).allFinite());
  EXPECT_EQ(solver.info(), Eigen::NumericalIssue);
}

}  // namespace
}  // namespace krylith::test
