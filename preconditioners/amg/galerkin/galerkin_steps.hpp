#pragma once

#include "preconditioners/amg/galerkin/summed_rows.hpp"
#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// Calls visit(j, a_ij) for row i. The lanes call in step, and one with no entry passes `no_column` and zero.
KRYLITH_ANY_RUNNER
template <class Team, class Visit>
KRYLITH_PORTABLE void for_each_entry_of(const Team& team, const Rows<double>& A, std::int64_t i, const Visit& visit) {
  const unsigned end = A.offsets[i + 1];
  for (unsigned k = A.offsets[i] + team.lane; team.any(k < end); k += team.size) {
    visit(k < end ? A.columns[k] : no_column, k < end ? A.values[k] : 0);
  }
}

/// Calls visit(l_ik, j, r_kj) for each product in row i of L R. Groups of 2^shift lanes each walk a row of R, likewise.
KRYLITH_ANY_RUNNER
template <class Team, class L, class R, class Visit>
KRYLITH_PORTABLE void for_each_product(const Team& team, int shift, const Rows<L>& left, std::int64_t i,
                                       const Rows<R>& right, const Visit& visit) {
  while (1 << shift > team.size) --shift;
  const unsigned width = team.size == 1 ? 1 : 1U << shift;
  const unsigned groups = team.size == 1 ? 1 : team.size >> shift;
  const unsigned end = left.offsets[i + 1];
  for (unsigned k = left.offsets[i] + (team.lane >> shift); team.any(k < end); k += groups) {
    const std::int32_t middle = k < end ? left.columns[k] : 0;
    const double factor = k < end ? left.values[k] : 0;
    const unsigned last = k < end ? right.offsets[middle + 1] : 0;
    for (unsigned j = right.offsets[middle] + (team.lane & (width - 1)); team.any(j < last); j += width) {
      visit(factor, j < last ? right.columns[j] : no_column, j < last ? static_cast<double>(right.values[j]) : 0);
    }
  }
}

/// The terms of L R.
template <class L, class R>
struct ProductTerms {
  Rows<L> left;
  Rows<R> right;
  const RowNorms* norms;  ///< of R
  int shift;

  template <class Team, class Emit>
  KRYLITH_PORTABLE void for_each(const Team& team, std::int64_t i, const Emit& emit) const {
    for_each_product(team, shift, left, i, right, [&](double l, std::int32_t j, double r) { emit(j, l * r); });
  }

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE double bound(const Team& team, std::int64_t i) const {
    double sum = 0;
    for (std::int64_t k = std::int64_t{left.offsets[i]} + team.lane; k < left.offsets[i + 1]; k += team.size) {
      sum += std::abs(left.values[k]) * norms[left.columns[k]].l1;
    }
    return team.sum(sum);
  }
};

/// The terms of R A P at once.
struct TripleTerms {
  Rows<float> R;
  Rows<double> A;
  const NarrowRow* P;
  const double* sizes;  ///< from RestrictNorms
  int shift;

  template <class Team, class Emit>
  KRYLITH_PORTABLE void for_each(const Team& team, std::int64_t i, const Emit& emit) const {
    for_each_product(team, shift, R, i, A, [&](double r, std::int32_t k, double a) {
      const double ra = r * a;
      const NarrowRow p = k == no_column ? NarrowRow{{no_column, no_column, no_column, no_column}, {}} : P[k];
      for_each_below<NarrowRow::width>(NarrowRow::width, [&](int place) {
        const bool skips = place > 0 && p.columns[place] == p.columns[0];
        emit(skips ? no_column : p.columns[place], ra * p.weights[place]);
      });
    });
  }

  template <class Team>
  KRYLITH_PORTABLE double bound(const Team& /*team*/, std::int64_t i) const {
    return largest_weight * sizes[i];
  }
};

/// Over teams of coarse rows: a bound on the l1 of the row of R A, and the mass.
struct RestrictNorms {
  Rows<float> R;
  const RowNorms* fine;
  double* sizes;
  double* masses;
  bool sums_to_one;  ///< whether each row of P does, as classically, or else each column has about unit length

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    double l1 = 0;
    double mass = 0;
    for (std::int64_t k = std::int64_t{R.offsets[i]} + team.lane, end = R.offsets[i + 1]; k < end; k += team.size) {
      const double r = std::abs(R.values[k]);
      l1 += r * fine[R.columns[k]].l1;
      mass += (sums_to_one ? r : r * r) * fine[R.columns[k]].mass;
    }
    l1 = team.sum(l1);
    mass = team.sum(mass);
    if (team.lane != 0) return;
    sizes[i] = l1;
    masses[i] = mass;
  }
};

/// Over entries: where each goes under a constant P. One that P leaves out goes to the row after the last.
struct RenameEntries {
  const std::int32_t* from;
  Rows<float> of_rows;  ///< R^T, which over ranks has only this one's aggregates
  Rows<float> P;
  std::int32_t* rows;
  std::int32_t* columns;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t j = from[k];
    const bool stays = of_rows.row(i).length > 0 && P.row(j).length > 0;
    rows[k] = stays ? of_rows.row(i).column(0) : static_cast<std::int32_t>(of_rows.cols);
    columns[k] = stays ? P.row(j).column(0) : 0;
  }
};

/// Over rows.
struct MakeNarrow {
  Rows<float> P;
  NarrowRow* rows;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const std::int32_t first = P.offsets[i];
    const std::int32_t length = P.offsets[i + 1] - first;
    NarrowRow row{};
    for_each_below<NarrowRow::width>(NarrowRow::width, [&](int k) {
      row.columns[k] = k < length ? P.columns[first + k] : (k == 0 ? no_column : row.columns[0]);
      row.weights[k] = k < length ? P.values[first + k] : 0;
    });
    rows[i] = row;
  }
};

}  // namespace krylith::detail::multigrid
