#pragma once

#include "krylith/structure.hpp"

namespace krylith::detail::structure {

/// `structure_of` without the independent blocks, which take several times as long as the rest.
template <Scalar T>
MatrixStructure analyse(const Operator<T>& A);

}  // namespace krylith::detail::structure
