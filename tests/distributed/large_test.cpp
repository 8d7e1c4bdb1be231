#include "distributed/world.hpp"

namespace {
std::vector<std::size_t> messages_to;
}

// The library finds this before MPI's own.
int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
  if (peer < static_cast<int>(messages_to.size())) ++messages_to[peer];
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

namespace krylith::test {
namespace {

/// The iterations on diffusion7:64, which is large enough to be packed.
double iterations_on(MPI_Comm comm, const Executor& exec, const SolveOptions& options) {
  const auto A = mpi::Matrix<double>::from_rows(comm, mpi::gallery_rows<double>(comm, "diffusion7", 64, exec));
  std::vector<double> answer(A.rows());
  for (std::int64_t i = 0; i < A.rows(); ++i) answer[i] = 1 + std::sin(A.first_row() + i + 1) / 2;
  const auto b = Dense<double>::zeros(exec, A.rows());
  A.apply(Dense<double>::from_vector(exec, answer), b);
  const Result result = solve(A, b, Dense<double>::zeros(exec, A.rows()), options);
  EXPECT_TRUE(converged(result));
  return static_cast<double>(result.iterations());
}

double over_one_rank(const Executor& exec, const SolveOptions& options) {
  const double alone = world_rank() == 0 ? iterations_on(MPI_COMM_SELF, exec, options) : 0;
  return iterations_on(MPI_COMM_WORLD, exec, options) / mpi::sum(MPI_COMM_WORLD, alone);
}

EXECUTOR_TEST(LargeSplitSystem, KeepsItsIterations) {
  SKIP_ON_ONE_RANK();
  if (exec == Executor::reference()) GTEST_SKIP() << "too slow";
  EXPECT_NEAR(over_one_rank(exec, {.solver = "cg", .preconditioner = "jacobi"}), 1, 0.1);
  EXPECT_NEAR(over_one_rank(exec, {.solver = "gmres", .preconditioner = "jacobi"}), 1, 0.1);
  EXPECT_LE(over_one_rank(exec, {.solver = "cg", .preconditioner = "amg"}), 1.15);
}

EXECUTOR_TEST(LargeSplitSystem, SendsEachNeighbourFourMessagesALevel) {
  SKIP_ON_ONE_RANK();
  SplitSystem<double> system(exec, from_gallery("diffusion7", 24));
  const Amg<double> M = amg(system.A);
  messages_to.assign(world_size(), 0);
  M.apply(system.b, system.x);
  EXPECT_GT(std::ranges::max(messages_to), 0);
  EXPECT_LE(std::ranges::max(messages_to), 4 * M.summary().levels.size());
}

EXECUTOR_TEST(LargeSplitSystem, PacksEachBlockAndFollowsItsValues) {
  if (exec == Executor::reference()) GTEST_SKIP() << "it never packs";
  SplitSystem<double> system(exec, from_gallery("poisson7", exec.is_gpu() ? 64 : 32));
  Solver<double> solver(system.A, {.solver = "cg", .preconditioner = "jacobi", .rtol = rtol<double>});
  const Result before = system.solve_by(solver);
  EXPECT_EQ(before.format(), "packed");
  system.scale_values(4);
  EXPECT_EQ(system.solve_by(solver).iterations(), before.iterations());
}

}  // namespace
}  // namespace krylith::test
