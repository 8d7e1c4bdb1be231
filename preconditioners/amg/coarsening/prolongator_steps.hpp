#pragma once

#include "preconditioners/amg/galerkin/galerkin_steps.hpp"

// The interpolation of smoothed aggregation (Vanek, Mandel and Brezina, 1996). Near-null vectors lie row by row.

namespace krylith::detail::multigrid {

/// Over entries: one constant for each kind of unknown.
struct FillConstants {
  int kinds;
  double* vectors;

  constexpr void operator()(std::int64_t k) const { vectors[k] = k / kinds % kinds == k % kinds ? 1 : 0; }
};

/// Over teams of aggregates: the vectors' rows there become Q of their QR, and R becomes the coarse vectors' rows.
/// A vector that depends on the others there, as a rotation does on nodes in a line, leaves a column of zeros.
struct Orthonormalise {
  const std::int32_t* aggregates;  ///< sorted
  const std::int32_t* members;     ///< the nodes in that order
  std::int64_t nodes;
  int block_size;
  int count;  ///< of vectors
  double* vectors;
  double* coarse;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t aggregate) const {
    const auto first = lower_bound<std::int64_t>(aggregates, 0, nodes, aggregate);
    const auto end = lower_bound<std::int64_t>(aggregates, first, nodes, aggregate + 1);
    const auto for_each_row = [&](const auto& visit) {
      for (std::int64_t m = first + team.lane; m < end; m += team.size) {
        for (int r = 0; r < block_size; ++r) visit(vectors + (std::int64_t{members[m]} * block_size + r) * count);
      }
    };
    const auto dot = [&](int c, int d) {
      double sum = 0;
      for_each_row([&](const double* row) { sum += row[c] * row[d]; });
      return team.sum(sum);
    };

    double* const R = coarse + aggregate * count * count;
    for (int c = 0; c < count; ++c) {
      const double before = dot(c, c);
      for (int d = 0; d < count; ++d) {
        const double along = d < c ? dot(c, d) : 0;
        if (d < c) for_each_row([&](double* row) { row[c] -= along * row[d]; });
        if (team.lane == 0) R[d * count + c] = along;
      }
      const double after = dot(c, c);
      const double norm = after > 1e-20 * before ? std::sqrt(after) : 0;
      for_each_row([&](double* row) { row[c] = norm > 0 ? row[c] / norm : 0; });
      if (team.lane == 0) R[c * count + c] = norm;
    }
  }
};

/// The terms of (I - weight D^-1 A) Q, where Q has a block of columns for each aggregate.
struct SmoothedTerms {
  Rows<double> A;
  const RowNorms* norms;
  double rounding;
  double weight;
  const std::int32_t* aggregates;
  std::int32_t aggregate_count;
  int block_size;
  int count;  ///< of vectors
  const double* Q;

  template <class Team, class Emit>
  KRYLITH_PORTABLE void for_each(const Team& team, std::int64_t i, const Emit& emit) const {
    const RowNorms row = norms[i];
    const bool is_empty = row.diagonal == 0 || is_null(row, rounding);
    // This limit keeps P within the range of floats. A definite matrix is far from it.
    const double diagonal = std::copysign(std::max(std::abs(row.diagonal), 1e-12 * row.l1), row.diagonal);
    for_each_entry_of(team, A, i, [&](std::int32_t j, double a) {
      const std::int32_t aggregate = is_empty || j == no_column ? aggregate_count : aggregates[j / block_size];
      const bool counts = aggregate < aggregate_count;
      const double smoother = counts ? (j == i ? 1 : 0) - weight * (a / diagonal) : 0;
      for (int c = 0; c < count; ++c) {
        emit(counts ? aggregate * count + c : no_column, counts ? smoother * Q[std::int64_t{j} * count + c] : 0);
      }
    });
  }

  template <class Team>
  KRYLITH_PORTABLE double bound(const Team& team, std::int64_t i) const {
    double sum = 0;
    for_each(team, i, [&](std::int32_t /*column*/, double value) { sum += std::abs(value); });
    return team.sum(sum);
  }
};

}  // namespace krylith::detail::multigrid
