#pragma once

#include <bit>

#include "core/numbers/sums.hpp"
#include "direct/numeric/front.hpp"
#include "formats/conversion/canonical.hpp"

// The loop bodies that turn A into the matrix that is eliminated. Most give each row a team.

namespace krylith::detail::multifrontal {

/// A matrix with a symmetric pattern, in sorted rows.
template <class W>
struct MatrixView {
  const std::int32_t* offsets;
  const std::int32_t* columns;
  const std::int32_t* mirror;  ///< for each entry (i, j), the entry (j, i)
  W* values;

  template <class Team, class Visit>
  KRYLITH_PORTABLE void for_each_in(const Team& team, std::int64_t i, const Visit& visit) const {
    for (std::int32_t k = offsets[i] + team.lane; k < offsets[i + 1]; k += team.size) visit(k, columns[k]);
  }
};

/// Whether a team only repeats the last row, to fill its warp.
template <class Team>
KRYLITH_PORTABLE bool is_repeat(const Team& team, bool counts) {
  return team.max(counts ? 1 : 0) == 0;
}

/// Over entries: pairs those on or above the diagonal with their mirror images. Others are left as they are.
struct FindMirrors {
  SortedRows A;
  std::int32_t* mirror;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t image = A.columns[k] >= i ? A.find(A.columns[k], i) : -1;
    if (image < 0) return;
    mirror[k] = image;
    mirror[image] = k;
  }
};

/// Over entries: where another pattern has each, or else -1.
struct FindEntries {
  SortedRows within;
  const std::int32_t* columns;
  std::int32_t* places;

  constexpr void operator()(std::int32_t i, std::int32_t k) const { places[k] = within.find(i, columns[k]); }
};

/// Over entries.
template <class W>
struct TakeOrZero {
  const W* from;
  const std::int32_t* sources;
  const std::int32_t* places;  ///< among the sources, or null for all in their order
  W* to;

  constexpr void operator()(std::int64_t k) const {
    const std::int64_t place = places == nullptr ? k : places[k];
    to[k] = place < 0 ? W{0} : from[sources == nullptr ? place : sources[place]];
  }
};

/// The sizes of a row's diagonal and of its largest entry.
struct RowSizes {
  double diagonal;
  double largest;
};

struct RowFindings {
  Flagged non_finite;
  std::int64_t singletons = 0;

  constexpr void operator+=(const RowFindings& other) {
    non_finite += other.non_finite;
    singletons += other.singletons;
  }
};

/// Over rows. A singleton has nothing but its diagonal, as where a boundary value has replaced an equation.
template <class W>
struct MeasureRows {
  using Sums = RowFindings;
  MatrixView<W> A;
  RowSizes* sizes;
  std::int32_t* singletons;  ///< their diagonal entries, and -1 for other rows

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& sums) const {
    double diagonal = 0;
    double place = -1;
    double others = 0;
    double faults = 0;
    A.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
      const double size = std::max(std::abs(real(A.values[k])), std::abs(imag(A.values[k])));
      if (!is_finite(A.values[k])) faults = 1;
      if (j == i) diagonal = size;
      if (j == i) place = k;
      if (j != i) others = std::max(others, size);
    });
    diagonal = team.max(diagonal);
    place = team.max(place);
    others = team.max(others);
    faults = team.max(faults);
    if (!counts) return;
    sizes[i] = {diagonal, std::max(diagonal, others)};
    singletons[i] = diagonal > 0 && others == 0 ? static_cast<std::int32_t>(place) : -1;
    sums.singletons += singletons[i] >= 0;
    if (faults > 0) sums.non_finite.add(i);
  }
};

/// Over rows: moves what lies in the singletons' columns out of A, each entry divided by its singleton.
template <class W>
struct SplitOffCouplings {
  using Sums = Total;
  MatrixView<W> A;
  const std::int32_t* singletons;
  W* couplings;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& sums) const {
    if (is_repeat(team, counts)) return;
    A.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
      const bool faces_singleton = j != i && singletons[j] >= 0 && A.values[k] != W{0};
      const W ratio = faces_singleton ? A.values[k] / A.values[singletons[j]] : W{0};
      const bool couples = size_of(ratio) > 1e-290 && is_finite(ratio);
      couplings[k] = couples ? ratio : W{0};
      if (couples) A.values[k] = W{0};
      sums.value += couples;
    });
  }
};

/// Counts of entries.
struct Asymmetry {
  std::int64_t unsymmetric = 0;
  std::int64_t unhermitian = 0;
  std::int64_t inexact = 0;  ///< that are mirror images only to rounding
  std::int64_t nonzeros = 0;
  std::int64_t unmirrored = 0;  ///< nonzeros that face a zero

  constexpr void operator+=(const Asymmetry& other) {
    unsymmetric += other.unsymmetric;
    unhermitian += other.unhermitian;
    inexact += other.inexact;
    nonzeros += other.nonzeros;
    unmirrored += other.unmirrored;
  }
};

/// Over rows. Differences are judged against the rows' sizes, or if there are scales against 1 after scaling.
template <class W>
struct MeasureAsymmetry {
  using Sums = Asymmetry;
  MatrixView<W> A;
  const RowSizes* sizes;
  const double* scales;
  double rounding;
  bool by_each_row = false;  ///< not by the mean of two diagonals, which is fair only in the caller's own units

  KRYLITH_PORTABLE double size_beside(std::int64_t i, std::int64_t j) const {
    const double of_diagonals = by_each_row ? 0 : std::sqrt(sizes[i].diagonal) * std::sqrt(sizes[j].diagonal);
    return std::max(std::min(sizes[i].largest, sizes[j].largest), of_diagonals);
  }

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& sums) const {
    if (is_repeat(team, counts)) return;
    A.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
      const W a = A.values[k];
      const W mirror = A.values[A.mirror[k]];
      bool is_inexact = false;
      const auto differs = [&](W other) {
        if (a == other) return false;
        const double size = size_of(a - other);
        const bool is_rounding =
            scales != nullptr ? scales[i] * size * scales[j] <= rounding : size <= rounding * size_beside(i, j);
        is_inexact |= is_rounding;
        return !is_rounding;
      };
      sums +=
          {differs(mirror), is_complex<W> && differs(conj(mirror)), is_inexact, a != W{0}, a != W{0} && mirror == W{0}};
    });
  }
};

/// Over entries: a_ij / a_ji below the diagonal, if both are over `least` times their rows' sizes, and otherwise 0.
template <class W>
struct RatiosToMirrors {
  MatrixView<W> A;
  const RowSizes* sizes;
  double least;
  double* ratios;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t j = A.columns[k];
    const W a = A.values[k];
    const W mirror = j < i ? A.values[A.mirror[k]] : W{0};
    const bool counts = size_of(mirror) > least * sizes[j].largest && size_of(a) > least * sizes[i].largest;
    ratios[k] = counts ? ((real(a) < 0) == (real(mirror) < 0) ? 1 : -1) * magnitude(a) / magnitude(mirror) : 0;
  }
};

struct FactorRange {
  double spread = 1;  ///< the furthest that a factor or its inverse is from 1
  double step = 1;    ///< the largest ratio between neighbours

  /// Units change in a few steps. Steady advection is a scaling too, but one that grows along the flow, and under which
  /// A's condition and null vectors are no longer the factors'.
  bool is_of_units() const { return spread <= std::min(16 * step * step, 1e30); }

  constexpr void operator+=(const FactorRange& other) {
    spread = std::max(spread, other.spread);
    step = std::max(step, other.step);
  }
};

/// Over rows.
template <class W>
struct ScaleRows {
  using Sums = FactorRange;
  MatrixView<W> A;
  const double* factors;
  W* scaled;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool /*counts*/, Sums& sums) const {
    const double own = std::abs(factors[i]);
    A.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
      scaled[k] = factors[i] * A.values[k];
      sums += {std::max(own, 1 / own), A.values[k] == W{0} ? 1 : own / std::abs(factors[j])};
    });
  }
};

/// Over rows.
struct MultiplyScales {
  const double* first;
  const double* second;
  double* products;

  constexpr void operator()(std::int64_t i) const { products[i] = first[i] * second[i]; }
};

/// A power of two near 1 / size^(1 / root). It scales without rounding.
KRYLITH_PORTABLE double inverse_root(double size, int root) {
  if (!(size > 0)) return 1;
  constexpr int bias = 1023;
  const std::int64_t exponent = std::clamp(-std::ilogb(size) / root, -1000, 1000);
  return std::bit_cast<double>((bias + exponent) << 52U);  // ldexp is a slow call
}

/// Over rows: scales from which equilibration has little left to do, whatever the units. A general matrix has its rows
/// scaled. A symmetric one gets a unit diagonal, except that a row gives way to neighbours with larger diagonals.
template <class W>
struct GuessScales {
  using Sums = Total;
  MatrixView<W> A;
  const RowSizes* sizes;
  bool is_general;
  double* of_rows;
  double* of_columns;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& /*sums*/) const {
    const double diagonal = sizes[i].diagonal;
    double size = is_general ? 0 : std::sqrt(diagonal);
    double largest = 0;
    A.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
      const double own = size_of(A.values[k]);
      largest = std::max(largest, own);
      if (!is_general && own > diagonal && sizes[j].diagonal > diagonal)
        size = std::max(size, own / std::sqrt(sizes[j].diagonal));
    });
    size = team.max(size);
    largest = team.max(largest);
    if (!counts) return;
    of_rows[i] = is_general ? inverse_root(largest, 1) : size > 0 ? inverse_root(size, 1) : inverse_root(largest, 2);
    of_columns[i] = is_general ? 1 : of_rows[i];
  }
};

/// Over rows: one sweep of Ruiz's equilibration (2001). It counts the rows and columns that it changes.
template <class W>
struct Equilibrate {
  using Sums = Total;
  MatrixView<W> A;
  bool is_general;
  const double* of_rows;
  const double* of_columns;
  double* new_of_rows;
  double* new_of_columns;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& sums) const {
    double in_row = 0;
    double in_column = 0;
    A.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
      in_row = std::max(in_row, of_rows[i] * size_of(A.values[k]) * of_columns[j]);
      if (is_general) in_column = std::max(in_column, of_rows[j] * size_of(A.values[A.mirror[k]]) * of_columns[i]);
    });
    in_row = team.max(in_row);
    in_column = is_general ? team.max(in_column) : in_row;
    if (!counts) return;
    new_of_rows[i] = std::clamp(of_rows[i] * inverse_root(in_row, 2), 0x1p-1000, 0x1p1000);
    new_of_columns[i] = std::clamp(of_columns[i] * inverse_root(in_column, 2), 0x1p-1000, 0x1p1000);
    sums.value += new_of_rows[i] != of_rows[i] || new_of_columns[i] != of_columns[i];
  }
};

struct ScaledRows {
  std::int64_t weak = 0;
  std::int64_t without_diagonal = 0;
  double largest = 0;

  constexpr void operator+=(const ScaledRows& other) {
    weak += other.weak;
    without_diagonal += other.without_diagonal;
    largest = std::max(largest, other.largest);
  }
};

/// Over rows. It counts those whose diagonal is below the share `weak` of their largest entry.
template <class W>
struct ApplyScales {
  using Sums = ScaledRows;
  MatrixView<W> A;
  const double* of_rows;
  const double* of_columns;
  double weak;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& sums) const {
    double diagonal = 0;
    double largest = 0;
    if (!is_repeat(team, counts)) {
      A.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
        A.values[k] = of_columns[j] * (of_rows[i] * A.values[k]);
        largest = std::max(largest, size_of(A.values[k]));
        if (j == i) diagonal = size_of(A.values[k]);
      });
    }
    diagonal = team.max(diagonal);
    largest = team.max(largest);
    if (counts) sums += {diagonal < weak * largest, diagonal < 1e-12 * largest, largest};
  }
};

/// Over entries: how strongly two unknowns are coupled.
template <class W>
struct MeasureCouplings {
  MatrixView<W> A;
  float* sizes;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    sizes[k] = static_cast<float>(std::sqrt(size_of(A.values[k]) * size_of(A.values[A.mirror[k]])));
  }
};

}  // namespace krylith::detail::multifrontal
