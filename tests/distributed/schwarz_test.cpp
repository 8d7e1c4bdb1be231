#include "distributed/world.hpp"

namespace krylith::test {
namespace {

SCALAR_TEST(Schwarz, IsHermitianAndDefinite) {
  for (const Stretch own : Stretch::awkward(256)) {
    const SplitSystem<T> system(exec, diffusion(16), own);
    const Operator<T> M = mpi::schwarz(system.A, [](const Operator<T>& local) { return ic0(local); }, {.overlap = 2});
    const auto times_M = [&](const Dense<T>& u) {
      M.apply(dense<T>(exec, own.from(numbers_in(u))), system.x);
      return whole_of(system.x, own, 256);
    };
    const auto u = dense<T>(exec, fractions(256, 1));
    const auto v = dense<T>(exec, fractions(256, 2));
    const T square = dot(u, times_M(u));
    EXPECT_GT(std::real(square), 0);
    const T one_way = dot(u, times_M(v));
    EXPECT_LT(std::abs(one_way - dot(times_M(u), v)), 100 * epsilon<T> * std::abs(square));
  }
}

SCALAR_TEST(Schwarz, HasAnAdjointAsTheMatrixDoes) {
  for (const Stretch own : Stretch::awkward(256)) {
    const SplitSystem<T> system(exec, convection(16), own);
    const auto local = [](const Operator<T>& subdomain) { return ilu0(subdomain); };
    const Operator<T> M = mpi::schwarz(system.A, local, {.overlap = 2, .aggregates = 2});
    for (const Operator<T>& B : {Operator<T>(system.A), M, M * system.A}) {
      const auto times = [&](const Dense<T>& u, Op op) {
        B.apply(dense<T>(exec, own.from(numbers_in(u))), system.x, op);
        return whole_of(system.x, own, 256);
      };
      const auto u = dense<T>(exec, fractions(256, 1));
      const auto v = dense<T>(exec, fractions(256, 2));
      const Dense<T> Bv = times(v, Op::none);
      const T other_way = dot(times(u, Op::conjugate_transpose), v);
      EXPECT_LT(std::abs(dot(u, Bv) - other_way), 100 * epsilon<T> * norm(u) * norm(Bv)) << B.name();
    }
  }
}

EXECUTOR_TEST(Schwarz, HandsOutTheRowsAroundEachRank) {
  SKIP_ON_ONE_RANK();
  const Matrix matrix = narrowed<double>(canonical(convection(12)));
  const SplitSystem<double> system(exec, matrix, Stretch::even(144));
  for (const int overlap : {0, 2, 12}) {
    const Stretch rows{std::max<std::int64_t>(system.own.first - 12L * overlap, 0),
                       std::min<std::int64_t>(system.own.end + 12L * overlap, 144)};
    Matrix expected = transposed(rows.from(transposed(rows.from(matrix))));
    const auto check = [&](const Operator<double>& local) {
      const Numbers x = fractions(rows.count(), 1);
      const auto y = Dense<double>::zeros(exec, rows.count());
      local.apply(dense<double>(exec, x), y);
      EXPECT_TRUE(holds(y, reference_product<double>(expected, x), 1e-14));
      return identity(local);
    };
    // The weights add up to 1.
    mpi::schwarz(system.A, check, {.overlap = overlap, .aggregates = 0}).apply(system.b, system.x);
    EXPECT_TRUE(holds(system.x, numbers_in(system.b), 1e-15));
  }
}

EXECUTOR_TEST(Schwarz, GainsFromOverlapAndFromTheCoarseCorrection) {
  SKIP_ON_ONE_RANK();
  SplitSystem<double> system(exec, from_gallery("diffusion5", 64));
  const auto iterations = [&](SchwarzOptions options) {
    return system.solve({.solver = "cg", .preconditioner = "direct", .schwarz = options}).iterations();
  };
  const std::int64_t overlapping = iterations({.aggregates = 0});
  EXPECT_LT(overlapping, iterations({.overlap = 0, .aggregates = 0}));
  EXPECT_LT(iterations({}), overlapping);
}

EXECUTOR_TEST(Schwarz, WithstandsJumpingCoefficients) {
  const auto islands = [](int x, int y, int /*z*/) { return x % 4 < 2 && y % 4 < 2 ? 1e6 : 1; };
  const auto iterations = [&](const Medium& medium) {
    SplitSystem<double> system(exec, matrix_of(medium), Stretch::even(50L * 50));
    return system.solve({.solver = "cg", .preconditioner = "direct", .rtol = 1e-8}).iterations();
  };
  EXPECT_LE(iterations({.side = 50, .coefficient = islands}), 2 * iterations({.side = 50}));
}

EXECUTOR_TEST(Schwarz, DoesntTakeASingularSubdomainForASingularMatrix) {
  SKIP_ON_ONE_RANK();
  Matrix reversal{12};
  for (int i = 0; i < 12; ++i) {
    reversal.add(11 - i, 1);
    reversal.end_row();
  }
  SplitSystem<double> system(exec, reversal);
  const Result result = system.solve({.solver = "fgmres", .preconditioner = "ilut", .schwarz = {.overlap = 0}});
  EXPECT_TRUE(std::isfinite(result.condition_estimate()));
  EXPECT_FALSE(result.warnings().empty());
  for (const std::string& warning : result.warnings()) EXPECT_EQ(warning.find("A is singular"), std::string::npos);
}

EXECUTOR_TEST(Schwarz, UsesRigidBodyModes) {
  const Matrix matrix = from_gallery("elasticity", 5);
  const Stretch nodes = Stretch::none_on(1, matrix.rows() / 3);
  SplitSystem<double> system(exec, matrix, {3 * nodes.first, 3 * nodes.end});
  const Numbers modes = numbers_in(rigid_body_modes(gallery_coordinates<double>("elasticity", 5, exec)));
  const AmgOptions with_modes{.block_size = 3, .near_null_space = dense<double>(exec, system.own.from(modes, 6), 6)};
  const Result result = system.solve({.solver = "cg", .preconditioner = "direct", .amg = with_modes});
  EXPECT_TRUE(converged(result));
  EXPECT_LT(result.iterations(), system.solve({.solver = "cg", .preconditioner = "jacobi"}).iterations() / 3);
}

}  // namespace
}  // namespace krylith::test
