#pragma once

#include "core/precise.hpp"
#include "core/strided.hpp"
#include "solvers/check.hpp"
#include "solvers/method.hpp"

// The only steps that see b and x. Corrections go to a candidate, which becomes x only once it has been checked.

namespace krylith::detail {

/// candidate = x, and measures b.
template <class T>
struct Survey {
  using Sums = Measurement;
  Block<const T> b;
  Block<T> x;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    sums.exact.add(b(v.index, v.column));
    v[slot::candidate] = x(v.index, v.column);
    if (!is_finite(v[slot::candidate])) ++sums.non_finite;
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.measurement = sums; }
};

/// candidate = 0 where b = 0, which is where the verdict is to keep it unseen.
template <class T>
struct ClearGuess {
  using Sums = NoSums;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    if (check.verdict.keep) v[slot::candidate] = 0;
  }
};

/// A row of b - A candidate, once the product is in the borrowed vectors.
template <class T>
struct TrueResidual {
  static constexpr int product = slot::first_free;
  Block<const T> b;
  bool product_is_precise;

  struct Entry {
    Wide<T> in_double;
    Wide<T> exact;
  };

  KRYLITH_PORTABLE Entry operator()(Row<T> v) const {
    const Precise<T> y = product_is_precise ? reinterpret_cast<const Precise<T>*>(v.vector(product))[v.index]
                                            : static_cast<Precise<T>>(v[product]);
    const Wide<T> in_double = wide(b(v.index, v.column)) - rounded(y);
    return {in_double, in_double - lost(y)};
  }
};

template <class T>
struct MeasureResidual {
  using Sums = Measurement;
  TrueResidual<T> residual;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    const auto r = residual(v);
    sums.exact.add(r.exact);
    sums.in_double.add(r.in_double);
    if (!is_finite(v[slot::candidate])) ++sums.non_finite;
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.measurement = sums; }
};

template <class T>
struct FollowVerdict {
  using Sums = NoSums;
  TrueResidual<T> residual;
  Block<T> x;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    if (check.verdict.keep) x(v.index, v.column) = v[slot::candidate];
    if (!check.verdict.resume) return;
    v[slot::r] = static_cast<T>(check.verdict.scale * residual(v).exact);
    v[slot::d] = 0;
  }
};

template <class T>
struct AddCorrection {
  using Sums = NoSums;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    v[slot::candidate] = static_cast<T>(wide(v[slot::candidate]) + (1 / check.verdict.scale) * wide(v[slot::d]));
  }
};

}  // namespace krylith::detail
