#include "docs/setting.hpp"
#include "krylith/eigen.hpp"

namespace krylith::test {
namespace {

TEST_F(Docs, TimeSteps) {
  const int steps = 2;
  const auto update_values_in_place = [&] { scale(2, Dense<double>::view(exec, A.values().data(), A.nnz())); };
#include "solvers_1.inc"
  EXPECT_TRUE(result.converged());
  EXPECT_LT(error(0.25), solved);
}

TEST_F(DocsAlone, OptionsForOneSolve) {
  Solver<double> solver(Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 2}, {1, 1, 3}}));
  const auto b = Dense<double>::from_vector(exec, {6, 8});
  const auto c = Dense<double>::from_vector(exec, {8, 7});
  const auto x = Dense<double>::zeros(exec, 2);
  const auto y = Dense<double>::zeros(exec, 2);
#include "sequences_1.inc"
  EXPECT_THAT(x.to_vector(), testing::Pointwise(testing::DoubleNear(1e-2), {1, 2}));
  EXPECT_THAT(y.to_vector(), testing::Pointwise(testing::DoubleNear(1e-7), {1, 2}));
}

TEST_F(DocsAlone, OneTriangle) {
  const auto b = Dense<double>::from_vector(exec, {6, 5});
  const auto x = Dense<double>::zeros(exec, 2);
#include "solvers_2.inc"
  EXPECT_TRUE(result.converged());
  EXPECT_THAT(x.to_vector(), testing::Pointwise(testing::DoubleNear(1e-8), {1, 2}));
  EXPECT_EQ(whole.nnz(), 4);
}

TEST_F(DocsAlone, ASingularSystem) {
  const auto A = Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 1}, {0, 1, -1}, {1, 0, -1}, {1, 1, 1}});
  const auto b = Dense<double>::from_vector(exec, {2, 0});
  const auto x = Dense<double>::zeros(exec, 2);
  const auto basis = Dense<double>::filled(exec, 2, 1);
#include "solvers_3.inc"
  EXPECT_NEAR(inconsistency, std::sqrt(0.5), 1e-15);
  EXPECT_TRUE(cg.solve(b, Dense<double>::zeros(exec, 2)).converged());
}

TEST_F(Docs, Preconditioners) {
#include "preconditioners_1.inc"
  EXPECT_EQ(result.preconditioner(), "ilut");
  EXPECT_LT(error(), solved);
  EXPECT_EQ(gmres.solve(b, x).preconditioner(), "ilu0");
}

TEST_F(DocsAlone, Multigrid) {
  const auto A = gallery<double>("elasticity", 6, exec);
  const auto coordinates = gallery_coordinates<double>("elasticity", 6, exec);
  const auto b = Dense<double>::filled(exec, A.rows(), 1);
  const auto x = Dense<double>::zeros(exec, A.rows());
#include "amg_1.inc"
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(M.summary().coarsening, AmgCoarsening::aggregation);
  EXPECT_TRUE(cg.solve(b, Dense<double>::zeros(exec, A.rows())).converged());
}

TEST_F(DocsAlone, Fields) {
  const auto A = gallery<double>("stokes", 3, exec);
  const auto b = Dense<double>::filled(exec, A.rows(), 1);
  const auto x = Dense<double>::zeros(exec, A.rows());
  const std::int64_t pressures = 64;
  const std::int64_t velocities = A.rows() - pressures;
#include "structure_1.inc"
  EXPECT_TRUE(fgmres.solve(b, Dense<double>::zeros(exec, A.rows())).converged());
}

TEST_F(Docs, Comparing) {
#include "choosing_1.inc"
  EXPECT_THAT(comparison.entries, testing::Contains(testing::Field(&Attempt::preconditioner, "mine")));
  EXPECT_LT(error(), solved);
}

TEST_F(DocsAlone, AnExperiment) {
  const auto A = gallery<double>("diffusion7", 4, exec);
  const auto my_product = [&](const Csr<double>& matrix, const double* in, double* out, CUstream_st* /*stream*/) {
    matrix.apply(Dense<double>::view(exec, in, matrix.cols()), Dense<double>::view(exec, out, matrix.rows()));
  };
#include "experiments_1.inc"
  EXPECT_TRUE(results.passed());
  EXPECT_EQ(results.timings.back().kernel, "tall slices");
  EXPECT_TRUE(cg.solve(Dense<double>::filled(exec, A.rows(), 1), Dense<double>::zeros(exec, A.rows())).converged());
}

TEST_F(DocsAlone, InEigensPlace) {
  const Eigen::SparseMatrix<double> A = Eigen::Matrix2d{{4, 1}, {1, 2}}.sparseView();
  const Eigen::VectorXd b = Eigen::Vector2d(6, 5);
#include "interop_2.inc"
  EXPECT_TRUE(x.isApprox(Eigen::Vector2d(1, 2), 1e-7));
}

}  // namespace
}  // namespace krylith::test
