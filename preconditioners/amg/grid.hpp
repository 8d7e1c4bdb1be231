#pragma once

#include <limits>
#include <optional>
#include <utility>

#include "preconditioners/amg/matrix.hpp"

namespace krylith::detail::multigrid {

struct RowFacts {
  double diagonal;
  double l1;  ///< the sum of the entries' sizes

  /// The l1 of the finest rows that this one stands for. An energy over it is an eigenvalue of the scaled finest
  /// matrix, which tells a null vector from a small eigenvalue on any level and at any scale.
  double mass;
};

/// What a level's rows have in common.
struct Survey {
  Flagged non_finite;
  std::int32_t positive = 0;  ///< diagonals, in rows that have other entries
  std::int32_t negative = 0;
  std::int32_t zero = 0;
  std::int32_t null = 0;                                      ///< rows that are all that is left of a floating part
  double least_l1 = std::numeric_limits<double>::infinity();  ///< among rows that aren't null
  double largest_l1 = 0;
  double condition = 1;       ///< a lower bound on the finest level's, from single rows
  std::int32_t dominant = 0;  ///< rows that smoothing alone solves quickly

  constexpr double sign() const { return negative > positive ? -1 : 1; }

  constexpr void operator+=(const Survey& other) {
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
class Grid {
 public:
  /// The finest. An energy below `rounding` times its mass counts as zero.
  Grid(Matrix<double> A, double rounding) : Grid(std::move(A), nullptr, rounding) {}

  /// The one below `finer`, given its matrix and the masses of its rows.
  Grid(Matrix<double> A, const double* masses, const Grid& finer) : Grid(std::move(A), masses, finer.rounding_) {}

  const Executor& executor() const { return A_.executor(); }
  std::int64_t rows() const { return A_.rows(); }
  const Matrix<double>& matrix() const { return A_; }
  const RowFacts* facts() const { return facts_.data(); }
  const Survey& survey() const { return survey_; }
  double rounding() const { return rounding_; }

  /// An estimate from below, for D^-1 A.
  double largest_eigenvalue() const;

 private:
  Grid(Matrix<double> A, const double* masses, double rounding);

  Matrix<double> A_;
  Array<RowFacts> facts_;
  double rounding_;
  Survey survey_;
  mutable std::optional<double> largest_eigenvalue_;
};

/// A floating part of a singular matrix ends as one row of rounding errors, which must not be divided by.
constexpr bool is_null(const RowFacts& row, double rounding) { return row.l1 <= rounding * row.mass; }

/// Whether the other entries come to less than this share of the diagonal. Each Jacobi step then leaves that of the
/// error.
KRYLITH_PORTABLE bool is_dominant(const RowFacts& row, double share) {
  return row.l1 < (1 + share) * std::abs(row.diagonal);
}

/// Over teams of rows.
struct GatherFacts {
  Rows<double> A;
  const double* masses;  ///< null on the finest level
  RowFacts* facts;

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
    if (team.lane == 0) facts[i] = {diagonal, l1, masses == nullptr ? l1 : masses[i]};
  }
};

struct SurveyFacts {
  using Sums = Survey;
  const RowFacts* facts;
  double rounding;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const RowFacts row = facts[i];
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

/// Over rows. It allows for values that a file has rounded to six digits.
struct CountRowsWithASum {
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
  const RowFacts* facts;
  V* w;
  double rounding;
  double sign;
  double scale;
  bool by_l1;
  double if_cut_off = 1;  ///< a further factor for a row beyond floats

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const RowFacts row = facts[i];
    const double size = by_l1 || row.diagonal == 0 ? row.l1 : std::abs(row.diagonal);
    const double own_sign = row.diagonal == 0 ? sign : std::copysign(1.0, row.diagonal);
    const double factor = scale * size > 2 * largest_float ? if_cut_off : 1;
    w[i] = is_null(row, rounding) ? V{0} : static_cast<V>(own_sign * factor / size / scale);
  }
};

}  // namespace krylith::detail::multigrid
