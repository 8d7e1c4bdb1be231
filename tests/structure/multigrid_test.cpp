#include "structure/systems.hpp"

namespace krylith::test {
namespace {

Result by_amg(const Executor& exec, const Matrix& matrix, const AmgOptions& options = {}, const char* solver = "cg") {
  return solved(exec, matrix, {.solver = solver, .preconditioner = "amg", .amg = options});
}

DEVICE_TEST(VertexLevel, LiesUnderQuadraticElementsInAnyOrder) {
  const Matrix heat = from_gallery("heat_p2", 6);
  for (const Matrix& matrix : {heat, shuffled(heat)}) {
    const Result result = by_amg(exec, matrix);
    const AmgSummary& summary = result.amg_summary().value();
    EXPECT_TRUE(summary.has_vertex_level);
    EXPECT_GE(summary.levels[1].rows, 6 * 7 * 7);
    EXPECT_LE(summary.levels[1].rows, heat.rows() / 3);
    EXPECT_LE(result.iterations(), 25);
  }
  EXPECT_FALSE(by_amg(exec, heat, {.vertex_level = false}).amg_summary()->has_vertex_level);
  EXPECT_FALSE(by_amg(exec, from_gallery("diffusion27", 10)).amg_summary()->has_vertex_level);
}

DEVICE_TEST(VertexLevel, InjectsInAHierarchicalBasis) {
  // On a triangulated square, a bubble for each edge on top of the hat functions of the vertices.
  constexpr int side = 24;
  constexpr int across = 2 * side + 1;
  std::vector<Triplet<double>> entries;
  const auto add_triangle = [&](std::array<int, 3> corners) {
    const std::array<int, 6> nodes{corners[0],
                                   corners[1],
                                   corners[2],
                                   (corners[1] + corners[2]) / 2,
                                   (corners[2] + corners[0]) / 2,
                                   (corners[0] + corners[1]) / 2};
    // The products of the barycentric gradients of an equilateral triangle, times its area.
    const auto g = [](int a, int b) { return a == b ? 2.0 : -1.0; };
    const auto mean = [](int a, int b) { return a == b ? 1 / 6.0 : 1 / 12.0; };
    for (int r = 0; r < 6; ++r) {
      for (int c = 0; c < 6; ++c) {
        const int a = (r + 1) % 3;
        const int b = (r + 2) % 3;
        const int p = (c + 1) % 3;
        const int q = (c + 2) % 3;
        double value = 16 * (g(a, p) * mean(b, q) + g(a, q) * mean(b, p) + g(b, p) * mean(a, q) + g(b, q) * mean(a, p));
        if (r < 3) value = c < 3 ? g(r, c) : 4 * (g(r, p) + g(r, q)) / 3;
        if (r >= 3 && c < 3) value = 4 * (g(a, c) + g(b, c)) / 3;
        entries.push_back({nodes[r], nodes[c], value + (r == c ? 1e-3 : 0)});
      }
    }
  };
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const int corner = 2 * (y * across + x);
      add_triangle({corner, corner + 2, corner + 2 * across + 2});
      add_triangle({corner, corner + 2 * across, corner + 2 * across + 2});
    }
  }
  constexpr std::int64_t order = std::int64_t{across} * across;
  const Matrix matrix = arrays_of(Csr<double>::from_triplets(Executor::cpu(), order, order, entries));
  const Result result = by_amg(exec, matrix);
  EXPECT_EQ(result.amg_summary()->levels[1].rows, (side + 1) * (side + 1));
  EXPECT_LE(result.iterations(), 20);
}

DEVICE_TEST(Rotations, AreRecoveredUnderAVertexLevelInEitherNumbering) {
  const Matrix solid = from_gallery("solid_p2", 5);
  const Result interleaved = by_amg(exec, solid);
  EXPECT_TRUE(interleaved.amg_summary()->has_recovered_rotations);
  EXPECT_LE(interleaved.iterations(), 35);

  const Result by_kind = by_amg(exec, stacked(solid, 3));
  EXPECT_EQ(by_kind.amg_summary()->block_size, 3);
  EXPECT_LE(by_kind.iterations(), interleaved.iterations() + 2);
}

DEVICE_TEST(Rotations, ThatAreGivenReachTheVertexLevel) {
  const auto modes = rigid_body_modes(gallery_coordinates<double>("solid_p2", 5, exec));
  const Result result = by_amg(exec, from_gallery("solid_p2", 5), {.near_null_space = modes});
  EXPECT_TRUE(result.amg_summary()->has_vertex_level);
  EXPECT_FALSE(result.amg_summary()->has_recovered_rotations);
  EXPECT_LE(result.iterations(), 32);
}

DEVICE_TEST(StackedUnknowns, KeepTheCycleSymmetricThroughARefresh) {
  const Matrix solid = stacked(from_gallery("elasticity", 6), 3);
  const auto A = csr<double>(exec, solid);
  Amg<double> M = amg(A);
  EXPECT_EQ(M.summary().block_size, 3);
  const Numbers before = applied(M, fractions(A.rows(), 1));
  set_values(A, scaled(4, solid.values));
  M.refresh();
  EXPECT_TRUE(match(scaled(4, applied(M, fractions(A.rows(), 1))), before, 1e-6));
  expect_hermitian_and_definite(M, 1e-5);
}

DEVICE_TEST(ScatteredUnknowns, CostNoIterationsAndLastThroughARefresh) {
  const Matrix grid = from_gallery("diffusion5", exec.is_gpu() ? 640 : 320);
  const Matrix scattered = shuffled(grid);
  EXPECT_LE(by_amg(exec, scattered).iterations(), by_amg(exec, grid).iterations() + 2);

  const auto A = csr<double>(exec, scattered);
  Amg<double> M = amg(A, {.near_null_space = Dense<double>::filled(exec, A.rows(), 1)});
  const Numbers before = applied(M, fractions(A.rows(), 1));
  set_values(A, scaled(4, scattered.values));
  M.refresh();
  EXPECT_TRUE(match(scaled(4, applied(M, fractions(A.rows(), 1))), before, 1e-6));

  Matrix faulty = scattered;
  faulty.values[faulty.row_offsets[777]] = not_a_number;
  EXPECT_ERROR(amg(csr<double>(exec, faulty)), InvalidArgument, "row 777 ");
}

DEVICE_TEST(HeaviestNeighbour, CoarsensAGraphWithHubs) {
  const Matrix network = from_gallery("network", 12'000);
  const Result result = by_amg(exec, network);
  EXPECT_EQ(result.amg_summary()->coarsening, AmgCoarsening::heaviest_neighbour);
  EXPECT_LT(result.amg_summary()->operator_complexity, 1.7);
  EXPECT_LE(result.iterations(), 40);

  const auto A = csr<double>(exec, network);
  Amg<double> M = amg(A);
  const Numbers before = applied(M, fractions(A.rows(), 1));
  set_values(A, scaled(2, network.values));
  M.refresh();
  EXPECT_TRUE(match(scaled(2, applied(M, fractions(A.rows(), 1))), before, 1e-6));
}

DEVICE_TEST(HeaviestNeighbour, KeepsAggregatesSmallAmongEqualWeights) {
  const Result result = by_amg(exec, from_gallery("poisson7", 12), {.coarsening = AmgCoarsening::heaviest_neighbour});
  EXPECT_GT(result.amg_summary()->levels[1].rows, 12 * 12 * 12 / 6);
  EXPECT_LE(result.iterations(), 30);
}

DEVICE_TEST(Advection, IsUpwindedAndCanBeSmoothedByIlu) {
  const Matrix transport = from_gallery("transport", 12);
  const Result by_jacobi = by_amg(exec, transport, {}, "bicgstab");
  EXPECT_TRUE(by_jacobi.amg_summary()->is_upwinded);
  EXPECT_LE(by_jacobi.iterations(), 25);
  EXPECT_LT(by_amg(exec, transport, {.smoother = AmgSmoother::ilu0}, "bicgstab").iterations(), by_jacobi.iterations());
  expect_consistent_adjoint<double>(
      amg(csr<double>(exec, transport), {.smoother = AmgSmoother::ilu0, .precision = AmgPrecision::in_double}), 1e-10);
}

DEVICE_TEST(Advection, ByCentralDifferencesNeedsTheUpwinding) {
  const Matrix central = changed(from_gallery("poisson7", 12), [](auto i, auto j, Number a) {
    return std::abs(i - j) == 1 || std::abs(i - j) == 12 ? a + (j > i ? 4. : -4.) : a;
  });
  EXPECT_LE(by_amg(exec, central, {}, "gmres").iterations(), 60);
}

}  // namespace
}  // namespace krylith::test
