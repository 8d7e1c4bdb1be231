#include "krylith/ilu.hpp"
#include "krylith/mpi.hpp"
#include "krylith/solver.hpp"
#include "support/typed_test.hpp"

namespace {

TEST(DocsOverRanks, RowsAsTheyAre) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const auto own = kl::mpi::gallery_rows<double, std::int64_t>(comm, "diffusion7", 6, kl::mpi::best_executor(comm));
  const auto [rows, row_offsets, global_columns, values] =
      std::tuple(own.rows(), own.row_offsets().data(), own.columns().data(), own.values().data());
  const auto b = kl::Dense<double>::filled(own.executor(), rows, 1);
  const auto x = kl::Dense<double>::zeros(own.executor(), rows);
#include "distributed_1.inc"
  const auto multiply = [&](const kl::Dense<double>& u, kl::Dense<double>& v) { A.apply(u, v); };
#include "distributed_2.inc"
#include "distributed_4.inc"
  EXPECT_TRUE(newton.solve(b, kl::Dense<double>::zeros(exec, rows)).converged());
  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(kl::Solver<double>(A, M).solve(b, kl::Dense<double>::zeros(exec, rows)).converged());
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
