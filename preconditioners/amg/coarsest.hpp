#pragma once

#include "krylith/amg.hpp"
#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// Solves the last level, with the operator that the options make, or by default with a dense inverse. Over
/// ranks, one must have all its rows.
class CoarsestSolver {
 public:
  CoarsestSolver(const LevelMatrix& level, const AmgOptions& options);

  /// Their `hidden_condition` is a lower bound on the finest level's condition number, without its null space.
  const OperatorTraits& traits() const { return traits_; }
  std::int64_t bytes() const { return storage_.size() * std::int64_t{sizeof(double)}; }

  bool takes_columns() const { return !given_; }

  /// Enqueues x = factor M b, or the same with M^T, for so many interleaved columns.
  template <class V>
  void solve(const V* b, V* x, int columns, double factor, bool transposed, const Control* control);

 private:
  void invert(const LevelMatrix& level);
  void adopt(const Operator<double>& M, const LevelMatrix& level);

  std::int64_t rows_;
  std::optional<Operator<double>> given_;
  Array<double> storage_;  ///< two vectors for the given operator, or the inverse row by row
  OperatorTraits traits_{.suits_cg = true};
};

// The inverse comes from Gauss-Jordan elimination without exchanges. A pivot that is zero to rounding belongs to a null
// vector, and is replaced by the size of its row. The result is definite, and solves any consistent system.

/// Over rows.
struct CopyToDense {
  Rows<double> A;
  double* dense;  ///< zeros

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) dense[i * A.rows + A.columns[k]] = A.values[k];
  }
};

struct Pivot {
  double inverse;
  double condition;
  bool is_null;
};

/// Over teams of bands of rows: step k of the elimination.
struct Eliminate {
  /// Values that were rounded for a file can cause an eigenvalue of the wrong sign, up to this size.
  static constexpr double rounding_in_files = 1e-7;

  std::int64_t n;
  std::int64_t band;
  std::int64_t k;
  const RowNorms* norms;
  double rounding;
  double sign;
  const double* from;
  double* to;
  Pivot* pivots;

  /// The pivot is the energy of a vector that is 1 at k, and whose earlier entries stand above it in its column.
  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE Pivot choose_pivot(const Team& team) const {
    double mass = 0;
    for (std::int64_t j = team.lane; j < k; j += team.size) mass += norms[j].mass * squared(from[j * n + k]);
    mass = team.sum(mass) + norms[k].mass;
    if (mass == 0) return {0, 0, false};
    const double energy = sign * from[k * n + k];
    if (energy > rounding * mass || energy < -std::max(rounding, +rounding_in_files) * mass) {
      return {sign / energy, mass / std::abs(energy), false};
    }
    return {sign / (is_null(norms[k], rounding) ? mass : norms[k].l1), 0, true};
  }

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t item) const {
    const Pivot pivot = choose_pivot(team);
    if (item == 0 && team.lane == 0) pivots[k] = pivot;
    for (std::int64_t i = item * band; i < (item + 1) * band; ++i) {
      const double own = i == k ? 0 : 1;
      const double factor = i == k ? -pivot.inverse : from[i * n + k] * pivot.inverse;
      for (std::int64_t j = team.lane; j < n; j += team.size)
        to[i * n + j] = own * from[i * n + j] - factor * from[k * n + j];
      if (team.lane == k % team.size) to[i * n + k] = -factor;
    }
  }
};

/// Over teams of the entries of x: x = factor inverse b.
template <class V>
struct ApplyInverse {
  std::int64_t n;
  int columns;
  Block<const double> inverse;
  double factor;
  const V* b;
  V* x;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t entry) const {
    const std::int64_t i = entry / columns;
    const V* const own = b + entry % columns;
    double sum = 0;
    for (std::int64_t j = team.lane; j < n; j += team.size) sum += inverse(i, j) * own[j * columns];
    sum = team.sum(sum);
    if (team.lane == 0) x[entry] = static_cast<V>(factor * sum);
  }
};

}  // namespace krylith::detail::multigrid
