#pragma once

#include "core/memory/strided.hpp"
#include "core/numbers/precise.hpp"
#include "solvers/driver/check.hpp"
#include "solvers/methods/method.hpp"
#include "solvers/operands/equilibration_steps.hpp"

// The only steps that see b and x. Corrections go to a candidate, which becomes x only once it has been checked.
// They run over A's longer side.

namespace krylith::detail {

/// candidate = x, and measures b.
template <class T>
struct Survey {
  using Sums = Input;
  Block<const T> b;
  Block<T> x;
  WeightsView weights;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    if (v.index < shape.rows) {
      const Wide<T> b_i = wide(b(v.index, v.column));
      sums.b.add(b_i, weights[v.index]);
      if (weights.is_empty(v.index)) sums.on_empty_rows.add(b_i, weights[v.index]);
    }
    if (v.index >= shape.cols) return;
    v[slot::candidate] = x(v.index, v.column);
    if (!is_finite(v[slot::candidate])) ++sums.non_finite;
    if (v[slot::candidate] != T{0}) ++sums.nonzeros;
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.input = sums; }
};

/// candidate = 0 where b = 0, which is where the verdict is to keep it unseen.
template <class T>
struct ClearGuess {
  using Sums = NoSums;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    if (check.verdict.keep) v[slot::candidate] = 0;
  }
};

/// A product among the work vectors: in two of them if it is precise, and in none if it is known to be zero.
template <class T>
struct PreciseProduct {
  int slot;
  std::int64_t rows;
  bool is_precise;
  bool is_zero = false;

  KRYLITH_PORTABLE Precise<T> operator()(Row<T> v) const {
    if (is_zero) return static_cast<Precise<T>>(T{0});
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

template <class T, class Inner>
struct MeasureResidual {
  using Sums = Measurement;
  TrueResidual<T> residual;
  WeightsView weights;
  Vectors<Inner> inner;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& sums) const {
    if (v.index < shape.rows) {
      const auto r = residual(v);
      sums.exact.add(r.exact, weights[v.index]);
      sums.in_double.add(r.in_double, weights[v.index]);
    }
    if (v.index >= shape.cols) return;
    sums.candidate.add(v[slot::candidate]);
    if (check.verdict.resume) sums.correction.add(inner.row(v.column, v.index)[slot::d]);
    if (!is_finite(v[slot::candidate])) ++sums.non_finite;
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.measurement = sums; }
};

template <class T>
struct MeasureGradient {
  using Sums = Gradient;
  PreciseProduct<T> product;
  WeightsView weights;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    if (v.index < shape.rows && !weights.is_empty(v.index)) sums.unweighted.add(wide(v[slot::r]) / weights[v.index]);
    if (v.index >= shape.cols) return;
    const Precise<T> y = product(v);
    sums.norm.add(rounded(y) + lost(y));
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.gradient = sums; }
};

/// The norm of the method's d, where that holds M r.
template <class T, class Inner>
struct MeasurePreconditioned {
  using Sums = SafeNorm;
  Vectors<Inner> inner;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    sums.add(inner.row(v.column, v.index)[slot::d]);
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.preconditioned = sums; }
};

// Rounding the candidate changes each entry by a random share of epsilon. These two, around a product, show what that
// does to the residual, for an operator of any kind.

template <class T>
struct Perturb {
  using Sums = NoSums;
  std::int64_t first_row;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& /*sums*/) const {
    const auto factor = static_cast<Real<T>>(random_factor(first_row + v.index) / 2);
    if (v.index < shape.cols) v[slot::r] = factor * v[slot::candidate];
  }
};

template <class T>
struct MeasureNoise {
  using Sums = BothNorms;
  WeightsView weights;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& /*check*/, Row<T> v, Sums& sums) const {
    if (v.index < shape.rows) sums.add(2 * wide(v[slot::d]), weights[v.index]);
  }
  KRYLITH_PORTABLE void finish(Check& check, const Sums& sums) const { check.noise = sums; }
};

template <class T, class Inner>
struct FollowVerdict {
  using Sums = NoSums;
  TrueResidual<T> residual;
  WeightsView weights;  ///< the identity, unless the method works on equilibrated rows
  Block<T> x;
  Vectors<Inner> inner;
  Shape shape;

  KRYLITH_PORTABLE void operator()(const Check& check, Row<T> v, Sums& /*sums*/) const {
    if (check.verdict.keep && v.index < shape.cols) x(v.index, v.column) = v[slot::candidate];
    if (!check.verdict.resume) return;
    const Row<Inner> of_method = inner.row(v.column, v.index);
    of_method[slot::r] = static_cast<Inner>(check.verdict.scale * (weights[v.index] * residual(v).exact));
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
