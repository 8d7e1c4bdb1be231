#include "distributed/world.hpp"

namespace krylith::test {
namespace {

/// The nodes in a random order, each with its unknowns together. Row i is the given matrix's order[i].
std::vector<std::int32_t> order_by_nodes(std::int64_t rows, int block_size) {
  std::vector<std::int32_t> order(rows);
  for (std::int64_t i = 0; i < rows; ++i)
    order[i] = static_cast<std::int32_t>(i / block_size * 7919 % (rows / block_size) * block_size + i % block_size);
  return order;
}

/// Returns the result over the ranks, whose iterations may exceed one process's by two, or by this share.
template <class T>
Result expect_iterations_of_one_process(SplitSystem<T>& system, SolveOptions options, double share = 0) {
  options.preconditioner = "amg";
  options.rtol = rtol<T>;
  const Result result = system.solve(options);
  EXPECT_TRUE(converged(result));
  const Result alone = solve(system.whole.A, system.whole.b, system.whole.zeros(), options);
  const auto count = static_cast<double>(alone.iterations());
  EXPECT_LE(result.iterations(), count + std::max(2.0, share * count));
  const AmgSummary split = result.amg_summary().value_or(AmgSummary{});
  const AmgSummary whole = alone.amg_summary().value_or(AmgSummary{});
  EXPECT_EQ(split.levels.at(0).nnz, whole.levels.at(0).nnz);
  EXPECT_EQ(split.block_size, whole.block_size);
  EXPECT_EQ(split.coarsening, whole.coarsening);
  EXPECT_EQ(split.has_vertex_level, whole.has_vertex_level);
  EXPECT_EQ(split.has_recovered_rotations, whole.has_recovered_rotations);
  EXPECT_EQ(split.is_upwinded, whole.is_upwinded);
  EXPECT_EQ(result.warnings(), alone.warnings());
  return result;
}

EXECUTOR_TEST(SplitAmg, KeepsItsIterationsInOrderOrShuffled) {
  for (const Matrix& matrix : {from_gallery("diffusion7", 16), from_gallery("mesh", 4000)}) {
    for (const Matrix& numbered : {matrix, shuffled(matrix)}) {
      SplitSystem<double> system(exec, numbered);
      expect_iterations_of_one_process(system, {.solver = "cg"});
      expect_iterations_of_one_process(system, {.solver = "cg", .amg = {.aggressive_levels = 1}}, 0.2);
    }
  }
}

EXECUTOR_TEST(SplitAmg, HasTheLevelsOfOneProcessWhereNoRowMoves) {
  for (const Stretch own : Stretch::awkward(3600)) {
    const SplitSystem<double> system(exec, from_gallery("diffusion5", 60), own);
    for (const auto coarsening : {AmgCoarsening::classical, AmgCoarsening::heaviest_neighbour}) {
      const AmgSummary::Level split = amg(system.A, {.coarsening = coarsening}).summary().levels.at(1);
      const AmgSummary::Level whole = amg(system.whole.A, {.coarsening = coarsening}).summary().levels.at(1);
      EXPECT_EQ(split.rows, whole.rows);
      EXPECT_LE(std::abs(split.nnz - whole.nnz), whole.nnz / 100);
    }
  }
}

EXECUTOR_TEST(SplitAmg, CoarsensEveryKindOfProblem) {
  const auto check = [&](const std::string& name, int size, const SolveOptions& options) {
    SCOPED_TRACE(name);
    const Matrix matrix = from_gallery(name, size);
    SplitSystem<double> system(exec, matrix, Stretch::none_on(1, matrix.rows()));
    return expect_iterations_of_one_process(system, options, 0.2).amg_summary().value_or(AmgSummary{});
  };
  EXPECT_EQ(check("elasticity", 7, {.solver = "cg"}).block_size, 3);
  EXPECT_TRUE(check("heat_p2", 6, {.solver = "cg"}).has_vertex_level);
  EXPECT_TRUE(check("solid_p2", 4, {.solver = "cg"}).has_recovered_rotations);
  EXPECT_TRUE(check("transport", 12, {.solver = "gmres"}).is_upwinded);
  check("network", 4000, {.solver = "cg", .amg = {.coarsening = AmgCoarsening::heaviest_neighbour}});
  check("diffusion5", 40, {.solver = "cg", .amg = {.coarsening = AmgCoarsening::aggregation}});
}

EXECUTOR_TEST(SplitAmg, InterleavesUnknownsThatAreNumberedKindByKind) {
  const auto interleaved = gallery<double>("elasticity", 7, Executor::cpu());
  std::vector<std::int32_t> order(interleaved.rows());
  for (std::int32_t i = 0, nodes = static_cast<std::int32_t>(order.size() / 3); i < 3 * nodes; ++i)
    order[i] = i % nodes * 3 + i / nodes;
  SplitSystem<double> system(
      exec, matrix_in(permuted(interleaved, Array<std::int32_t>::from_vector(Executor::cpu(), order))));
  EXPECT_EQ(
      expect_iterations_of_one_process(system, {.solver = "cg"}, 0.2).amg_summary().value_or(AmgSummary{}).block_size,
      3);
}

EXECUTOR_TEST(SplitAmg, UsesRigidBodyModesHoweverTheyWereMade) {
  const Executor host = Executor::cpu();
  const auto in_order = gallery<double>("elasticity", 8, host);
  const Numbers points = numbers_in(gallery_coordinates<double>("elasticity", 8, host));
  const std::int64_t nodes = in_order.rows() / 3;
  for (const bool is_shuffled : {false, true}) {
    std::vector<std::int32_t> order = order_by_nodes(in_order.rows(), 3);
    if (!is_shuffled) std::ranges::sort(order);
    Numbers coordinates(points.size());
    for (std::int64_t k = 0; k < 3 * nodes; ++k) coordinates[k] = points[k / nodes * nodes + order[k % nodes * 3] / 3];
    const Stretch own = Stretch::none_on(1, nodes);
    SplitSystem<double> system(exec, matrix_in(permuted(in_order, Array<std::int32_t>::from_vector(host, order))),
                               {3 * own.first, 3 * own.end});

    const Dense<double> whole = rigid_body_modes(dense<double>(exec, coordinates, 3));
    const Dense<double> own_points = dense<double>(exec, own.from(coordinates, 3), 3);
    const Dense<double> common = mpi::rigid_body_modes(MPI_COMM_WORLD, own_points);
    EXPECT_TRUE(holds(common, system.own.from(numbers_in(whole), 6), 1e-13));
    SolveOptions options{
        .solver = "cg", .preconditioner = "amg", .rtol = rtol<double>, .amg = {.near_null_space = whole}};
    const auto alone =
        static_cast<double>(solve(system.whole.A, system.whole.b, system.whole.zeros(), options).iterations());
    for (const Dense<double>& modes : {common, rigid_body_modes(own_points)}) {
      options.amg.near_null_space = modes;
      EXPECT_LE(system.solve(options).iterations(), 1.2 * alone);
    }
  }
}

SCALAR_TEST(SplitAmg, HasAnAdjoint) {
  for (const Matrix& matrix : {convection(24), shuffled(convection(24))}) {
    const SplitSystem<T> system(exec, matrix, Stretch::none_on(0, 576));
    for (const auto smoother : {AmgSmoother::l1_jacobi, AmgSmoother::chebyshev, AmgSmoother::ilu0}) {
      const Operator<T> M = amg(system.A, {.smoother = smoother, .coarsest_rows = 30});
      const auto times = [&](const Dense<T>& u, Op op) {
        M.apply(dense<T>(exec, system.own.from(numbers_in(u))), system.x, op);
        return whole_of(system.x, system.own, 576);
      };
      const auto u = dense<T>(exec, fractions(576, 1));
      const auto v = dense<T>(exec, fractions(576, 2));
      const Dense<T> Mv = times(v, Op::none);
      EXPECT_GT(norm(Mv), 0);
      EXPECT_LT(std::abs(dot(u, Mv) - dot(times(u, Op::conjugate_transpose), v)), 1e-5 * norm(u) * norm(Mv));
    }
  }
}

EXECUTOR_TEST(SplitAmg, RefreshesAfterRowsHaveMoved) {
  for (const auto coarsening :
       {AmgCoarsening::classical, AmgCoarsening::aggregation, AmgCoarsening::heaviest_neighbour}) {
    SplitSystem<double> system(exec, shuffled(from_gallery("diffusion5", 40)));
    Amg<double> M = amg(system.A, {.coarsening = coarsening});
    M.apply(system.b, system.x);
    const Numbers expected = scaled(0.25, numbers_in(system.x));
    system.scale_values(4);
    M.refresh();
    M.apply(system.b, system.x);
    EXPECT_TRUE(holds(system.x, expected, 1e-6));
  }
}

EXECUTOR_TEST(SplitAmg, SolvesItsLastLevelOnOneRank) {
  SplitSystem<double> small(exec, diffusion(10));
  EXPECT_LE(small.solve({.solver = "cg", .preconditioner = "amg"}).iterations(), 2);

  SplitSystem<double> system(exec, from_gallery("diffusion5", 60));
  std::int64_t rows_here = 0;
  const auto factorise = [&](const Csr<double>& last) {
    rows_here = last.rows();
    return Direct<double>(last);
  };
  const Amg<double> M = amg(system.A, {.coarsest_rows = 2000, .coarsest_solver = factorise});
  EXPECT_EQ(rows_here, world_rank() == 0 ? M.summary().levels.back().rows : 0);
  Cg<double> cg(system.A, M, {.rtol = rtol<double>});
  EXPECT_LE(system.solve_by(cg).iterations(), 14);
}

EXECUTOR_TEST(SplitAmg, SolvesANeumannProblem) {
  SplitSystem<double> system(exec, shuffled(matrix_of({.side = 40, .insulated = true})));
  expect_iterations_of_one_process(system, {.solver = "cg"});
}

EXECUTOR_TEST(SplitAmg, NamesTheCallersRowAndOptions) {
  for (Matrix matrix : {diffusion(30), shuffled(diffusion(30))}) {
    matrix.values[matrix.row_offsets[777]] = not_a_number;
    const auto A = mpi::Matrix<double>::from_rows(MPI_COMM_WORLD, csr<double>(exec, Stretch::even(900).from(matrix)));
    EXPECT_ERROR(amg(A), InvalidArgument, "row 777");
  }
  SKIP_ON_ONE_RANK();
  const SplitSystem<double> system(exec, diffusion(10));
  EXPECT_ERROR(amg(system.A, {.coarsest_rows = 10 + world_rank()}), InvalidArgument, "coarsest_rows=");
}

}  // namespace
}  // namespace krylith::test
