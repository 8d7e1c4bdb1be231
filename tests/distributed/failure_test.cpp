#include <stdexcept>

#include "distributed/world.hpp"

namespace krylith::test {
namespace {

/// Rank `culprit` gets its own exception, and the others hear of it.
template <class Statement>
testing::AssertionResult spreads_from(int culprit, const Statement& statement) {
  return world_rank() == culprit ? throws<std::domain_error>(statement, "mine")
                                 : throws<RankError>(statement, "rank " + std::to_string(culprit) + ": mine");
}

EXECUTOR_TEST(OneRankFails, WithBadRows) {
  const Stretch own = Stretch::even(100);
  const auto view = [&](const std::function<void(Matrix&)>& spoil) {
    Matrix part = own.from(diffusion(10));
    if (is_last_rank()) spoil(part);
    const auto offsets = Array<std::int64_t>::from_vector(exec, part.row_offsets);
    const auto columns = Array<std::int64_t>::from_vector(exec, part.columns);
    const auto values = dense<double>(exec, part.values);
    mpi::Matrix<double>::view(MPI_COMM_WORLD, exec, own.count(), offsets.data(), columns.data(), values.data());
  };
  EXPECT_ERROR(view([](Matrix& part) { part.columns[3] = 100; }), InvalidArgument, "columns[3]");
  EXPECT_ERROR(view([](Matrix& part) { part.row_offsets[2] = 1; }), InvalidArgument, "row_offsets");
  EXPECT_ERROR(view([](Matrix& part) { part.values.clear(); }), InvalidArgument, "null");

  Matrix part = own.from(diffusion(10));
  part.cols += is_last_rank() ? 1 : 0;
  EXPECT_ERROR(mpi::Matrix<double>::from_rows(MPI_COMM_WORLD, csr<double>(exec, part)), InvalidArgument,
               "100 rows in all, but these have 101 columns");
}

EXECUTOR_TEST(OneRankFails, WithBadVectors) {
  SKIP_ON_ONE_RANK();
  SplitSystem<double> system(exec, diffusion(10));
  Solver<double> solver(system.A, {.rtol = rtol<double>});
  const std::string culprit = "rank " + std::to_string(world_size() - 1) + ": ";
  const auto longer = Dense<double>::zeros(exec, system.own.count() + (is_last_rank() ? 1 : 0));
  EXPECT_ERROR(solver.solve(system.b, longer), InvalidArgument, culprit);
  EXPECT_ERROR(system.A.apply(system.b, longer), InvalidArgument, culprit);

  const auto wider = Dense<double>::zeros(exec, system.own.count(), is_last_rank() ? 2 : 1);
  EXPECT_ERROR(solver.solve(wider, wider.clone()), InvalidArgument, "the number of right-hand sides");
  EXPECT_ERROR(system.A.apply(wider, wider.clone()), InvalidArgument, "the number of columns");

  const auto spoilt = Dense<double>::filled(exec, system.own.count(), is_last_rank() ? not_a_number : 1);
  EXPECT_ERROR(solver.solve(spoilt, system.x), InvalidArgument, "b has an infinity or a NaN");
  EXPECT_ERROR(solver.solve(system.b, spoilt), InvalidArgument, "the guess x has");
  EXPECT_TRUE(converged(system.solve_by(solver)));
}

EXECUTOR_TEST(OneRankFails, WithOtherOptions) {
  SKIP_ON_ONE_RANK();
  SplitSystem<double> system(exec, diffusion(10));
  const auto on_last = [&](const SolveOptions& options) {
    system.solve(is_last_rank() ? options : SolveOptions{.preconditioner = options.preconditioner});
  };
  EXPECT_ERROR(on_last({.solver = "sor"}), InvalidArgument, "no solver named");
  EXPECT_ERROR(on_last({.solver = "gmres"}), InvalidArgument, "solver is");
  EXPECT_ERROR(on_last({.rtol = 0.1}), InvalidArgument, "rtol is");
  EXPECT_ERROR(on_last({.null_space = NullSpace::constant()}), InvalidArgument, "null_space is");
  EXPECT_ERROR(on_last({.preconditioner = "ilu0", .schwarz = {.overlap = 1}}), InvalidArgument,
               "the set of options is");
  EXPECT_ERROR(chebyshev(system.A, {.steps = 3 + world_rank()}), InvalidArgument, "steps is");
  EXPECT_ERROR(system.solve({.solver = "lsmr"}), InvalidArgument, "doesn't run over several ranks");
  EXPECT_ERROR(system.solve({.mixed_precision = true}), InvalidArgument, "doesn't run over several ranks");
  const std::array kinds = {jacobi(system.A), chebyshev(system.A)};
  EXPECT_ERROR(Cg<double>(system.A, kinds[world_rank() % 2]), InvalidArgument, "preconditioner is");
  const auto move = [&]<class T>(T value) { mpi::redistribute(MPI_COMM_WORLD, Dense<T>::filled(exec, 1, value), 1); };
  EXPECT_ERROR(is_last_rank() ? move(1.0F) : move(1.0), InvalidArgument, "the scalar type");
  EXPECT_ERROR(ilu0(system.A), InvalidArgument, "mpi::schwarz");
  EXPECT_TRUE(converged(system.solve({})));
}

// A dense halo is too long for MPI to send before it is received.
EXECUTOR_TEST(OneRankFails, InItsPreconditionerAtAnyCall) {
  SplitSystem<double> system(exec, shuffled(diffusion(70)));
  for (const std::string method : {"cg", "gmres"}) {
    for (int culprit = 0; culprit < world_size(); ++culprit) {
      int calls_left = 0;
      const auto failing = [&](const Operator<double>& like) {
        return Operator<double>(exec, like.rows(), like.rows(), [&](const Dense<double>& x, Dense<double>& y) {
          if (world_rank() == culprit && --calls_left == 0) throw std::domain_error("mine");
          copy(x, y);
        });
      };
      for (const Operator<double>& M : {failing(system.A), mpi::schwarz(system.A, failing, {.aggregates = 2})}) {
        Solver<double> solver(system.A, M, {.solver = method, .max_iterations = 5});
        const Result expected = system.solve_by(solver);
        for (const int calls : {1, 2, 4}) {
          calls_left = calls;
          EXPECT_TRUE(spreads_from(culprit, [&] { solver.solve(system.b, system.x); }));
        }
        calls_left = 0;
        EXPECT_TRUE(same_course(system.solve_by(solver), expected));
      }
    }
  }
}

EXECUTOR_TEST(OneRankFails, InItsCallbackOrItsSetUp) {
  SplitSystem<double> system(exec, from_gallery("diffusion5", 40));
  const int last = world_size() - 1;
  for (const std::string name : {"auto", "ilut"}) {
    SolveOptions options{.preconditioner = name};
    if (is_last_rank()) options.progress = [](const Progress&) -> bool { throw std::domain_error("mine"); };
    EXPECT_TRUE(spreads_from(last, [&] { system.solve(options); }));
  }
  const auto make_local = [&](const Operator<double>& local) {
    if (is_last_rank()) throw std::domain_error("mine");
    return jacobi(local);
  };
  EXPECT_TRUE(spreads_from(last, [&] { mpi::schwarz(system.A, make_local); }));
  const auto too_large = [&](const Operator<double>& local) {
    Dense<double>::uninitialized(exec, is_last_rank() ? std::int64_t{1} << 62 : 1);
    return jacobi(local);
  };
  EXPECT_ERROR(mpi::schwarz(system.A, too_large), OutOfMemory, "out of memory");
  EXPECT_TRUE(converged(system.solve({.preconditioner = "amg"})));
}

EXECUTOR_TEST(OneRankFails, InItsOwnCodeWhileTheOthersSolve) {
  SplitSystem<double> system(exec, diffusion(10));
  const auto work = [&] {
    if (world_rank() == 0) throw std::domain_error("mine");
    solve(system.A, system.b, system.x);
  };
  EXPECT_TRUE(spreads_from(0, [&] { mpi::together(MPI_COMM_WORLD, work); }));

  const auto stubborn = [&] {
    if (world_rank() > 0) {
      EXPECT_ERROR(work(), RankError, "mine");
    }
    work();
  };
  EXPECT_TRUE(spreads_from(0, [&] { mpi::together(MPI_COMM_WORLD, stubborn); }));
  EXPECT_TRUE(converged(system.solve({})));
}

}  // namespace
}  // namespace krylith::test
