#include "structure/systems.hpp"
#include "support/executors.hpp"

namespace krylith::test {
namespace {

const FactorOptions coloured{.ordering = Ordering::multicolour};

SCALAR_TEST(Multicolour, IsExactWhereThereIsNoFill) {
  // A star's leaves come first, and are one level.
  const Matrix star =
      arrays_of(permuted(csr<T>(exec, with_one_long_row(40, 3)), Array<std::int32_t>::from_vector(exec, [] {
                           std::vector<std::int32_t> order(40);
                           std::iota(order.rbegin(), order.rend(), 0);
                           return order;
                         }())));
  const System<T> system(exec, star);
  for (const Operator<T>& M : {ilu0(system.A, coloured), ic0(system.A, coloured)})
    EXPECT_TRUE(match(applied(M, numbers_in(system.b)), system.answer, 100 * epsilon<T>)) << M.name();
}

SCALAR_TEST(Multicolour, PreconditionsAndHasItsAdjoint) {
  const System<T> drift(exec, convection(16));
  EXPECT_LT(3 * iterations_with(ilu0(drift.A, coloured), drift, "gmres"),
            2 * iterations_with(jacobi(drift.A), drift, "gmres"));
  expect_consistent_adjoint(ilu0(drift.A, coloured), 100 * epsilon<T>);
  expect_hermitian_and_definite(ic0(csr<T>(exec, diffusion(16)), coloured), 100 * epsilon<T>);
}

DEVICE_TEST(Multicolour, ShiftsAnIndefiniteMatrixAndWarnsOfZeroPivots) {
  expect_hermitian_and_definite(ic0(csr<double>(exec, shifted_by(from_gallery("poisson7", 6), -4)), coloured), 1e-12);
  const Result result =
      solved(exec, from_rows({{0, 1}, {1, 3}}), {.solver = "gmres", .preconditioner = "ilu0", .factor = coloured});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "replaced 1 zero pivot; the first was in row 0", result.warnings().at(0));
  EXPECT_ERROR(ilut(csr<double>(exec, diffusion(3)), coloured), InvalidArgument, "only for ic0 and ilu0");
}

DEVICE_TEST(ZeroFill, InBlocksKeepsTheFillWithinThem) {
  // Scalar ILU(0) drops the fill at (1, 2) and (2, 1).
  const System<double> system(exec, from_rows({{4, 1, 1}, {1, 3, 0}, {2, 0, 5}}));
  for (const Ordering ordering : {Ordering::natural, Ordering::multicolour}) {
    EXPECT_TRUE(match(applied(ilu0(system.A, {.ordering = ordering, .block_size = 3}), numbers_in(system.b)),
                      system.answer, 1e-13));
    EXPECT_FALSE(match(applied(ilu0(system.A, {.ordering = ordering}), numbers_in(system.b)), system.answer, 1e-3));
  }
  EXPECT_ERROR(ic0(system.A, {.block_size = 2}), InvalidArgument, "doesn't divide A's 3 rows");
}

DEVICE_TEST(Multicolour, FollowsARefreshAndRepeatsOnAnyThreads) {
  const Matrix grid = convection(130);
  const auto A = csr<double>(exec, grid);
  Operator<double> M = ilu0(A, coloured);
  const Numbers before = applied(M, fractions(A.rows(), 1));
  for (const Executor& twin : twins_of(exec))
    EXPECT_TRUE(same_bits(applied(ilu0(csr<double>(twin, grid), coloured), fractions(A.rows(), 1)), before));
  set_values(A, scaled(2, grid.values));
  M.refresh();
  EXPECT_TRUE(same_bits(scaled(2, applied(M, fractions(A.rows(), 1))), before));
}

}  // namespace
}  // namespace krylith::test
