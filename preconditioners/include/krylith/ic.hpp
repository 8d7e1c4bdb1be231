#pragma once

#include "krylith/factor_options.hpp"
#include "krylith/operator.hpp"

namespace krylith {

/// Incomplete Cholesky without fill, of A's Hermitian part. The diagonal is enlarged as far as it takes to succeed, so
/// the result is always definite. It is computed on the host, and applied on A's executor.
template <Scalar T>
Operator<T> ic0(const Operator<T>& A, const FactorOptions& options = {});

}  // namespace krylith
