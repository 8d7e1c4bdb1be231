#pragma once

#include "core/ranks/row_distribution.hpp"
#include "krylith/rigid_body_modes.hpp"

namespace krylith::detail {

/// For this rank's nodes, with rotations about the centroid of all ranks' nodes.
template <Scalar T>
Dense<T> rigid_body_modes(const Dense<T>& coordinates, const RowDistribution& ranks);

}  // namespace krylith::detail
