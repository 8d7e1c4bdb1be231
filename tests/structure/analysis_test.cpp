#include "structure/systems.hpp"

namespace krylith::test {
namespace {

using Findings = std::vector<std::string>;

Findings findings(const Executor& exec, const Matrix& matrix) {
  return structure_of(csr<double>(exec, matrix)).describe();
}

DEVICE_TEST(Structure, IsNotSeenInPlainDiffusion) {
  for (const char* name : {"diffusion5", "diffusion7", "diffusion27"})
    EXPECT_EQ(findings(exec, from_gallery(name, 12)), Findings{}) << name;
  EXPECT_EQ(findings(exec, Matrix{}), Findings{});
  EXPECT_ERROR(structure_of(csr<double>(exec, with_row_lengths({1, 2}, 3))), InvalidArgument, "needs a square matrix");
}

DEVICE_TEST(Structure, ShowsNodesInEitherNumberingAndAnyUnits) {
  const Matrix solid = from_gallery("solid_p2", 3);
  EXPECT_EQ(findings(exec, solid), (Findings{"3 unknowns a node, numbered node by node", "higher-order elements"}));
  EXPECT_EQ(findings(exec, stacked(in_units(solid, {1e3, 1, 7}), 3)),
            (Findings{"3 unknowns a node, numbered kind by kind", "higher-order elements",
                      "symmetric but for a scaling of the rows"}));

  const Matrix reservoir = from_gallery("reservoir", 8);
  for (const Matrix& matrix : {reservoir, stacked(in_units(reservoir, {1e4, 1}), 2)}) {
    const MatrixStructure found = structure_of(csr<double>(exec, matrix));
    EXPECT_EQ(found.unknowns_a_node, 2);
    EXPECT_EQ(found.pressure, 0);
  }
}

DEVICE_TEST(Structure, ShowsStackedKindsThatMeetOnlyThePressure) {
  constexpr int kinds = 5;
  const Matrix grid = from_gallery("poisson7", 16);
  Matrix matrix{.cols = kinds * grid.rows()};
  for (std::int64_t row = 0; row < matrix.cols; ++row) {
    const std::int64_t i = row % grid.rows();
    for (std::int64_t kind = 0; kind < kinds; ++kind) {
      if (kind > 0 && row != i && kind != row / grid.rows()) continue;
      for (std::int64_t k = grid.row_offsets[i]; k < grid.row_offsets[i + 1]; ++k)
        matrix.add(kind * grid.rows() + grid.columns[k], kind == 0 ? grid.values[k] : std::abs(grid.values[k]));
    }
    matrix.end_row();
  }
  const MatrixStructure found = structure_of(csr<double>(exec, matrix));
  EXPECT_EQ(found.unknowns_a_node, kinds);
  EXPECT_EQ(found.pressure, 0);
}

DEVICE_TEST(Structure, ShowsConstraintsAndFixedUnknowns) {
  const MatrixStructure flow = structure_of(csr<double>(exec, shuffled(from_gallery("stokes", 4))));
  EXPECT_EQ(flow.constraints, 125);
  EXPECT_TRUE(flow.is_flow);
  EXPECT_EQ(findings(exec, from_gallery("power_grid", 20)), Findings{"2 fixed unknowns"});

  const MatrixStructure walls = structure_of(csr<double>(exec, with_identity_rows(from_gallery("diffusion7", 10), 10)));
  EXPECT_EQ(walls.fixed_unknowns, 100);
  EXPECT_TRUE(walls.is_symmetric_once_reduced);
}

DEVICE_TEST(Structure, ShowsEdgesHubsAdvectionAndBlocks) {
  EXPECT_EQ(findings(exec, shuffled(from_gallery("eddy", 6))), Findings{"edge elements"});
  EXPECT_EQ(findings(exec, from_gallery("network", 12'000)), Findings{"a graph with hubs"});
  EXPECT_EQ(findings(exec, from_gallery("transport", 8)), Findings{"strong advection"});
  const Matrix grid = from_gallery("diffusion5", 30);
  EXPECT_EQ(findings(exec, shuffled(side_by_side(side_by_side(grid, grid), grid))), Findings{"3 independent blocks"});
}

DEVICE_TEST(Structure, DoesNotTakeConstantAdvectionForAScaling) {
  const Matrix drift =
      changed(from_gallery("poisson7", 16), [](auto i, auto j, Number a) { return j == i - 1 ? 2. * a : a; });
  EXPECT_FALSE(structure_of(csr<double>(exec, drift)).is_symmetric_once_reduced);
}

}  // namespace
}  // namespace krylith::test
