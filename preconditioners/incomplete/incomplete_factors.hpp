#pragma once

#include "direct/factorisation.hpp"

namespace krylith::detail::factor {

/// krylith::ilut, which gives up at the limits. The factorisations without fill need none.
template <Scalar T>
Operator<T> limited_ilut(const Operator<T>& A, const FactorOptions& options, const Limits& limits);

}  // namespace krylith::detail::factor
