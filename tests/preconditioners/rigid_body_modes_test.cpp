#include "krylith/rigid_body_modes.hpp"

#include "krylith/gallery.hpp"
#include "support/errors.hpp"
#include "support/layouts.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

SCALAR_TEST(RigidBodyModes, TranslateAndThenRotateAboutTheCentroid) {
  // The nodes are (10, 20, 30) minus and plus (1, 2, 3).
  const Numbers in_space{1, 0, 0,  1, 0,  0, 0,  1, 0, 0, 1, 0,  0, 0,  1, 0,  0, 1,
                         0, 3, -2, 0, -3, 2, -3, 0, 1, 3, 0, -1, 2, -1, 0, -2, 1, 0};
  for (const auto& [name, strides] : layouts(2, 3)) {
    Embedded<T> coordinates(exec, {9, 11, 18, 22, 27, 33}, 3, strides);
    const Dense<T> modes = rigid_body_modes(coordinates.view());
    EXPECT_TRUE(modes.executor() == exec && modes.cols() == 6 && holds(modes, in_space)) << name;
    EXPECT_TRUE(coordinates.holds({9, 11, 18, 22, 27, 33}));
  }
  const Dense<T> in_plane = rigid_body_modes(dense<T>(exec, {9, 11, 18, 22}, 2));
  EXPECT_EQ(in_plane.cols(), 3);
  EXPECT_TRUE(holds(in_plane, {1, 0, 1, 0, 0, 1, 0, 1, 2, -1, -2, 1}));
}

EXECUTOR_TEST(RigidBodyModes, StrainTheGallerysCubeOnlyAtItsClamp) {
  const auto A = gallery<double>("elasticity", 3, exec);
  const auto modes = rigid_body_modes(gallery_coordinates<double>("elasticity", 3, exec));
  constexpr int beside_clamp = 3 * 4 * 4;
  auto forces = Dense<double>::zeros(exec, A.rows());
  for (int mode = 0; mode < 6; ++mode) {
    A.apply(modes.column(mode), forces);
    EXPECT_GT(kl::norm(forces), 0.01) << mode;
    EXPECT_LT(kl::norm(Dense<double>::view(exec, forces.data() + beside_clamp, A.rows() - beside_clamp)), 1e-14)
        << mode;
  }
}

EXECUTOR_TEST(RigidBodyModes, NeedFiniteCoordinatesInAPlaneOrInSpace) {
  EXPECT_ERROR(rigid_body_modes(Dense<double>::zeros(exec, 6)), InvalidArgument, "6 x 1");
  EXPECT_ERROR(rigid_body_modes(Dense<double>::zeros(exec, 3, 4)), InvalidArgument, "2 or 3 columns");
  for (const double bad : {infinity, not_a_number}) {
    EXPECT_ERROR(rigid_body_modes(dense<double>(exec, {1, 2, bad, 4}, 2)), InvalidArgument, "NaN in column 1");
  }
  EXPECT_EQ(rigid_body_modes(Dense<double>::zeros(exec, 0, 3)).cols(), 6);
}

}  // namespace
}  // namespace krylith::test
