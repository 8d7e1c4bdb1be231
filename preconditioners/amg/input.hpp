#pragma once

#include <optional>

#include "algebra/canonical_rows.hpp"
#include "krylith/amg.hpp"
#include "preconditioners/amg/matrix.hpp"

// The caller's matrix and vectors as the real numbers in double that a hierarchy is built from.

namespace krylith::detail {

/// Throws unless they are possible for a matrix with so many rows.
void check_amg_options(const AmgOptions& options, const Executor& exec, std::int64_t rows);

namespace multigrid {

/// The options' near-null vectors in double, row by row.
std::optional<Array<double>> near_null_vectors(const AmgOptions& options, const Executor& exec, std::int64_t rows);

/// A's present values, real and in double. For a complex symmetric A it is Re A + Im A or Re A - Im A, whichever adds
/// up on the diagonal: if both parts are definite, that is within a factor of 2 of A. For a Hermitian A it is Re A.
template <class T>
Matrix<double> real_matrix(const CanonicalRows<T>& A);

/// Over rows: counts the diagonal entries whose two parts have one sign, less those whose parts have opposite signs.
template <class T>
struct CompareParts {
  using Sums = Total;
  SortedRows A;
  SortedValues<T> values;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const T a = values[A.find(i, i)];
    if (std::abs(imag(a)) > 100 * epsilon<T> * std::abs(real(a))) sums.value += (real(a) < 0) == (imag(a) < 0) ? 1 : -1;
  }
};

/// Over entries.
template <class T>
struct TakeRealValues {
  SortedValues<T> values;
  double of_imaginary;
  double* real_values;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    const T a = values[static_cast<std::int32_t>(k)];
    real_values[k] = real(a) + of_imaginary * imag(a);
  }
};

/// Over the rows of one vector, which it brings near 1 so that its squares stay in range. It flags the entries that
/// aren't real and finite.
template <class T>
struct TakeRealVector {
  using Sums = Flagged;
  Column<const T> vector;
  double scale;
  Column<double> real_vector;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (!is_finite(vector[i]) || imag(vector[i]) != 0) sums.add(i);
    real_vector[i] = scale * real(vector[i]);
  }
};

}  // namespace multigrid
}  // namespace krylith::detail
