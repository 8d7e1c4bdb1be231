#include "structure/systems.hpp"

namespace krylith::test {
namespace {

Result by_block(const Executor& exec, const Matrix& matrix, const BlockOptions& options = {}) {
  return solved(exec, matrix, {.preconditioner = "block", .block = options});
}

/// Stokes flow whose pressures have a diagonal, and whose continuity equation is multiplied by `sign`.
Matrix stabilised_stokes(double sign) {
  const Executor exec = Executor::cpu();
  const Matrix stokes = from_gallery("stokes", 4);
  const std::int64_t velocities = stokes.rows() - 125;
  const Matrix blocks =
      side_by_side(test::diagonal(Numbers(velocities, 0)), shifted_by(from_gallery("poisson7", 5), 0, -1e-5));
  const Matrix sum = arrays_of(add(csr<double>(exec, stokes), csr<double>(exec, blocks)));
  return changed(sum, [&](auto i, auto, Number a) { return i < velocities ? a : sign * a; });
}

DEVICE_TEST(Block, FindsTheSaddlePointOfAFlow) {
  const Matrix stokes = from_gallery("stokes", 4);
  const Result plain = by_block(exec, stokes);
  EXPECT_EQ(plain.solver(), "fgmres");
  EXPECT_LE(plain.iterations(), 40);
  const Matrix in_other_units =
      changed(stokes, [&](auto i, auto, Number a) { return i < stokes.rows() - 125 ? 1e3 * a : -1e-4 * a; });
  for (const Matrix& matrix : {shuffled(stokes), in_other_units, stabilised_stokes(1), stabilised_stokes(-1)})
    EXPECT_LE(by_block(exec, matrix).iterations(), plain.iterations() + 8);
  expect_consistent_adjoint(block(csr<double>(exec, stokes)), 1e-4);
}

DEVICE_TEST(Block, FindsTheConstraintsInAnyOfTheCallersFields) {
  const Matrix stokes = from_gallery("stokes", 4);
  const auto iterations = [&](std::array<std::int32_t, 4> of_kind, BlockForm form = BlockForm::automatic) {
    std::vector<std::int32_t> fields(stokes.rows(), of_kind[3]);
    for (std::int64_t i = 0; i < stokes.rows() - 125; ++i) fields[i] = of_kind.at(i % 3);
    return by_block(exec, stokes, {.fields = Array<std::int32_t>::from_vector(exec, fields), .form = form})
        .iterations();
  };
  const std::int64_t unaided = by_block(exec, stokes).iterations();
  EXPECT_EQ(iterations({1, 1, 1, 0}), unaided);
  EXPECT_EQ(iterations({1, 1, 1, 3}, BlockForm::gauss_seidel), unaided);
  EXPECT_LE(iterations({0, 1, 2, 3}), unaided + 8);
  EXPECT_LE(iterations({0, 0, 0, 1}, BlockForm::jacobi), 4 * unaided);
}

DEVICE_TEST(Block, GivesNearNullVectorsToItsFirstField) {
  const Matrix solid = from_gallery("elasticity", 7);
  const Matrix coupled = side_by_side(solid, test::diagonal(Numbers(4, 1)));
  const auto modes = rigid_body_modes(gallery_coordinates<double>("elasticity", 7, exec));
  const auto padded = Dense<double>::zeros(exec, coupled.rows(), 6);
  submatrix(csr<double>(exec, test::diagonal(Numbers(coupled.rows(), 1))), {0, coupled.rows()}, {0, solid.rows()})
      .apply(modes, padded);
  SolveOptions options{.preconditioner = "block", .block = {.field0 = {.size = solid.rows()}, .field1 = {.size = 4}}};
  const std::int64_t without = solved(exec, coupled, options).iterations();
  options.amg = {.block_size = 3, .near_null_space = padded};
  EXPECT_LT(solved(exec, coupled, options).iterations(), without);
}

DEVICE_TEST(Block, TakesTheCommutatorUnderAdvection) {
  const Matrix oseen = from_gallery("oseen", 4);
  const std::int64_t iterations = by_block(exec, oseen).iterations();
  EXPECT_LE(iterations, 70);
  EXPECT_EQ(iterations, by_block(exec, oseen, {.schur = SchurApproximation::lsc}).iterations());
}

DEVICE_TEST(Block, IsExactWhereItsApproximationIs) {
  // With a diagonal F the simple complement is the true one, and GMRES takes two steps (Murphy, Golub and Wathen,
  // 2000).
  const Matrix stokes = from_gallery("stokes", 3);
  const std::int64_t velocities = stokes.rows() - 64;
  const Matrix darcy =
      changed(stokes, [&](auto i, auto j, Number a) { return i != j && i < velocities && j < velocities ? 0 : a; });
  const BlockOptions options{
      .field0 = {.preconditioner = "jacobi"}, .field1 = {.solver = "direct"}, .schur = SchurApproximation::simple};
  EXPECT_EQ(by_block(exec, darcy, options).iterations(), 2);
}

SCALAR_TEST(Block, TakesFieldsAndASolverForEach) {
  // Each field depends only on later ones, so exact solves of the fields invert it.
  const Matrix triangular = changed(convection(6), [](auto i, auto j, Number a) { return j % 3 < i % 3 ? 0 : a; });
  std::vector<std::int32_t> fields(36);
  for (int i = 0; i < 36; ++i) fields[i] = i % 3;
  const FieldOptions exact{.solver = "direct"};
  SolveOptions options{.preconditioner = "block",
                       .block = {Array<std::int32_t>::from_vector(Executor::cpu(), fields), exact, exact, exact}};
  EXPECT_EQ(solved<T>(exec, triangular, options).iterations(), 1);

  options.block.fields.reset();
  for (const char* name : {"block.field0.size", "block.field1.size", "block.field2.size"})
    set_option(options, name, "1");
  EXPECT_EQ(solved<T>(exec, triangular, options).iterations(), 1);
  set_option(options, "block.form", "jacobi");
  EXPECT_GT(solved<T>(exec, triangular, options).iterations(), 1);
}

DEVICE_TEST(Block, TakesAnInnerIterationAndFollowsARefresh) {
  const Matrix stokes = from_gallery("stokes", 4);
  EXPECT_LT(by_block(exec, stokes, {.field0 = {.solver = "cg", .rtol = 1e-4}}).iterations(),
            by_block(exec, stokes).iterations());

  const auto A = csr<double>(exec, stokes);
  Operator<double> M = block(A);
  const Numbers before = applied(M, fractions(A.rows(), 1));
  set_values(A, scaled(4, stokes.values));
  M.refresh();
  EXPECT_TRUE(match(scaled(4, applied(M, fractions(A.rows(), 1))), before, 1e-5));
}

DEVICE_TEST(Block, NamesFieldsThatDoNotFit) {
  const auto A = csr<double>(exec, from_gallery("diffusion5", 3));
  const auto list = [&](std::vector<std::int32_t> fields) {
    return Array<std::int32_t>::from_vector(exec, std::move(fields));
  };
  EXPECT_ERROR(block(A, {list({0, 1})}), InvalidArgument, "needs one for each of A's 9 rows");
  EXPECT_ERROR(block(A, {list({0, 0, 0, 0, 7, 1, 1, 1, 1})}), InvalidArgument, "block.fields[4] is 7");
  EXPECT_ERROR(block(A, {.field0 = {.size = 4}}), InvalidArgument, "add up to 4, which doesn't divide");
  EXPECT_ERROR(block(A, {list({0, 0, 0, 0, 0, 1, 1, 1, 1}), {.size = 9}}), InvalidArgument, "given twice");
  EXPECT_ERROR(block(A, {.form = BlockForm::schur}), InvalidArgument, "needs 2 fields, but there is only one");
  EXPECT_ERROR(block(A, {.field0 = {.solver = "magic"}}), InvalidArgument, "magic");
}

}  // namespace
}  // namespace krylith::test
