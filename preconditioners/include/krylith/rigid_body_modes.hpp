#pragma once

#include "krylith/dense.hpp"

namespace krylith {

/// The motions that don't strain a body, from a row of coordinates for each of its nodes, and on their executor.
/// Nodes x 2 gives (2 nodes) x 3, and nodes x 3 gives (3 nodes) x 6, with each node's unknowns together. The columns
/// are the translations along each axis, then the rotations about the centroid. They aren't normalised.
template <Scalar T>
Dense<T> rigid_body_modes(const Dense<T>& coordinates);

}  // namespace krylith
