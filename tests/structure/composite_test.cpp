#include "structure/systems.hpp"

namespace krylith::test {
namespace {

Result by_cpr(const Executor& exec, const Matrix& matrix, const CprOptions& options = {}) {
  return solved(exec, matrix, {.preconditioner = "cpr", .cpr = options});
}

DEVICE_TEST(Cpr, SolvesAReservoirInAnyNumberingAndUnits) {
  const Matrix reservoir = from_gallery("reservoir", 10);
  const Result plain = by_cpr(exec, reservoir);
  EXPECT_EQ(plain.solver(), "fgmres");
  EXPECT_LE(plain.iterations(), 20);
  EXPECT_LE(by_cpr(exec, stacked(in_units(reservoir, {1e-3, -50}), 2)).iterations(), plain.iterations() + 3);
  EXPECT_EQ(by_cpr(exec, reservoir, {.block_size = 2, .pressure = 0}).iterations(), plain.iterations());
  expect_consistent_adjoint(cpr(csr<double>(exec, reservoir)), 1e-5);

  // With no tolerance named, since the residual alone would leave a warning about x's error.
  const System<double> system(exec, reservoir);
  const Result verified = solve(system.A, system.b, system.zeros(), {.preconditioner = "cpr"});
  EXPECT_TRUE(converged(verified));
  EXPECT_TRUE(verified.warnings().empty());
}

DEVICE_TEST(Cpr, NamesWhatDoesNotFit) {
  const auto A = csr<double>(exec, from_gallery("diffusion5", 9));
  EXPECT_ERROR(cpr(A, {.block_size = 2}), InvalidArgument, "doesn't divide A's 81 rows");
  EXPECT_ERROR(cpr(A, {.pressure = 1}), InvalidArgument, "a cell has only 1 unknown");
  EXPECT_ERROR(cpr(csr<double>(exec, from_rows({{1, 0}, {NAN, 1}}))), InvalidArgument,
               "cpr needs a finite matrix, but row 1");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "only one unknown a cell",
                      by_cpr(exec, from_gallery("diffusion5", 9)).warnings().at(0));
}

Result by_ams(const Executor& exec, const Matrix& matrix, const AmsOptions& mesh = {}) {
  return solved(exec, matrix, {.solver = "cg", .preconditioner = "ams", .ams = mesh});
}

DEVICE_TEST(Ams, RecoversTheMeshWhateverTheOrderAndSignsOfTheEdges) {
  const Matrix eddy = from_gallery("eddy", 7);
  const Matrix flipped = changed(eddy, [](auto i, auto j, Number a) { return (i % 3 == 0) == (j % 3 == 0) ? a : -a; });
  const std::int64_t by_fsai = solved(exec, eddy, {.solver = "cg", .preconditioner = "fsai"}).iterations();
  for (const Matrix& matrix : {eddy, shuffled(flipped)}) {
    const Result result = by_ams(exec, matrix);
    EXPECT_TRUE(result.warnings().empty());
    EXPECT_LE(3 * result.iterations(), by_fsai);
  }
  expect_hermitian_and_definite(ams(csr<double>(exec, eddy)), 1e-4);
}

/// curl curl + 0.001 on the edges of a square grid, with free walls.
struct SquareOfEdges {
  explicit SquareOfEdges(const Executor& exec) {
    constexpr int side = 24;
    std::vector<Triplet<double>> of_gradient;
    std::vector<Triplet<double>> of_curl;
    std::vector<double> places(std::size_t{2} * side * side);
    int edges = 0;
    for (int v = 0; v < side * side; ++v) {
      const std::array at{v % side, v / side};
      for (int axis = 0; axis < 2; ++axis) {
        places[axis * side * side + v] = at[axis];
        if (at[axis] == side - 1) continue;
        of_gradient.insert(of_gradient.end(), {{edges, v, -1}, {edges, v + (axis == 0 ? 1 : side), 1}});
        const double sign = axis == 0 ? 1 : -1;
        if (at[1 - axis] < side - 1) of_curl.push_back({v, edges, sign});
        if (at[1 - axis] > 0) of_curl.push_back({v - (axis == 0 ? side : 1), edges, -sign});
        ++edges;
      }
    }
    const auto curl = Csr<double>::from_triplets(exec, std::ssize(places) / 2, edges, of_curl);
    matrix = shifted_by(arrays_of(multiply(transposed(curl), curl)), 1e-3);
    mesh = {Csr<double>::from_triplets(exec, edges, std::ssize(places) / 2, of_gradient),
            Dense<double>::from_vector(exec, places, 2)};
  }

  Matrix matrix;
  AmsOptions mesh;
};

DEVICE_TEST(Ams, TakesTheCallersMesh) {
  const SquareOfEdges square(exec);
  EXPECT_LE(by_ams(exec, square.matrix, square.mesh).iterations(), 25);
  EXPECT_LE(by_ams(exec, square.matrix, {.gradient = square.mesh.gradient}).iterations(), 80);

  const auto A = csr<double>(exec, square.matrix);
  EXPECT_ERROR(ams(A, {.coordinates = square.mesh.coordinates}), InvalidArgument, "need ams.gradient");
  EXPECT_ERROR(ams(A, {transpose(square.mesh.gradient.value())}), InvalidArgument, "a row for each of A's 1104 edges");
  EXPECT_ERROR(ams(A, {square.mesh.gradient, Dense<double>::zeros(exec, 5, 2)}), InvalidArgument, "576 vertices");
  const Csr<double> G = to_csr(scaled(1.0, square.mesh.gradient.value()));
  set_values(G, Numbers(G.nnz(), 1));
  EXPECT_ERROR(ams(A, {G}), InvalidArgument, "row 0 of ams.gradient");
  set_values(G, Numbers(G.nnz(), 0));
  EXPECT_ERROR(ams(A, {G}), InvalidArgument, "all zeros");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no edge elements",
                      by_ams(exec, from_gallery("diffusion7", 8)).warnings().at(0));
}

DEVICE_TEST(Ams, ServesAComplexSymmetricMatrixUnderCocg) {
  const SquareOfEdges square(exec);
  const Matrix harmonic =
      changed(square.matrix, [](auto i, auto j, Number a) { return i == j ? a + Number(0, 0.01) : a; });
  const SolveOptions options{.solver = "cocg", .preconditioner = "ams", .ams = square.mesh};
  EXPECT_LE(solved<std::complex<double>>(exec, harmonic, options).iterations(), 35);
}

}  // namespace
}  // namespace krylith::test
