#pragma once

#include "krylith/operator.hpp"

namespace krylith {

/// The identity of A's order: no preconditioner. Its name is "none".
template <Scalar T>
Operator<T> identity(const Operator<T>& A);

}  // namespace krylith
