#pragma once

#include "preconditioners/structure/symmetry.hpp"

// Rows that fix one unknown, and the other constraints of a saddle point.

namespace krylith::detail::structure {

struct RowCounts {
  std::int64_t fixed = 0;     ///< identity rows and penalty rows
  std::int64_t fixing = 0;    ///< with no diagonal, and one other entry
  std::int64_t hollow = 0;    ///< with no diagonal, and several others
  std::int64_t positive = 0;  ///< on the diagonal, among the rest
  std::int64_t negative = 0;

  constexpr void operator+=(const RowCounts& other) {
    fixed += other.fixed;
    fixing += other.fixing;
    hollow += other.hollow;
    positive += other.positive;
    negative += other.negative;
  }
};

struct RowRole {
  std::int32_t fixes;  ///< the one unknown that the row is about, or -1
  std::int32_t sign;   ///< of the diagonal, or 0 if that is negligible
};

struct RowRoles {
  Array<RowRole> of_row;
  RowCounts counts;
};

RowRoles classify_rows(const Matrix<double>& A);

/// A flag for each row, if A is a saddle point. Constraints have no diagonal, or one of the rarer sign, or else
/// entries whose mirror images have the other sign.
std::optional<Indices> find_constraints(const Matrix<double>& A, const RowRoles& roles, const Asymmetry& asymmetry);

/// Whether the constraints are a divergence, as in a flow. A constant multiplier then exerts no force.
bool are_divergence(const Matrix<double>& A, const Indices& constraints);

/// Over teams of rows.
struct ClassifyRows {
  using Sums = RowCounts;
  Rows<double> A;
  RowRole* roles;

  struct Totals {
    double diagonal = 0;
    double largest = 0;
    double rest = 0;  ///< the sum of the magnitudes beside the largest
    std::int32_t column = -1;

    constexpr void operator+=(const Totals& other) {
      diagonal += other.diagonal;
      rest += other.rest + std::min(largest, other.largest);
      column = other.largest > largest ? other.column : column;
      largest = std::max(largest, other.largest);
    }
  };

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& sums) const {
    Totals row;
    for (std::int32_t k = A.offsets[i] + team.lane; k < A.offsets[i + 1]; k += team.size)
      row += {A.columns[k] == i ? A.values[k] : 0, std::abs(A.values[k]), 0, A.columns[k]};
    row = team.total(row);
    if (!counts) return;
    // A penalty leaves the rest below rounding. Beside a constraint's one entry there must be nothing at all.
    const bool is_single = row.rest <= (row.column == i ? 1e-15 * row.largest : 0);
    const RowRole role = roles[i] = {is_single ? row.column : -1, (row.diagonal > 0) - (row.diagonal < 0)};
    if (role.fixes >= 0) {
      ++(role.fixes == i ? sums.fixed : sums.fixing);
    } else {
      ++(role.sign == 0 ? sums.hollow : (role.sign > 0 ? sums.positive : sums.negative));
    }
  }
};

struct LacksSign {
  const RowRole* roles;
  int sign;

  constexpr std::int32_t operator()(std::int32_t i) const { return roles[i].fixes != i && roles[i].sign != sign; }
};

/// Over entries: 1 if the mirror image has the same sign, and otherwise 0.
struct FlagAgreeing {
  Rows<double> A;
  double* flags;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t j = A.columns[k];
    // Rounding can leave either sign.
    const bool counts = (j < i || j >= A.rows) && std::abs(A.values[k]) > 1e-9 * std::abs(entry(A, i, i));
    flags[k] = counts && A.values[k] * entry(A, j, i) > 0 ? 1 : 0;
  }
};

struct SampledRow {
  std::int32_t root;
  std::int32_t leaving;  ///< its entries in other components
};

/// Over samples of rows.
struct SampleComponents {
  Rows<double> A;
  const std::int32_t* roots;
  SampledRow* samples;

  KRYLITH_PORTABLE void operator()(std::int64_t sample) const {
    const auto i = static_cast<std::int64_t>(mix(sample) % A.rows);
    SampledRow row{roots[i], 0};
    if (A.row(i).length <= longest_sampled) {
      for_each_in_row(A, i,
                      [&](std::int32_t j, double a) { row.leaving += a * entry(A, j, i) < 0 && roots[j] != row.root; });
    }
    samples[sample] = row;
  }
};

struct Equals {
  const std::int32_t* list;
  std::int32_t value;

  constexpr std::int32_t operator()(std::int32_t k) const { return list[k] == value ? 1 : 0; }
};

/// Over samples of the other rows: those whose entries for the multipliers cancel, less twice those whose don't.
struct VoteOnDivergence {
  using Sums = Total;
  Rows<double> A;
  const std::int32_t* constraints;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto i = static_cast<std::int64_t>(mix(sample) % A.rows);
    if (constraints[i] != 0 || A.row(i).length > longest_sampled) return;
    double sum = 0;
    double size = 0;
    for_each_in_row(A, i, [&](std::int32_t j, double a) {
      sum += constraints[j] * a;
      size += constraints[j] * std::abs(a);
    });
    if (size > 0) sums.value += std::abs(sum) < 1e-3 * size ? 1 : -2;
  }
};

}  // namespace krylith::detail::structure
