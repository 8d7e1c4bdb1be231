#include <krylith.h>

#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <thread>

#include "io/scratch.hpp"
#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

using Handle = std::unique_ptr<krylith_solver, decltype(&krylith_destroy)>;

Handle created(const krylith_csr& A, const char* options = nullptr) {
  krylith_solver* solver = nullptr;
  EXPECT_EQ(krylith_create(&solver, &A, options), KRYLITH_OK) << krylith_message();
  return {solver, krylith_destroy};
}

testing::AssertionResult failed(krylith_code code, krylith_code expected, const std::string& text) {
  if (code != expected) return testing::AssertionFailure() << "the code is " << code << ": " << krylith_message();
  return testing::IsSubstring("the text expected", "the message", text, std::string(krylith_message()));
}

/// [4 1 0; 2 5 1; 0 3 6], which takes (1, 2, 3) to (6, 15, 24).
struct Small {
  std::array<int, 4> row_offsets{0, 2, 5, 7};
  std::array<int, 7> columns{0, 1, 0, 1, 2, 1, 2};
  std::array<double, 7> values{4, 1, 2, 5, 1, 3, 6};
  std::array<double, 3> b{6, 15, 24};
  std::array<double, 3> x{};

  krylith_csr A() const { return {3, 3, row_offsets.data(), columns.data(), values.data(), 0, 0, 0, 0, 0, 0, nullptr}; }
};

template <class T, class I>
void expect_the_answer(const Executor& exec, int base) {
  const Matrix matrix = convection(6);
  const System<T> system(exec, matrix);
  const auto shifted = [&](const std::vector<std::int64_t>& indices) {
    std::vector<I> narrow(indices.size());
    std::ranges::transform(indices, narrow.begin(), [&](std::int64_t index) { return static_cast<I>(index + base); });
    return Array<I>::from_vector(exec, narrow);
  };
  const Array<I> row_offsets = shifted(matrix.row_offsets);
  const Array<I> columns = shifted(matrix.columns);
  const int real_type = is_single<T> ? KRYLITH_FLOAT : KRYLITH_DOUBLE;
  const int complex_type = is_single<T> ? KRYLITH_COMPLEX_FLOAT : KRYLITH_COMPLEX_DOUBLE;
  const Handle solver =
      created({36, 36, row_offsets.data(), columns.data(), system.A.values().data(),
               is_complex<T> ? complex_type : real_type, sizeof(I) == 8 ? KRYLITH_INT64 : KRYLITH_INT32, base,
               exec.is_gpu() ? KRYLITH_CUDA : KRYLITH_CPU, 0, 0, nullptr});
  auto x = system.zeros();
  ASSERT_EQ(krylith_solve(solver.get(), system.b.data(), x.data()), KRYLITH_OK) << krylith_message();
  const double residual = true_residual(system.A, system.b, x);
  EXPECT_LE(residual, default_rtol<T>);
  EXPECT_NEAR(krylith_relative_residual(solver.get()), residual, 0.01 * residual + 1e-15);
  EXPECT_NEAR(std::log10(krylith_error_estimate(solver.get())),
              std::log10(relative_error(numbers_in(x), widen(narrow<T>(system.answer)))), 1.5);
}

SCALAR_TEST(C, SolvesWithEitherIndexTypeAndBase) {
  for (const int base : {0, 1}) {
    expect_the_answer<T, std::int32_t>(exec, base);
    expect_the_answer<T, std::int64_t>(exec, base);
  }
}

TEST(COnHost, FollowsOptionsAndTellsTheResult) {
  Small small;
  const Handle solver = created(small.A(), " solver=gmres,\tpreconditioner=none\nrtol =  1.000D-12 ");
  EXPECT_EQ(krylith_iterations(solver.get()), -1);
  EXPECT_TRUE(std::isnan(krylith_relative_residual(solver.get())));
  EXPECT_STREQ(krylith_explanation(solver.get()), "");
  ASSERT_EQ(krylith_solve(solver.get(), small.b.data(), small.x.data()), KRYLITH_OK);
  EXPECT_EQ(krylith_iterations(solver.get()), 3);
  EXPECT_STREQ(krylith_status(solver.get()), "converged");
  EXPECT_TRUE(
      std::string(krylith_explanation(solver.get())).starts_with("converged after 3 iterations of gmres with no"));
}

TEST(COnHost, ReportsASolveThatDoesNotConverge) {
  Small small;
  const Handle solver = created(small.A(), "solver=gmres preconditioner=none max_iterations=1");
  EXPECT_TRUE(failed(krylith_solve(solver.get(), small.b.data(), small.x.data()), KRYLITH_NOT_CONVERGED,
                     "the iteration limit was reached"));
  EXPECT_STREQ(krylith_status(solver.get()), "iteration_limit");
  EXPECT_GT(krylith_relative_residual(solver.get()), 1e-8);
}

TEST(COnHost, RefreshFollowsTheCallersValues) {
  Small small;
  const Handle solver = created(small.A(), "solver=gmres preconditioner=ilu0");
  small.values = {8, 1, 2, 5, 1, 3, 12};
  small.b = {10, 15, 42};
  ASSERT_EQ(krylith_refresh(solver.get()), KRYLITH_OK);
  ASSERT_EQ(krylith_solve(solver.get(), small.b.data(), small.x.data()), KRYLITH_OK);
  EXPECT_EQ(krylith_iterations(solver.get()), 1);  // the factors of a tridiagonal matrix are complete
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(small.x[i], i + 1, 1e-12);
}

TEST(COnHost, ASolveFollowsTheCallersValuesWithoutARefresh) {
  for (const char* options : {"", "solver=direct", "solver=gmres preconditioner=ilu0", "mixed_precision=true"}) {
    Small small;
    for (int& offset : small.row_offsets) ++offset;
    for (int& column : small.columns) ++column;
    krylith_csr A = small.A();
    A.index_base = 1;
    const Handle solver = created(A, options);
    small.values = {8, 1, 2, 5, 1, 3, 12};
    small.b = {10, 15, 42};
    ASSERT_EQ(krylith_solve(solver.get(), small.b.data(), small.x.data()), KRYLITH_OK) << options;
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(small.x[i], i + 1, 1e-6) << options;
  }
}

TEST(COnHost, TakesNestedOptions) {
  Small small;
  const krylith_csr A = small.A();
  const Handle solver = created(A, "solver=gmres preconditioner=block-jacobi block_jacobi.block_size=3 rtol=1e-8");
  ASSERT_EQ(krylith_solve(solver.get(), small.b.data(), small.x.data()), KRYLITH_OK);
  EXPECT_EQ(krylith_iterations(solver.get()), 1);

  krylith_solver* refused = nullptr;
  EXPECT_TRUE(failed(krylith_create(&refused, &A, "schwarz.overlap=1 chebyshev.steps=0"), KRYLITH_INVALID_ARGUMENT,
                     "chebyshev.steps is 0"));
}

TEST(COnHost, SolvesForSeveralRightHandSides) {
  const Small small;
  const std::array<double, 6> b{6, 15, 24, 24, 60, 96};
  std::array<double, 6> x{};
  ASSERT_EQ(krylith_solve_many(created(small.A(), "rtol=1e-12").get(), 2, b.data(), x.data()), KRYLITH_OK);
  for (int i = 0; i < 6; ++i) EXPECT_NEAR(x[i], (i % 3 + 1) * (i < 3 ? 1 : 4), 1e-9);
}

TEST(COnHost, TakesOptionsForOneSolve) {
  Small small;
  const Handle solver = created(small.A());
  const std::array<double, 3> b{8, 20, 20};
  const auto solve = [&](const char* options) {
    return krylith_solve_with(solver.get(), 1, b.data(), small.x.data(), options);
  };
  EXPECT_TRUE(failed(solve("transpose=true max_iterations=0"), KRYLITH_NOT_CONVERGED, "iteration_limit"));
  ASSERT_EQ(solve("transpose=true rtol=1e-12"), KRYLITH_OK);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(small.x[i], i + 1, 1e-10);
  EXPECT_TRUE(failed(solve("restart=5"), KRYLITH_INVALID_ARGUMENT, "one solve has no option named \"restart\""));
}

TEST(COnHost, RefusesABadMatrixOrOption) {
  const Small small;
  const auto refuses = [&](auto member, auto value, const char* options, const std::string& text) {
    krylith_csr A = small.A();
    A.*member = value;
    const Handle earlier = created(small.A());
    krylith_solver* solver = earlier.get();
    EXPECT_TRUE(failed(krylith_create(&solver, &A, options), KRYLITH_INVALID_ARGUMENT, text));
    EXPECT_EQ(solver, nullptr);
  };
  refuses(&krylith_csr::rows, -1, "", "negative");
  refuses(&krylith_csr::cols, 2, "", "column");
  refuses(&krylith_csr::values, nullptr, "", "values is null");
  refuses(&krylith_csr::scalar_type, 4, "", "A.scalar_type is 4");
  refuses(&krylith_csr::index_type, 8, "", "A.index_type is 8");
  refuses(&krylith_csr::index_base, 2, "", "A.index_base is 2");
  refuses(&krylith_csr::index_base, 1, "", "row_offsets");
  refuses(&krylith_csr::executor, 2, "", "A.executor is 2");
  refuses(&krylith_csr::executor, KRYLITH_CUDA, "", krylith_gpu_count() > 0 ? "host memory" : "no cuda:0");
  refuses(&krylith_csr::threads, 0, "rtol 1e-3", "\"rtol\" must be written as name=value");
  refuses(&krylith_csr::threads, 0, "solver=sor", "no solver named \"sor\"");
}

TEST(COnHost, RefusesNullPointers) {
  Small small;
  const krylith_csr A = small.A();
  krylith_solver* none = nullptr;
  EXPECT_TRUE(failed(krylith_create(nullptr, &A, nullptr), KRYLITH_INVALID_ARGUMENT, "solver is null"));
  EXPECT_TRUE(failed(krylith_create(&none, nullptr, nullptr), KRYLITH_INVALID_ARGUMENT, "A is null"));
  EXPECT_TRUE(failed(krylith_solve(none, small.b.data(), small.x.data()), KRYLITH_INVALID_ARGUMENT, "solver is null"));
  EXPECT_TRUE(failed(krylith_refresh(none), KRYLITH_INVALID_ARGUMENT, "solver is null"));
  EXPECT_STREQ(krylith_status(none), "");
  krylith_destroy(none);

  const Handle solver = created(A);
  ASSERT_EQ(krylith_solve(solver.get(), small.b.data(), small.x.data()), KRYLITH_OK);
  EXPECT_TRUE(failed(krylith_solve(solver.get(), nullptr, small.x.data()), KRYLITH_INVALID_ARGUMENT, "b: "));
  EXPECT_STREQ(krylith_status(solver.get()), "");  // and not the earlier solve's
}

TEST(COnHost, KeepsAMessageForEachThread) {
  krylith_refresh(nullptr);
  std::thread([] {
    EXPECT_STREQ(krylith_message(), "");
    krylith_solver* none = nullptr;
    krylith_create(&none, nullptr, nullptr);
  }).join();
  EXPECT_STREQ(krylith_message(), "solver is null");
}

TEST(C, MirrorsOneTriangleWithAPenaltyInIt) {
  // The upper triangle of [1e30 -1 0; -1 2 -1; 0 -1 1e30], counting from 1, as PARDISO takes it.
  const std::array row_offsets{1, 3, 5, 6};
  const std::array columns{1, 2, 2, 3, 3};
  const std::array values{1e30, -1.0, 2.0, -1.0, 1e30};
  const std::array b{1e30, 0.0, 1e30};
  const krylith_csr A{3, 3, row_offsets.data(), columns.data(), values.data(), 0, 0, 1, 0, 0, 0, nullptr};
  for (const char* options : {"mirror=symmetric", "mirror=symmetric rtol=1e-8"}) {
    std::array<double, 3> x{};
    EXPECT_EQ(krylith_solve(created(A, options).get(), b.data(), x.data()), KRYLITH_OK) << krylith_message();
    EXPECT_TRUE(match({x.begin(), x.end()}, {1, 1, 1}, 1e-8));
  }
}

TEST(CInterface, ReadsASystemFromFiles) {
  const Scratch scratch;
  const auto matrix = scratch.save("A.csv", "0,0,2\n1,1,4\n");
  krylith_csr A{};
  A.index_base = 1;
  EXPECT_TRUE(failed(krylith_read_matrix(&A, (scratch / "none").c_str(), nullptr), KRYLITH_FILE_ERROR, "can't read"));
  ASSERT_EQ(krylith_read_matrix(&A, matrix.c_str(), "layout=triplets"), KRYLITH_OK) << krylith_message();
  std::array<double, 2> b{};
  std::array<double, 2> x{};
  EXPECT_TRUE(failed(krylith_read_vector(&A, b.data(), matrix.c_str(), nullptr), KRYLITH_FILE_ERROR, "of 2 rows"));
  EXPECT_EQ(krylith_read_vector(&A, b.data(), scratch.save("b.txt", "2\n8\n").c_str(), nullptr), KRYLITH_OK);
  EXPECT_EQ(krylith_solve(created(A, "solver=direct").get(), b.data(), x.data()), KRYLITH_OK);
  EXPECT_EQ(x, (std::array{1.0, 2.0}));
  krylith_free_matrix(&A);
  EXPECT_EQ(A.values, nullptr);
}

}  // namespace
}  // namespace krylith::test
