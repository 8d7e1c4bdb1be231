#pragma once

#include "preconditioners/amg/grid.hpp"

// The last level's dense inverse, by Gauss-Jordan elimination in the order of the rows. A pivot that is only rounding
// belongs to a null vector. It is replaced, which pins that unknown with a spring: the result is definite, and solves
// any consistent system.

namespace krylith::detail::multigrid {

struct DenseInverse {
  Array<double> rows;  ///< each followed by its mass
  double condition;    ///< a lower bound on the finest level's, from the pivots
};

DenseInverse invert(const Grid& grid);

/// Over rows.
struct SpreadRow {
  Rows<double> A;
  const RowFacts* facts;
  double* dense;  ///< zeros

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    double* const row = dense + i * (A.rows + 1);
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) row[A.columns[k]] = A.values[k];
    row[A.rows] = facts[i].mass;
  }
};

/// Over teams of rows: step k.
struct Eliminate {
  std::int64_t n;
  std::int64_t k;
  const RowFacts* facts;
  double rounding;
  double sign;
  const double* from;
  double* to;
  double* conditions;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    const double* const pivot_row = from + k * (n + 1);
    const double mass = pivot_row[n];
    const bool is_rounding = std::abs(pivot_row[k]) <= rounding * mass;
    const double spring = sign * (is_null(facts[k], rounding) ? mass : facts[k].l1);
    const double pivot = is_rounding ? spring : pivot_row[k];
    const double inverse = pivot == 0 ? 0 : 1 / pivot;

    const double* const row = from + i * (n + 1);
    double* const next = to + i * (n + 1);
    const double own = i == k ? 0 : 1;
    const double factor = i == k ? -inverse : row[k] * inverse;
    for (std::int64_t j = team.lane; j < n; j += team.size) next[j] = own * row[j] - factor * pivot_row[j];
    if (team.lane != k % team.size) return;
    next[k] = -factor;
    next[n] = row[n] + (i > k ? std::min(std::abs(factor), 1.0) * mass : 0);
    if (i == k) conditions[k] = mass * std::abs(inverse);
  }
};

/// Over teams of rows: x = factor inverse b.
template <class V>
struct ApplyInverse {
  std::int64_t n;
  const double* inverse;
  double factor;
  const V* b;
  V* x;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    double sum = 0;
    for (std::int64_t j = team.lane; j < n; j += team.size) sum += inverse[i * (n + 1) + j] * b[j];
    sum = team.sum(sum);
    if (team.lane == 0) x[i] = static_cast<V>(factor * sum);
  }
};

}  // namespace krylith::detail::multigrid
