#pragma once

#include "core/precise.hpp"
#include "core/strided.hpp"
#include "solvers/check.hpp"
#include "solvers/method.hpp"

// The only steps that see b and x. Corrections go to a candidate, which becomes x only once it has been checked.
// They run over A's longer side.

namespace krylith::detail {

/// candidate = x, and measures b.
template <class T>
struct Survey {
  using Sums = Measurement;
  Block<const T> b;
  Block<T> x;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    if (v.index < shape.rows) sums.exact.add(b(v.index, v.column));
    if (v.index >= shape.cols) return;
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

/// A product among the work vectors: in two of them if it is precise.
template <class T>
struct PreciseProduct {
  int slot;
  std::int64_t rows;
  bool is_precise;

  KRYLITH_PORTABLE Precise<T> operator()(Row<T> v) const {
    return is_precise ? reinterpret_cast<const Precise<T>*>(v.vector(slot))[v.index] : static_cast<Precise<T>>(v[slot]);
  }
};

/// A row of b - A candidate.
template <class T>
struct TrueResidual {
  Block<const T> b;
  PreciseProduct<T> product;

  struct Entry {
    Wide<T> in_double;
    Wide<T> exact;
  };

  KRYLITH_PORTABLE Entry operator()(Row<T> v) const {
    if (v.index >= product.rows) return {0, 0};
    const Precise<T> y = product(v);
    const Wide<T> in_double = wide(b(v.index, v.column)) - rounded(y);
    return {in_double, in_double - lost(y)};
  }
};

template <class T>
struct MeasureResidual {
  using Sums = Measurement;
  TrueResidual<T> residual;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    const auto r = residual(v);
    sums.exact.add(r.exact);
    sums.in_double.add(r.in_double);
    if (v.index < shape.cols && !is_finite(v[slot::candidate])) ++sums.non_finite;
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.measurement = sums; }
};

template <class T>
struct MeasureGradient {
  using Sums = SafeNorm;
  PreciseProduct<T> product;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    if (v.index >= product.rows) return;
    const Precise<T> y = product(v);
    sums.add(rounded(y) + lost(y));
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.gradient = sums; }
};

template <class T, class Inner>
struct FollowVerdict {
  using Sums = NoSums;
  TrueResidual<T> residual;
  Block<T> x;
  Vectors<Inner> inner;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    if (check.verdict.keep && v.index < shape.cols) x(v.index, v.column) = v[slot::candidate];
    if (!check.verdict.resume) return;
    const Row<Inner> of_method = inner.row(v.column, v.index);
    of_method[slot::r] = static_cast<Inner>(check.verdict.scale * residual(v).exact);
    of_method[slot::d] = 0;
  }
};

template <class T, class Inner>
struct AddCorrection {
  using Sums = NoSums;
  Vectors<Inner> inner;
  Shape shape;
  double inner_scale;

  KRYLITH_PORTABLE T corrected(const Check& check, Row<T> v) const {
    const Wide<T> d = inner_scale * wide(inner.row(v.column, v.index)[slot::d]);
    return static_cast<T>(wide(v[slot::candidate]) + (1 / check.verdict.scale) * d);
  }

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    if (v.index < shape.cols) v[slot::candidate] = corrected(check, v);
  }
};

/// What the candidate would become if the pass ended now.
template <class T, class Inner>
struct FormIterate {
  using Sums = NoSums;
  AddCorrection<T, Inner> correction;
  Block<T> iterate;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    if (v.index < correction.shape.cols) iterate(v.index, v.column) = correction.corrected(check, v);
  }
};

}  // namespace krylith::detail
