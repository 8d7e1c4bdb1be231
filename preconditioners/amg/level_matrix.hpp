#pragma once

#include <limits>
#include <optional>

#include "preconditioners/amg/matrix.hpp"

namespace krylith::detail::multigrid {

struct RowNorms {
  double diagonal;
  double l1;  ///< the sum of the entries' magnitudes

  /// The l1 norm of the finest rows that this one stands for, like an entry of a lumped mass matrix. An energy divided
  /// by it is a Rayleigh quotient of the scaled finest matrix, which tells null vectors from smooth ones at any scale.
  double mass;
};

/// Counts and extremes over a level's rows, on all ranks.
struct LevelStatistics {
  Flagged non_finite;
  std::int64_t positive = 0;  ///< diagonals, in rows that have other entries
  std::int64_t negative = 0;
  std::int64_t zero = 0;
  std::int64_t null = 0;                                      ///< see is_null
  double least_l1 = std::numeric_limits<double>::infinity();  ///< among rows that aren't null
  double largest_l1 = 0;
  double condition = 1;       ///< a lower bound on the finest level's, from single rows
  std::int64_t dominant = 0;  ///< rows that smoothing alone solves quickly

  constexpr double sign() const { return negative > positive ? -1 : 1; }

  constexpr void operator+=(const LevelStatistics& other) {
    non_finite += other.non_finite;
    positive += other.positive;
    negative += other.negative;
    least_l1 = std::min(least_l1, other.least_l1);
    largest_l1 = std::max(largest_l1, other.largest_l1);
    condition = std::max(condition, other.condition);
    zero += other.zero;
    null += other.null;
    dominant += other.dominant;
  }
};

/// A level while it is set up: its matrix in double, and what coarsening and smoothing need to know of it.
class LevelMatrix {
 public:
  /// `masses` is null on the finest level. An energy below `rounding` times its mass counts as zero.
  LevelMatrix(Matrix<double> A, const double* masses, double rounding);

  const Executor& executor() const { return A_.executor(); }
  const Ghosts& ghosts() const { return A_.ghosts; }
  std::int64_t rows() const { return A_.rows(); }
  std::int64_t all_rows() const { return A_.all_rows(); }
  std::int64_t all_entries() const { return all_entries_; }
  const Matrix<double>& matrix() const { return A_; }
  const RowNorms* norms() const { return norms_.data(); }
  Array<RowNorms> norms_with(const Ghosts& others) const { return others.extended(norms_); }
  const LevelStatistics& statistics() const { return statistics_; }
  double rounding() const { return rounding_; }

  /// Of D^-1 A, estimated from below by Lanczos.
  double largest_eigenvalue() const;

 private:
  Matrix<double> A_;
  Array<RowNorms> norms_;
  double rounding_;
  std::int64_t all_entries_;
  LevelStatistics statistics_;
  mutable std::optional<double> largest_eigenvalue_;
};

/// A part of the domain with no Dirichlet boundary coarsens to one row of rounding errors. Nothing may divide by it.
constexpr bool is_null(const RowNorms& row, double rounding) { return row.l1 <= rounding * row.mass; }

/// Whether the other entries sum to less than this share of the diagonal, which then bounds Jacobi's rate.
KRYLITH_PORTABLE bool is_dominant(const RowNorms& row, double share) {
  return row.l1 < (1 + share) * std::abs(row.diagonal);
}

/// Over teams of rows.
template <class V>
struct FindRowNorms {
  Rows<V> A;
  const double* masses;  ///< null on the finest level
  RowNorms* norms;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    double diagonal = 0;
    double l1 = 0;
    for (std::int64_t k = std::int64_t{A.offsets[i]} + team.lane, end = A.offsets[i + 1]; k < end; k += team.size) {
      diagonal += A.columns[k] == i ? A.values[k] : 0;
      l1 += std::abs(A.values[k]);
    }
    diagonal = team.sum(diagonal);
    l1 = team.sum(l1);
    if (team.lane == 0) norms[i] = {diagonal, l1, masses == nullptr ? l1 : masses[i]};
  }
};

struct SummariseRows {
  using Sums = LevelStatistics;
  const RowNorms* norms;
  double rounding;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const RowNorms row = norms[i];
    if (!is_finite(row.l1)) return sums.non_finite.add(i);
    if (is_null(row, rounding)) return sums += {.non_finite = {}, .null = row.mass > 0 ? 1 : 0, .dominant = 1};
    const bool is_coupled = row.l1 > std::abs(row.diagonal);
    sums += {.non_finite = {},
             .positive = is_coupled && row.diagonal > 0 ? 1 : 0,
             .negative = is_coupled && row.diagonal < 0 ? 1 : 0,
             .zero = row.diagonal == 0 ? 1 : 0,
             .least_l1 = row.l1,
             .largest_l1 = row.l1,
             .condition = row.mass / row.l1,
             .dominant = is_dominant(row, 0.8) ? 1 : 0};
  }
};

/// Over rows: counts those whose sum isn't zero. It allows for values that a file has rounded to six digits.
struct CountNonzeroRowSums {
  using Sums = Total;
  static constexpr bool walks_rows = true;
  Rows<double> A;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    double sum = 0;
    double l1 = 0;
    for_each_in_row(A, i, [&](std::int32_t /*j*/, double a) {
      sum += a;
      l1 += std::abs(a);
    });
    if (std::abs(sum) > 1e-5 * l1) ++sums.value;
  }
};

/// Over rows: the diagonal W of a smoother, for the matrix times `scale`.
template <class V>
struct FindWeights {
  const RowNorms* norms;
  V* w;
  double rounding;
  double sign;
  double scale;
  bool by_l1;
  double if_clamped = 1;  ///< a further factor for a row that was clamped to fit floats

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const RowNorms row = norms[i];
    const double size = by_l1 || row.diagonal == 0 ? row.l1 : std::abs(row.diagonal);
    const double own_sign = row.diagonal == 0 ? sign : std::copysign(1.0, row.diagonal);
    const double factor = scale * size > 2 * largest_float ? if_clamped : 1;
    w[i] = is_null(row, rounding) ? V{0} : static_cast<V>(own_sign * factor / size / scale);
  }
};

}  // namespace krylith::detail::multigrid
