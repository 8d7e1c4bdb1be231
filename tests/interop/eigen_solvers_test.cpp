#include "krylith/eigen.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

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

EXECUTOR_TEST(EigenSolvers, FollowEigensProtocol) {
  const ByColumn A = in_eigen(convection(8));
  const Eigen::VectorXd b = Eigen::VectorXd::Ones(64);
  eigen::BiCGSTAB<ByColumn> solver(exec);
  EXPECT_ERROR(solver.solve(b), InvalidArgument, "call compute");
  solver.analyzePattern(A).factorize(A);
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
}

TEST(EigenSolvers, ReportAnIndefiniteMatrix) {
  const eigen::ConjugateGradient<ByColumn, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> solver(
      in_eigen(diagonal({1, -1})));
  EXPECT_TRUE(solver.solve(Eigen::Vector2d(1, 1)).allFinite());
  EXPECT_EQ(solver.info(), Eigen::NumericalIssue);
}

}  // namespace
}  // namespace krylith::test
