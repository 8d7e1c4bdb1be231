#pragma once

#include "krylith/operator.hpp"

namespace krylith {

/// The factorised sparse approximate inverse G^H G of a Hermitian definite A. G has the pattern of A's lower triangle,
/// cut to the 32 largest entries of each row. It is set up on A's executor, and applied as two products.
template <Scalar T>
Operator<T> fsai(const Operator<T>& A);

}  // namespace krylith
