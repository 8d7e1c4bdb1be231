#pragma once

#include <optional>

#include "algebra/canonical_rows.hpp"
#include "krylith/amg.hpp"
#include "preconditioners/amg/matrix.hpp"

namespace krylith::detail {

/// Throws unless they are possible for a matrix with so many rows.
void check_amg_options(const AmgOptions& options, const Executor& exec, std::int64_t rows);

}  // namespace krylith::detail

namespace krylith::detail::multigrid {

/// In double, row by row.
std::optional<Array<double>> near_null_vectors(const AmgOptions& options, const Executor& exec, std::int64_t rows);

/// A's present values, real and in double. For a complex symmetric A it is Re A + Im A or Re A - Im A, whichever adds
/// up on the diagonal: if both parts are definite, that is within a factor of 2 of A. For a Hermitian A it is Re A.
template <class T>
Matrix<double> real_matrix(const CanonicalRows<T>& A);

}  // namespace krylith::detail::multigrid
