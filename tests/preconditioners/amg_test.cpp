#include <sstream>

#include "core/memory/allocation_count.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/grids.hpp"

namespace krylith::test {
namespace {

const std::array<AmgOptions, 2> both_coarsenings{
    {{.coarsest_rows = 20}, {.coarsening = AmgCoarsening::aggregation, .coarsest_rows = 20}}};

EXECUTOR_TEST(Amg, IsSymmetricAndDefinite) {
  const auto A = csr<double>(exec, from_gallery("diffusion7", 9));
  for (AmgOptions options : both_coarsenings) {
    expect_hermitian_and_definite(amg(A, options), 1e-6);
    options.precision = AmgPrecision::in_double;
    options.smoothing_steps = 3;
    expect_hermitian_and_definite(amg(A, options), 1e-12);
  }
}

EXECUTOR_TEST(Amg, ConvergesWithNoKrylovMethod) {
  const System<double> system(exec, matrix_of({.side = 400, .dimensions = 1}));
  const Amg<double> M = amg(system.A, {.coarsest_rows = 300});
  ASSERT_EQ(M.summary().levels.size(), 2);
  const auto x = system.zeros();
  for (int cycle = 0; cycle < 12; ++cycle) {
    const auto r = system.b.clone();
    system.A.apply(-1, x, 1, r);
    M.apply(1, r, 1, x);
  }
  EXPECT_TRUE(holds(x, system.answer, 1e-4));
}

SCALAR_TEST(Amg, InvertsASmallMatrix) {
  const auto M = amg(csr<T>(exec, small_nonsymmetric()));
  EXPECT_TRUE(match(applied(M, scaled({1, 2}, {6, 15, 24})), widen(narrow<T>(scaled({1, 2}, {1, 2, 3}))), 1e-6));

  // y = 2 M x - y, on two columns that lie row by row.
  auto x = dense<T>(exec, {6, 0, 15, 0, 24, 0}, 3).transposed();
  auto y = dense<T>(exec, {1, 1, 1, 1, 1, 1}, 3).transposed();
  M.apply(T{2}, x, T{-1}, y);
  EXPECT_TRUE(holds(y, {1, 3, 5, -1, -1, -1}, 1e-6));
  EXPECT_EQ(amg(csr<T>(exec, {})).summary().levels.size(), 1);
}

EXECUTOR_TEST(Amg, ScalesWithItsInput) {
  const Amg<double> M = amg(csr<double>(exec, from_gallery("diffusion5", 20)));
  ASSERT_EQ(M.summary().precision, AmgPrecision::in_float);
  const Numbers r = fractions(400, 1);
  for (const double scale : {0x1p-600, 0x1p600}) {
    EXPECT_TRUE(match(applied(M, scaled(scale, r)), scaled(scale, applied(M, r))));
  }
}

EXECUTOR_TEST(Amg, RepeatsToTheBit) {
  const Matrix matrix = from_gallery("diffusion5", 120);
  const Numbers r = fractions(matrix.rows(), 1);
  const Executor again = exec == Executor::cpu() ? Executor::cpu(exec.threads() == 1 ? 3 : 1) : exec;
  for (const AmgOptions& options : both_coarsenings) {
    EXPECT_TRUE(same_bits(applied(amg(csr<double>(exec, matrix), options), r),
                          applied(amg(csr<double>(again, matrix), options), r)));
  }
}

EXECUTOR_TEST(Amg, IsTheSameOnEveryExecutorAndInEveryFormat) {
  const Matrix matrix = from_gallery("diffusion7", 9);
  const Numbers r = fractions(matrix.rows(), 1);
  const auto A = csr<double>(exec, matrix);
  for (const AmgOptions& options : both_coarsenings) {
    const Numbers expected = applied(amg(csr<double>(Executor::reference(), matrix), options), r);
    for (const Operator<double>& form : std::vector<Operator<double>>{
             A, csr<double, std::int64_t>(exec, scrambled(matrix)), to_sell(A), to_coo(A), pack(A)}) {
      EXPECT_TRUE(match(applied(amg(form, options), r), expected, 1e-5)) << form.name();
    }
  }
}

EXECUTOR_TEST(Amg, RefreshesItsNumbersAndKeepsItsLevels) {
  const Matrix before = matrix_of({.side = 40});
  const Matrix after = matrix_of({40, 2, [](int x, int y, int) { return 300 + 200 * std::sin(0.2 * x + 0.3 * y); }});
  const Numbers r = fractions(1600, 1);
  for (const AmgOptions& options : both_coarsenings) {
    const auto A = csr<double>(exec, before);
    Amg<double> M = amg(A, options);
    const Numbers fresh = applied(M, r);
    set_values(A, scaled(4, before.values));
    EXPECT_TRUE(same_bits(applied(M, r), fresh)) << "a stale cycle is still a whole one";
    M.refresh();
    EXPECT_TRUE(match(applied(M, r), scaled(0.25, fresh)));

    const std::int64_t coarse_entries = M.summary().levels.at(1).nnz;
    set_values(A, after.values);
    M.refresh();
    const System<double> system(exec, after);
    EXPECT_LE(iterations_with(M, system), iterations_with(amg(system.A, options), system) + 2);
    EXPECT_EQ(M.summary().levels.at(1).nnz, coarse_entries);
  }
}

EXECUTOR_TEST(Amg, IsRefusedAfterAFailedRefreshUntilTheNext) {
  const Matrix matrix = matrix_of({.side = 20});
  const auto A = csr<double>(exec, matrix);
  Amg<double> M = amg(A);
  const Numbers r = fractions(400, 1);
  const Numbers before = applied(M, r);
  set_values(A, scaled(not_a_number, matrix.values));
  EXPECT_ERROR(M.refresh(), InvalidArgument, "row 0 of A");
  EXPECT_ERROR(applied(M, r), InvalidArgument, "refresh it again");
  set_values(A, matrix.values);
  M.refresh();
  EXPECT_TRUE(same_bits(applied(M, r), before));
}

EXECUTOR_TEST(Amg, SaysWhenNewValuesHaveOutgrownIt) {
  const Matrix matrix = matrix_of({.side = 20});
  Matrix tiny_time_step = matrix;
  std::ranges::replace(tiny_time_step.values, 4., 1e4);
  const auto A = csr<double>(exec, tiny_time_step);
  Amg<double> M = amg(A);
  EXPECT_TRUE(M.summary().warnings.empty());
  set_values(A, matrix.values);
  M.refresh();
  static_cast<Operator<double>&>(M) = identity(A);  // the summary must outlive the operator
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "only a new amg", M.summary().warnings.at(0));
}

EXECUTOR_TEST(Amg, TakesAnyOperatorAsItsCoarsestSolver) {
  const Matrix matrix = from_gallery("diffusion5", 20);
  const Numbers r = fractions(400, 1);
  for (const AmgPrecision precision : {AmgPrecision::in_float, AmgPrecision::in_double}) {
    const auto A = csr<double>(exec, matrix);
    AmgOptions options{.precision = precision};
    const Numbers expected = applied(amg(A, options), r);
    std::int64_t rows = 0;
    options.coarsest_solver = [&](const Csr<double>& last) {
      rows = last.rows();
      return ilut(last, {.drop_tolerance = 0, .fill_limit = infinity});
    };
    Amg<double> M = amg(A, options);
    const double tolerance = precision == AmgPrecision::in_float ? 1e-5 : 1e-10;
    EXPECT_EQ(rows, M.summary().levels.at(1).rows);
    EXPECT_TRUE(match(applied(M, r), expected, tolerance));
    set_values(A, scaled(0x1p200, matrix.values));
    M.refresh();
    EXPECT_TRUE(match(applied(M, r), scaled(0x1p-200, expected), tolerance));
  }
}

EXECUTOR_TEST(Amg, UsesItsCoarsestSolverWhereCoarseningStalls) {
  Matrix positive = matrix_of({.side = 20});
  for (Number& value : positive.values) value = std::abs(value);
  const System<double> system(exec, positive);
  const Amg<double> M = amg(system.A, {.coarsest_solver = [](const Csr<double>& last) { return ic0(last); }});
  EXPECT_TRUE(M.summary().warnings.empty());
  EXPECT_LT(iterations_with(M, system, "cg"), iterations_with(amg(system.A), system, "cg"));

  const auto returning = [&](const Operator<double>& solver) {
    return amg(system.A, {.coarsest_solver = [&](const Csr<double>& /*last*/) { return solver; }});
  };
  EXPECT_ERROR(returning(csr<double>(exec, small_symmetric())), InvalidArgument, "3 x 3 operator for a matrix of 400");
  EXPECT_ERROR(returning(csr<double>(other_than(exec), positive)), InvalidArgument, "coarsest_solver");
}

EXECUTOR_TEST(Amg, DetectsSystems) {
  const auto block_size = [&](const char* name, int size) {
    return amg(csr<double>(exec, from_gallery(name, size))).summary().block_size;
  };
  EXPECT_EQ(block_size("block3", 8), 3);
  EXPECT_EQ(block_size("elasticity", 4), 3);
  EXPECT_EQ(block_size("diffusion27", 6), 1);
  EXPECT_EQ(amg(csr<double>(exec, diffusion(4)), {.block_size = 2}).summary().block_size, 2);
}

EXECUTOR_TEST(Amg, LeavesFloatWhereItWouldCostIterations) {
  const auto precision = [&](const Matrix& matrix) { return amg(csr<double>(exec, matrix)).summary().precision; };
  const auto island = [](double height) {
    return matrix_of({30, 2, [=](int x, int y, int) { return x / 10 == 1 && y / 10 == 1 ? height : 1; }});
  };
  EXPECT_EQ(precision(island(1e3)), AmgPrecision::in_float);
  EXPECT_EQ(precision(island(1e11)), AmgPrecision::in_double);
  EXPECT_EQ(precision(from_gallery("convection7", 7)), AmgPrecision::in_double);
}

EXECUTOR_TEST(Amg, SumsUpItsHierarchyAndKeepsWithinItsMemory) {
  const auto A = csr<double>(exec, from_gallery("diffusion7", 20));
  std::optional<Amg<double>> M;
  const std::int64_t peak = detail::peak_bytes_of([&] { M = amg(A); });
  const AmgSummary summary = M->summary();
  EXPECT_LE(peak, 5 * A.bytes());
  EXPECT_LE(summary.bytes, peak);
  EXPECT_GE(summary.bytes, peak / 2);

  double entries = 0;
  for (const AmgSummary::Level& level : summary.levels) entries += static_cast<double>(level.nnz);
  EXPECT_EQ(summary.levels[0].rows, 8000);
  EXPECT_LE(summary.levels.back().rows, 200);
  EXPECT_NEAR(summary.operator_complexity, entries / 53'600, 1e-12);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "    0        8000        53600\n",
                      (std::ostringstream() << summary).str());
}

EXECUTOR_TEST(Amg, SolvesAgainWithNoAllocation) {
  const System<double> system(exec, from_gallery("diffusion5", 20));
  Solver<double> solver(system.A, {.preconditioner = "amg"});
  EXPECT_EQ(solver.solve(system.b, system.zeros()).solver(), "cg");
  const auto x = system.zeros();
  const std::int64_t before = detail::allocation_count().calls;
  EXPECT_TRUE(converged(solver.solve(system.b, x)));
  EXPECT_EQ(detail::allocation_count().calls, before);
}

EXECUTOR_TEST(Amg, SaysWhenAMatrixDoesNotSuitIt) {
  const auto warnings = [&](const Matrix& matrix) {
    const System<double> system(exec, matrix);
    const auto x = system.zeros();
    const Result result = solve(system.A, system.b, x, {.preconditioner = "amg", .max_iterations = 20});
    EXPECT_TRUE(honest(result, system.A, system.b, x, 1e-8));
    return testing::PrintToString(result.warnings());
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "in 1 of A's 2 rows", warnings(from_rows({{0, 3}, {2, 1}})));
  EXPECT_EQ(warnings(diagonal(Numbers(300, 2))), "{}");

  EXPECT_EQ(warnings(side_by_side(diagonal({-1}), matrix_of({.side = 20}))), "{}") << "a lone row's sign is no matter";

  Matrix helmholtz = matrix_of({.side = 40});
  std::ranges::replace(helmholtz.values, 4., 3.);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "wrong sign", warnings(helmholtz));
  const System<double> waves(exec, helmholtz);
  const Result failure =
      solve(waves.A, waves.b, waves.zeros(), {.solver = "gmres", .preconditioner = "amg", .max_iterations = 5});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "can diverge", failure.diagnosis());

  Matrix positive = matrix_of({.side = 20});
  for (Number& value : positive.values) value = std::abs(value);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "strongly connected", warnings(positive));

  // In a random graph, a few links lead everywhere.
  constexpr std::int64_t order = 6000;
  const Matrix links = with_row_lengths(std::vector<std::int64_t>(order, 8), order);
  Matrix expander{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    for (std::int64_t k = 8 * i; k < 8 * i + 8; ++k) expander.add(links.columns[k], -1);
    expander.add(i, 8.01);
    expander.end_row();
  }
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "too dense", warnings(expander));
}

EXECUTOR_TEST(Amg, RefusesMisuse) {
  const auto A = csr<double>(exec, small_symmetric());
  const auto ones = Dense<float>::filled(exec, 3, 1.0F);
  EXPECT_ERROR(amg(as_callable<double>(A)), InvalidArgument, "needs the entries");
  EXPECT_ERROR(amg(csr<double>(exec, from_rows({{1, 2}}))), InvalidArgument, "square");
  EXPECT_ERROR(amg(A, {.block_size = 2}), InvalidArgument, "doesn't divide A's 3 rows");
  EXPECT_ERROR(amg(A, {.strength = not_a_number}), InvalidArgument, "strength is nan");
  EXPECT_ERROR(amg(A, {.smoothing_steps = -1}), InvalidArgument, "smoothing_steps is -1");
  EXPECT_ERROR(amg(A, {.coarsest_rows = 0}), InvalidArgument, "coarsest_rows is 0");
  EXPECT_ERROR(amg(A, {.near_null_space = ones, .coarsening = AmgCoarsening::classical}), InvalidArgument, "can't use");
  EXPECT_ERROR(amg(A, {.near_null_space = Dense<double>::zeros(exec, 2)}), InvalidArgument, "A's 3 rows");
  EXPECT_ERROR(amg(A, {.near_null_space = dense<Number>(exec, {1, {1, 1}, 1})}), InvalidArgument, "entry (1, 0)");
  EXPECT_ERROR(amg(A, {.near_null_space = Dense<double>::zeros(exec, 3)}), InvalidArgument, "all zeros");
  EXPECT_EQ(amg(A, {.near_null_space = ones}).summary().coarsening, AmgCoarsening::aggregation);
}

}  // namespace
}  // namespace krylith::test
