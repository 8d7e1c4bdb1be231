#pragma once

#include <algorithm>
#include <utility>

#include "algebra/canonical_rows.hpp"
#include "core/loops/teams.hpp"
#include "formats/conversion/moves.hpp"

// The caller's matrix as the real numbers in double that its structure is read from, and that multigrid is built on.

namespace krylith::detail::structure {

template <class V>
using Rows = CsrView<V, std::int32_t>;

/// A matrix during a set-up. Making a Csr of each would wait for the GPU, to choose a kernel that is never used.
template <class V>
struct Matrix {
  CsrPattern32 pattern;  ///< has no sources
  Array<V> values;
  bool has_hubs = false;
  Ghosts ghosts = {};           ///< over ranks it holds this one's rows, and these are its last columns
  bool has_ghost_rows = false;  ///< see with_ghost_rows

  const Executor& executor() const { return pattern.executor(); }
  std::int64_t rows() const { return pattern.rows; }
  std::int64_t cols() const { return pattern.cols; }
  std::int64_t nnz() const { return pattern.nnz(); }
  double mean_length() const {
    return static_cast<double>(nnz()) / static_cast<double>(std::max<std::int64_t>(rows(), 1));
  }

  /// The rows that a loop may look into.
  std::int64_t known_rows() const { return has_ghost_rows ? cols() : rows(); }

  /// Of a square matrix, over all ranks.
  std::int64_t all_rows() const { return ghosts.distribution(rows()).all_rows; }

  /// This rank's part of a sample of a square matrix's rows.
  std::int64_t share_of(std::int64_t samples) const {
    return ghosts.is_split() && rows() > 0 ? ceil_div(samples * rows(), ghosts.owners().total())
                                           : (rows() > 0 ? samples : 0);
  }

  /// For a team that walks a row.
  int lanes() const { return has_hubs ? max_lanes : team_size(mean_length(), 3); }

  Rows<V> view() const { return pattern.view(values.data()); }
  Csr<V> csr() const { return csr_around(pattern, values); }
};

/// The matrix whose values are those at the pattern's sources.
template <class V>
Matrix<V> taken_from(const Array<V>& values, CsrPattern32 pattern, const Ghosts& ghosts = {}) {
  const std::optional<Indices> sources = std::exchange(pattern.sources, std::nullopt);
  return {pattern, sources ? gathered(values, *sources) : values, false, ghosts};
}

/// A's present values, which it shares if they lie in order.
template <class T>
Matrix<Public<T>> present_matrix(const CanonicalRows<T>& A) {
  return {A.pattern(), A.values_in_order().slice(0, A.pattern().nnz()), false, A.ghosts()};
}

/// Zero if there is no such entry. The rows must be sorted.
template <class V>
KRYLITH_PORTABLE V entry(const Rows<V>& A, std::int64_t i, std::int64_t j) {
  const std::int32_t k = SortedRows{A.rows, A.offsets, A.columns}.find(i, j);
  return k < 0 ? V{0} : A.values[k];
}

/// A sample passes over a longer row, which would hold all the others up.
inline constexpr std::int32_t longest_sampled = 1024;

/// A's present values, real and in double. For a complex symmetric A it is Re A + Im A or Re A - Im A, whichever adds
/// up on the diagonal: if both parts are definite, that is within a factor of 2 of A. If the diagonal is real, as a
/// Hermitian matrix's is, it is Re A + `of_imaginary` Im A.
template <class T>
Matrix<double> real_matrix(const CanonicalRows<T>& A, double of_imaginary = 0);

/// The same for a real A. Of a complex entry it is the magnitude with the real part's sign, so no entry vanishes.
template <class T>
Matrix<double> signed_magnitudes(const CanonicalRows<T>& A);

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

/// Over entries.
template <class T>
struct TakeSignedMagnitudes {
  SortedValues<T> values;
  double* magnitudes;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    const Wide<T> a = wide(values[static_cast<std::int32_t>(k)]);
    magnitudes[k] = real(a) < 0 ? -magnitude(a) : magnitude(a);
  }
};

}  // namespace krylith::detail::structure
