#include <algorithm>
#include <cmath>
#include <sstream>
#include <thread>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

using Ranked = Comparison::Entry;

/// So that a slow machine changes no outcome.
CompareOptions unhurried(const SolveOptions& options = {}) { return {options, HUGE_VAL, HUGE_VAL}; }

const Ranked* entry_for(const Comparison& comparison, const std::string& solver, const std::string& preconditioner) {
  const auto found = std::ranges::find_if(comparison.entries, [&](const Ranked& entry) {
    return !entry.automatic && entry.solver == solver && entry.preconditioner == preconditioner;
  });
  return found == comparison.entries.end() ? nullptr : &*found;
}

SCALAR_TEST(Compare, RanksByTimeAndGivesOptionsThatRepeatEachPair) {
  const System<T> system(exec, diffusion(4));
  const Comparison comparison = compare(system.A, system.b, unhurried());
  EXPECT_TRUE(comparison.converged());
  EXPECT_TRUE(std::ranges::is_sorted(comparison.entries, {}, &Ranked::seconds));
  EXPECT_EQ(std::ranges::count_if(comparison.entries, &Ranked::automatic), 1);
  EXPECT_NE(entry_for(comparison, "cg", "amg"), nullptr);
  for (const Ranked& entry : comparison.entries) {
    const auto x = system.zeros();
    const Result again = kl::solve(system.A, system.b, x, entry.options);
    EXPECT_TRUE(honest(again, system.A, system.b, x, default_rtol<T>));
    EXPECT_EQ(entry.relative_residual, again.relative_residual()) << entry;
    EXPECT_EQ(std::ssize(entry.history), entry.iterations + 1) << entry;
  }
}

EXECUTOR_TEST(Compare, TriesWhatSuitsTheMatrix) {
  const auto of = [&](const Matrix& matrix, const SolveOptions& options = {}) {
    const System<double> system(exec, matrix);
    return compare(system.A, system.b, unhurried(options));
  };
  const Comparison general = of(convection(3));
  EXPECT_EQ(entry_for(general, "cg", "jacobi"), nullptr);
  EXPECT_NE(entry_for(general, "idr", "ilu0"), nullptr);
  EXPECT_TRUE(of(from_rows({{1, 2}, {3, 4}, {5, 7}})).entries.front().normal_residual);
  EXPECT_EQ(of(convection(3), {.solver = "lsmr"}).entries.size(), 2);
  EXPECT_NE(entry_for(of(from_rows({{1, 3, 0}, {3, 1, 2}, {0, 2, 1}})), "bicgstab", "ilu0"), nullptr);  // indefinite

  EXPECT_EQ(entry_for(of(convection(3), {.allow_direct = false}), "direct", "none"), nullptr);
  for (const Ranked& entry : of(convection(3), {.solver = "idr"}).entries) EXPECT_EQ(entry.solver, "idr");
  EXPECT_EQ(of(convection(3), {.preconditioner = "ilut"}).entries.size(), 3);
}

EXECUTOR_TEST(Compare, TakesTheCallersPreconditionersAndListsFailuresLast) {
  const System<double> system(exec, diffusion(4));
  const auto exact = [](const Operator<double>& A) { return as_callable<double>(ilut(A, {.drop_tolerance = 0})); };
  const auto refused = [](const Operator<double>& A) { return block_jacobi(A, {.block_size = -1}); };
  const Comparison comparison = compare(system.A, system.b, {{"refused", refused}, {"exact", exact}},
                                        unhurried({.solver = "cg", .max_iterations = 2}));
  ASSERT_NE(entry_for(comparison, "cg", "exact"), nullptr);
  EXPECT_EQ(entry_for(comparison, "cg", "exact")->iterations, 1);
  EXPECT_EQ(entry_for(comparison, "cg", "none")->status, Status::iteration_limit);
  EXPECT_TRUE(std::ranges::is_partitioned(comparison.entries, &Ranked::converged));
  EXPECT_EQ(comparison.entries.back().preconditioner, "refused");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "could not be set up: block_size",
                      (std::ostringstream() << comparison).str());

  EXPECT_TRUE(compare(as_callable<double>(system.A), system.b, unhurried({.solver = "cg"})).converged());
}

EXECUTOR_TEST(Compare, StopsAtItsTimeLimitAndWhenAsked) {
  const System<double> system(exec, diffusion(12));
  const Comparison hurried = compare(system.A, dense<double>(exec, fractions(144, 1)), {},
                                     {.solve = {.rtol = 0, .batch = 1}, .time_limit = 0});
  EXPECT_FALSE(hurried.converged());
  for (const Ranked& entry : hurried.entries) EXPECT_EQ(entry.status, Status::time_limit) << entry;

  const auto until_amg = [](std::string_view, std::string_view preconditioner, const Progress&) {
    return preconditioner != "amg";
  };
  EXPECT_EQ(compare(system.A, system.b, {}, {.progress = until_amg}).entries.size(), 3);
}

TEST(Compare, CutsShortAPairThatIsFarBehind) {
  const System<double> system(Executor::cpu(), diffusion(12));
  const auto quick = [](const Operator<double>& A) { return jacobi(A); };
  const auto slow = [](const Operator<double>& A) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));
    return as_callable<double>(jacobi(A));
  };
  const Comparison comparison = compare(system.A, system.b, {{"quick", quick}, {"slow", slow}},
                                        {.solve = {.solver = "cg", .preconditioner = "none"}, .patience = 1});
  EXPECT_TRUE(comparison.entries.back().cut_short);
  EXPECT_EQ(comparison.entries.back().preconditioner, "slow");
}

EXECUTOR_TEST(Compare, StopsTheCallersFactorisationAndKeepsTheirExceptionsApart) {
  const System<double> system(exec, diffusion(4));
  const auto factors = [](const Operator<double>& A) { return ilut(A); };
  const auto broken = [](const Operator<double>&) -> Operator<double> { throw std::runtime_error("no licence"); };
  const Comparison comparison = compare(system.A, system.b, {{"factors", factors}, {"broken", broken}},
                                        {.solve = {.solver = "gmres"}, .time_limit = 0});
  EXPECT_EQ(entry_for(comparison, "gmres", "factors")->status, Status::time_limit);
  EXPECT_TRUE(std::isnan(entry_for(comparison, "gmres", "factors")->relative_residual));
  EXPECT_EQ(entry_for(comparison, "gmres", "broken")->ending, "could not be set up: no licence");

  const auto failing = [](std::string_view, std::string_view, const Progress& progress) {
    return progress.iterations == 0 ? true : throw WriteError("no log");
  };
  EXPECT_ERROR(compare(system.A, system.b, {.solve = {.batch = 1}, .progress = failing}), WriteError, "no log");
}

EXECUTOR_TEST(Compare, ThrowsForMisuse) {
  const System<double> system(exec, diffusion(3));
  EXPECT_ERROR(compare(system.A, Dense<double>::zeros(exec, 2)), InvalidArgument, "b ");
  EXPECT_ERROR(compare(system.A, system.b, {}, {.solve = {.solver = "sor"}}), InvalidArgument, "\"sor\"");
  EXPECT_ERROR(compare(system.A, system.b, {}, {.time_limit = -1}), InvalidArgument, "time_limit");
  EXPECT_ERROR(compare(system.A, system.b, {{"mine", nullptr}}, {}), InvalidArgument, "\"mine\" has no function");
}

EXECUTOR_TEST(Choose, NamesTheFirstAttemptOfASolve) {
  for (const Matrix& matrix : {diffusion(4), convection(4), from_rows({{1, 2}, {3, 4}, {5, 7}})}) {
    const System<double> system(exec, matrix);
    const Attempt first = kl::solve(system.A, system.b, system.zeros()).attempts().front();
    const auto [solver, preconditioner, reason] = choose(system.A);
    EXPECT_EQ(std::tie(solver, preconditioner, reason), std::tie(first.solver, first.preconditioner, first.reason));
  }
}

EXECUTOR_TEST(Progress, CanCancelALargeSetUp) {
  const auto A = gallery<double>("diffusion7", 44, exec);
  const auto b = Dense<double>::filled(exec, A.rows(), 1);
  const auto x = Dense<double>::zeros(exec, A.rows());
  const auto only_iterating = [](const Progress& progress) { return progress.iterations > 0; };
  const Result result = kl::solve(A, b, x, {.solver = "cg", .preconditioner = "amg", .progress = only_iterating});
  EXPECT_TRUE(ended(result, Status::cancelled));
  EXPECT_TRUE(honest(result, A, b, x));
  EXPECT_EQ(result.attempts().front().ending, "was interrupted in its set-up");
}

}  // namespace
}  // namespace krylith::test
