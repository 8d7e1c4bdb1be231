#pragma once

#include "direct/factorisation.hpp"

namespace krylith::detail::factor {

/// krylith::ilut, which gives up at the limits. The factorisations without fill need none.
template <Scalar T>
Operator<T> limited_ilut(const Operator<T>& A, const FactorOptions& options, const Limits& limits);

template <Scalar T>
Operator<T> ic0_on_host(const Operator<T>& A, const FactorOptions& options);

template <Scalar T>
Operator<T> ilu0_on_host(const Operator<T>& A, const FactorOptions& options);

std::string warning_of_replaced(std::string_view name, std::int64_t pivots, std::int64_t first_row);

}  // namespace krylith::detail::factor
