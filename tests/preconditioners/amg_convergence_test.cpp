// The problems that AMG is for, and how many iterations it takes on them.

#include <numbers>

#include "preconditioners/checks.hpp"
#include "support/grids.hpp"

namespace krylith::test {
namespace {

std::int64_t amg_iterations(const Executor& exec, const Matrix& matrix, const AmgOptions& options = {},
                            const std::string& solver = "cg") {
  const System<double> system(exec, matrix);
  const Amg<double> M = amg(system.A, options);
  EXPECT_EQ(M.summary().warnings, std::vector<std::string>());
  return iterations_with(M, system, solver);
}

/// On a grid of `side`, on one three times finer, and on that shuffled.
void expect_scalable(const Executor& exec, int side, const std::function<Matrix(int)>& make) {
  const auto coarse = static_cast<double>(amg_iterations(exec, make(side)));
  const Matrix finer = make(3 * side);
  for (const Matrix& matrix : {finer, shuffled(finer)}) {
    const auto iterations = static_cast<double>(amg_iterations(exec, matrix));
    EXPECT_LE(iterations, 16);
    EXPECT_LE(iterations, 1.7 * coarse);
  }
}

double now_and_then_huge(int x, int y, int z) { return (x * x * 31 + y * y * 17 + x * y + z * 13) % 7 < 2 ? 1e5 : 1; }

EXECUTOR_TEST(AmgIterations, StayFewOnTheGallery) {
  expect_scalable(exec, 22, [](int m) { return from_gallery("diffusion5", m); });
  expect_scalable(exec, 6, [](int m) { return from_gallery("diffusion7", m); });
  EXPECT_LE(amg_iterations(exec, from_gallery("diffusion27", 13)), 12);
  EXPECT_LE(amg_iterations(exec, from_gallery("mesh", 3000)), 12);
}

EXECUTOR_TEST(AmgIterations, StayFewWithJumpsAndAnisotropy) {
  expect_scalable(exec, 22, [](int m) { return matrix_of({m, 2, now_and_then_huge}); });
  expect_scalable(exec, 22, [](int m) {
    return matrix_of({m, 2, [m](int x, int y, int) { return 5 * x / m % 2 == 1 && 5 * y / m % 2 == 1 ? 1e5 : 1; }});
  });
  expect_scalable(exec, 22, [](int m) { return matrix_of({.side = m, .along_axis = {1, 1000, 1}}); });
  EXPECT_LE(amg_iterations(exec, matrix_of({.side = 14, .dimensions = 3, .along_axis = {1000, 1, 1000}})), 12);
}

/// Bilinear elements on a square, with y conducting `ratio` times as well as x.
Matrix bilinear(int side, double ratio) {
  const auto stiffness = [](int d) { return d == 0 ? 2. : -1.; };
  const auto mass = [](int d) { return d == 0 ? 4. : 1.; };
  Matrix matrix{.cols = std::int64_t{side} * side};
  for (int i = 0; i < matrix.cols; ++i) {
    for (int k = 0; k < 9; ++k) {
      const int dx = k % 3 - 1;
      const int dy = k / 3 - 1;
      if (std::min(i % side + dx, i / side + dy) < 0 || std::max(i % side + dx, i / side + dy) == side) continue;
      matrix.add(i + dy * side + dx, stiffness(dx) * mass(dy) + ratio * mass(dx) * stiffness(dy));
    }
    matrix.end_row();
  }
  return matrix;
}

EXECUTOR_TEST(AmgIterations, StayFewOnStretchedElements) {
  for (const double ratio : {1e-3, 1., 10., 1e3}) {
    EXPECT_LE(amg_iterations(exec, bilinear(60, ratio)), 16) << ratio;
    EXPECT_EQ(amg(csr<double>(exec, bilinear(30, ratio))).summary().block_size, 1) << ratio;
  }
}

EXECUTOR_TEST(AmgIterations, AreOneOrTwoOnASmallBeam) {
  Matrix beam{.cols = 200};
  for (int i = 0; i < 200; ++i) {
    for (int j = std::max(i - 2, 0); j <= std::min(i + 2, 199); ++j) beam.add(j, std::array{6, -4, 1}[std::abs(i - j)]);
    beam.end_row();
  }
  EXPECT_LE(amg_iterations(exec, beam), 2);
}

EXECUTOR_TEST(AmgIterations, StayFewWithConvection) {
  const Matrix matrix = from_gallery("convection7", 14);
  EXPECT_LE(amg_iterations(exec, matrix, {}, "gmres"), 16);
  EXPECT_LE(amg_iterations(exec, matrix, {}, "bicgstab"), 10);
}

EXECUTOR_TEST(AmgIterations, RiseLittleUnderAggressiveCoarsening) {
  const auto islands = [](int x, int y, int /*z*/) { return x % 8 < 3 && y % 8 < 3 ? 1e6 : 1; };
  for (const Matrix& matrix :
       {from_gallery("diffusion7", 20), from_gallery("mesh", 5000), from_gallery("elasticity", 8),
        matrix_of({.side = 20, .dimensions = 3, .coefficient = islands}),
        matrix_of({.side = 14, .dimensions = 3, .along_axis = {1000, 1, 1}})}) {
    const auto A = csr<double>(exec, matrix);
    EXPECT_LT(10 * amg(A, {.aggressive_levels = 1}).summary().levels[1].rows, 7 * amg(A).summary().levels[1].rows);
    EXPECT_LE(amg_iterations(exec, matrix, {.aggressive_levels = 1}), 2 * amg_iterations(exec, matrix));
  }
  const auto plane = gallery<double>("diffusion5", 60, exec);
  EXPECT_EQ(amg(plane, {.aggressive_levels = 1}).summary().levels[1].rows, amg(plane).summary().levels[1].rows);
}

EXECUTOR_TEST(AmgIterations, FallWithRigidBodyModes) {
  const Matrix matrix = from_gallery("elasticity", 7);
  const auto modes = rigid_body_modes(gallery_coordinates<double>("elasticity", 7, exec));
  const std::int64_t with_modes = amg_iterations(exec, matrix, {.near_null_space = modes, .coarsest_rows = 30});
  EXPECT_LE(with_modes, 14);
  EXPECT_LT(with_modes, amg_iterations(exec, matrix));
  EXPECT_LE(amg_iterations(exec, matrix), 40);

  scale(0x1p-700, modes);
  EXPECT_EQ(amg_iterations(exec, matrix, {.near_null_space = modes, .coarsest_rows = 30}), with_modes);
  // So strict a test would leave aggregates of two or three nodes.
  EXPECT_LT(amg(csr<double>(exec, matrix), {.near_null_space = modes, .strength = 0.9}).summary().grid_complexity, 1.3);
}

EXECUTOR_TEST(AmgIterations, StayFewUnderEveryChoice) {
  const Matrix matrix = from_gallery("diffusion5", 30);
  for (const AmgCoarsening coarsening : {AmgCoarsening::classical, AmgCoarsening::aggregation}) {
    for (const AmgSmoother smoother : {AmgSmoother::l1_jacobi, AmgSmoother::chebyshev}) {
      AmgOptions options{.coarsening = coarsening, .smoother = smoother, .smoothing_steps = 1, .coarsest_rows = 20};
      const std::int64_t with_one_step = amg_iterations(exec, matrix, options);
      options.smoothing_steps = 3;
      EXPECT_LE(with_one_step, 30);
      EXPECT_LT(amg_iterations(exec, matrix, options), with_one_step);
    }
  }
}

SCALAR_TEST(AmgIterations, StayFewInEveryScalar) {
  Matrix matrix = from_gallery("diffusion5", 24);
  const System<T> system(exec, matrix);
  EXPECT_LE(iterations_with(amg(system.A), system, "cg"), 12);

  // A lossy medium: complex symmetric, and negative definite in its real part.
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      matrix.values[k] = Number(0, matrix.columns[k] == i ? 0.3 : 0) - matrix.values[k];
    }
  }
  const System<T> lossy(exec, matrix);
  EXPECT_LE(iterations_with(amg(lossy.A), lossy, "bicgstab"), 16);
}

EXECUTOR_TEST(AmgSingular, SolvesNeumannProblemsWithNoFlag) {
  const auto x = Dense<double>::zeros(exec, 3);
  const auto A = csr<double>(exec, from_rows({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}));
  EXPECT_TRUE(converged(solve(A, dense<double>(exec, {-1, -1, 2}), x, {.preconditioner = "amg"})));
  const Numbers found = numbers_in(x);
  EXPECT_TRUE(match(combine(1, found, -found[1] - 1. / 3, {1, 1, 1}), {-4. / 3, -1. / 3, 5. / 3}, 1e-8));

  // The small parts each end as one row of rounding errors, levels before the large one.
  Matrix matrix = matrix_of({.side = 40, .coefficient = now_and_then_huge, .insulated = true});
  EXPECT_LE(amg_iterations(exec, matrix), 16);
  for (int part = 0; part < 12; ++part) {
    const auto uneven = [part](int i, int j, int) { return 1 + 0.37 * (i + part * j); };
    matrix = side_by_side(matrix, matrix_of({.side = 1 + part % 3, .coefficient = uneven, .insulated = true}));
  }
  EXPECT_LE(amg_iterations(exec, matrix), 16);
  EXPECT_LE(amg_iterations(exec, matrix, {.coarsening = AmgCoarsening::aggregation}), 60);

  const System<float> in_float(exec, matrix_of({.side = 40, .along_axis = {0.1, 0.3, 1}, .insulated = true}));
  EXPECT_LE(iterations_with(amg(in_float.A), in_float), 10);
}

// A smooth b makes x large, and with it the constant that rounding leaves in the residual.
SCALAR_TEST(AmgSingular, GetsAsFarAsRoundingAllows) {
  for (const int side : {40, 43, 47, 52}) {
    const auto A = csr<T>(exec, matrix_of({.side = side,
                                           .coefficient = [](int x, int y, int) { return 1 + 0.4 * std::sin(x * y); },
                                           .insulated = true}));
    Numbers wave;
    for (int i = 0; i < side * side; ++i) wave.emplace_back(std::cos(std::numbers::pi * (i % side + 0.5) / side));
    const auto b = dense<T>(exec, wave);
    for (const NullSpace& null_space : {NullSpace(), NullSpace::constant()}) {
      const Result result = solve(A, b, Dense<T>::zeros(exec, A.rows()),
                                  {.preconditioner = "amg", .rtol = epsilon<T>, .null_space = null_space});
      EXPECT_TRUE(ended(result, Status::stagnated));
      EXPECT_LE(result.iterations(), 70);
      EXPECT_LE(result.relative_residual(), side * side * epsilon<T> / 4) << "|x| / |b| is (side / pi)^2";
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "rounding limits", result.diagnosis());
    }
  }
}

EXECUTOR_TEST(AmgSingular, TakesAnInconsistentRightHandSideWithANullSpace) {
  const System<double> system(exec, matrix_of({.side = 40, .insulated = true}));
  const auto b = dense<double>(exec, combine(1, numbers_in(system.b), 1e-3, Numbers(1600, 1)));
  const Result result =
      solve(system.A, b, system.zeros(), {.preconditioner = "amg", .null_space = NullSpace::constant()});
  EXPECT_TRUE(converged(result));
  EXPECT_LE(result.iterations(), 12);
  EXPECT_NEAR(result.removed_fraction(), 40e-3 / norm(b), 1e-12);

  const Result without = solve(system.A, b, system.zeros(), {.preconditioner = "amg"});
  EXPECT_TRUE(ended(without, Status::stagnated));
  EXPECT_NEAR(without.relative_residual(), result.removed_fraction(), 1e-8) << "the least that any x leaves";
}

/// With one more unknown, which is weakly tied to all the others.
Matrix with_a_hub(const Matrix& matrix) {
  const std::int64_t n = matrix.rows();
  Matrix tied{.cols = n + 1};
  for (std::int64_t i = 0; i < n; ++i) {
    for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      tied.add(matrix.columns[k], matrix.values[k]);
    tied.add(i, 0.3);
    tied.add(n, -0.3);
    tied.end_row();
  }
  for (std::int64_t j = 0; j <= n; ++j) tied.add(j, j < n ? -0.3 : 0.3 * static_cast<double>(n));
  tied.end_row();
  return tied;
}

EXECUTOR_TEST(AmgIterations, StayFewWithADenseRow) {
  const Matrix matrix = with_a_hub(matrix_of({.side = 90}));
  EXPECT_LE(amg_iterations(exec, matrix), 16);
  EXPECT_LE(amg_iterations(exec, matrix, {.precision = AmgPrecision::in_double}), 16);
}

EXECUTOR_TEST(AmgIterations, StayFewWithPenaltiesAndAtAnyScale) {
  const Matrix matrix = from_gallery("diffusion5", 30);
  const std::int64_t usual = amg_iterations(exec, matrix);
  for (const double scale : {0x1p-600, 0x1p600}) {
    Matrix rescaled = matrix;
    rescaled.values = scaled(scale, matrix.values);
    EXPECT_EQ(amg_iterations(exec, rescaled), usual);
  }
  for (const double penalty : {1e12, 1e30, 1e100}) {
    Matrix pinned = matrix;
    for (std::int64_t k = 0; k < matrix.row_offsets[30]; ++k) {
      if (matrix.values[k].real() > 0) pinned.values[k] = penalty;
    }
    const auto A = csr<double>(exec, pinned);
    const Result result =
        solve(A, Dense<double>::filled(exec, 900, 1.0), Dense<double>::zeros(exec, 900), {.preconditioner = "amg"});
    EXPECT_TRUE(converged(result)) << penalty;
    EXPECT_LE(result.iterations(), 16) << penalty;
  }
}

}  // namespace
}  // namespace krylith::test
