#pragma once

#include "algebra/canonical_rows.hpp"
#include "core/memory/strided.hpp"
#include "core/numbers/exact_sum.hpp"
#include "core/numbers/safe_norm.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"
#include "solvers/driver/check.hpp"
#include "solvers/operands/row_weights.hpp"

// Loop bodies over the canonical rows of the caller's matrix.

namespace krylith::detail {

/// Over entries: the Frobenius norm.
template <class T>
struct MeasureValues {
  using Sums = SafeNorm;
  SortedValues<T> values;

  KRYLITH_PORTABLE void operator()(std::int64_t k, Sums& sums) const { sums.add(values[static_cast<std::int32_t>(k)]); }
};

template <class T>
long double frobenius_norm(const CanonicalRows<T>& A) {
  return reduce(A.executor(), A.pattern().nnz(), MeasureValues<T>{A.values()}).value();
}

/// Over rows: the inner product with ones.
template <class T>
struct SumEntries {
  using Sums = Dots<T>;
  Column<const T> x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const { sums.add(T{1}, x[i]); }
};

/// Rows that no method gets past.
struct Faults {
  Flagged empty;
  Flagged non_finite;

  constexpr void operator+=(const Faults& other) {
    empty += other.empty;
    non_finite += other.non_finite;
  }
};

/// Over rows.
template <class T>
struct FindFaults {
  using Sums = Faults;
  static constexpr bool walks_rows = true;
  SortedRows A;
  SortedValues<T> values;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    bool empty = true;
    bool finite = true;
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      empty = empty && values[k] == T{0};
      finite = finite && is_finite(values[k]);
    }
    if (empty) sums.empty.add(i);
    if (!finite) sums.non_finite.add(i);
  }
};

/// Over rows: the norms of |A| |x|, which rounding x moves the residual by a share of.
template <class T>
struct MeasureTerms {
  using Sums = BothNorms;
  static constexpr bool walks_rows = true;
  SortedRows A;
  SortedValues<T> values;
  Column<const T> x;
  WeightsView weights;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    double sum = 0;
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k)
      sum += magnitude(values[k]) * magnitude(x[A.columns[k]]);
    sums.add(sum, weights[i]);
  }
};

/// Over rows: the norms of b - A x, however much of it cancels.
template <class T>
struct MeasureExactResidual {
  using Sums = BothNorms;
  static constexpr bool walks_rows = true;
  SortedRows A;
  SortedValues<T> values;
  Column<const T> b;
  Column<const T> x;
  WeightsView weights;

  struct Entry {
    ExactSum re;
    ExactSum im;

    KRYLITH_PORTABLE void add_product(double u, double v) { re.add_product(u, v); }
    KRYLITH_PORTABLE void add_product(Complex<double> u, Complex<double> v) {
      re.add_product(u.re, v.re);
      re.add_product(-u.im, v.im);
      im.add_product(u.re, v.im);
      im.add_product(u.im, v.re);
    }
  };

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    Entry r;
    r.add_product(wide(b[i]), Wide<T>{-1});
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k)
      r.add_product(wide(values[k]), wide(x[A.columns[k]]));
    sums.add(r.re.magnitude(), weights[i]);
    sums.add(r.im.magnitude(), weights[i]);
  }
};

/// Over rows.
template <class T>
struct MeasureLengths {
  using Sums = DiagonalSpread;
  static constexpr bool walks_rows = true;
  const std::int32_t* offsets;
  SortedValues<T> values;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    double length = 0;
    for (std::int32_t k = offsets[i]; k < offsets[i + 1]; ++k) length += magnitude(values[k]);
    sums.add(length);
  }
};

/// Over the entries of A^H.
template <class T>
struct TakeAdjointValues {
  SortedValues<T> from;
  const std::int32_t* sources;  ///< null if the entries keep their order
  T* to;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    to[k] = conj(from[sources == nullptr ? static_cast<std::int32_t>(k) : sources[k]]);
  }
};

/// Over rows: (`usual` / the row's length)^2, or 1 where that is out of range.
template <class T>
struct InvertSquaredLengths {
  const std::int32_t* offsets;
  const T* values;
  double usual;
  T* factors;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    double square = 0;
    for (std::int32_t k = offsets[i]; k < offsets[i + 1]; ++k) square += squared(wide(values[k]) / usual);
    const auto factor = static_cast<Real<T>>(1 / square);
    factors[i] = is_finite(factor) && factor > 0 ? factor : 1;
  }
};

}  // namespace krylith::detail
