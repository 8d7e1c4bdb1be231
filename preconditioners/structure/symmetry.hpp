#pragma once

#include "preconditioners/structure/nodes.hpp"

// What keeps a matrix from being symmetric: a scaling of its rows, which can be undone, or advection, which can't.

namespace krylith::detail::structure {

/// Sums over a sample of the entries off the diagonal, apart from those in or towards a row that has only one.
struct Asymmetry {
  double entries = 0;
  double unmirrored = 0;  ///< that differ from their mirror image by more than a file's rounding
  double one_sided = 0;   ///< whose mirror image is missing, as it is towards an identity row; these do count
  double unscalable = 0;  ///< that no scaling of the rows explains
  double opposed = 0;     ///< whose mirror image has the other sign
  double skew_part = 0;   ///< of those within one kind of unknown, each over its diagonal
  double symmetric_part = 0;
  double contrary_part = 0;  ///< of that, with the sign of the diagonal

  bool is_symmetric() const { return unmirrored + one_sided == 0; }
  bool may_be_scaled() const { return unscalable <= 0.02 * entries; }

  /// About half the Peclet number of a cell, where that is small.
  double advection() const { return may_be_scaled() || symmetric_part == 0 ? 0 : skew_part / symmetric_part; }

  /// Upwind differences keep the signs of diffusion, however strong the advection. Others lose them.
  bool has_opposed_advection() const { return advection() > 0.3 && opposed > 0.2 * entries; }

  constexpr void operator+=(const Asymmetry& other) {
    entries += other.entries;
    unmirrored += other.unmirrored;
    one_sided += other.one_sided;
    unscalable += other.unscalable;
    opposed += other.opposed;
    skew_part += other.skew_part;
    symmetric_part += other.symmetric_part;
    contrary_part += other.contrary_part;
  }
};

/// A matrix's `profile` would read every entry, and refuse values that a file has rounded. Over ranks, it sees the
/// entries between them only if A comes `with_ghost_rows`.
Asymmetry sample_asymmetry(const Matrix<double>& A, Nodes nodes);
inline Asymmetry sample_asymmetry(const Matrix<double>& A) {
  return sample_asymmetry(A, interleaved_nodes(A.rows(), 1));
}

/// Whether every entry is its mirror image, to within this share of the diagonal.
bool is_symmetric(const Matrix<double>& own_rows, double tolerance);

/// Positive factors for the rows, after which a_ij and a_ji have one magnitude if any factors can give them that.
Array<double> symmetrising_scales(const Matrix<double>& own_rows);

/// The values of A with diffusion added between unknowns of one kind, where advection outweighs it. They must be
/// interleaved.
Array<double> upwinded_values(const Matrix<double>& own_rows, int kinds, double share);

/// Over samples of entries.
struct SampleAsymmetry {
  using Sums = Asymmetry;
  static constexpr int samples = 4096;
  Rows<double> A;
  std::int64_t known_rows;
  GlobalNumbers numbers;
  Nodes nodes;

  constexpr int kind_of(std::int32_t j) const { return nodes.kind_of(static_cast<std::int32_t>(numbers(j))); }

  /// Whether the diagonal outweighs all the rest, or is missing beside one other entry.
  KRYLITH_PORTABLE bool is_singleton(std::int64_t i) const {
    if (A.row(i).length > longest_sampled) return false;
    double largest = 0;
    double sum = 0;
    for_each_in_row(A, i, [&](std::int32_t /*j*/, double a) {
      largest = std::max(largest, std::abs(a));
      sum += std::abs(a);
    });
    return sum - largest <= 1e-12 * largest;
  }

  /// Walks to the neighbour whose row would have to be scaled up most. Units differ by a bounded factor, so among them
  /// it soon ends. Advection leads it on and on.
  KRYLITH_PORTABLE bool drifts(std::int32_t i) const {
    for (int step = 0; step < 6; ++step) {
      if (A.row(i).length > longest_sampled) return false;
      const double least = 1e-3 * std::abs(entry(A, i, i));
      std::int32_t next = i;
      double steepest = 1 + 1e-4;
      for_each_in_row(A, i, [&](std::int32_t j, double a) {
        const double mirror = j < known_rows && std::abs(a) > least ? std::abs(entry(A, j, i)) : 0;
        if (mirror == 0 || std::abs(a) <= steepest * mirror) return;
        steepest = std::abs(a) / mirror;
        next = j;
      });
      if (next == i) return false;
      i = next;
    }
    return true;
  }

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto k = static_cast<std::int64_t>(mix(sample) % A.nnz);
    const auto i = static_cast<std::int32_t>(lower_bound<std::int64_t>(A.offsets + 1, 0, A.rows, k + 1));
    const std::int32_t j = A.columns[k];
    if (j >= known_rows) return;
    const double a = A.values[k];
    const double mirror = entry(A, j, i);
    const double diagonal = entry(A, i, i);
    const double rounding = 1e-6 * std::abs(diagonal != 0 ? diagonal : entry(A, j, j));
    const bool differs = std::abs(a - mirror) > rounding;
    if (i == j) return;
    if (differs && (is_singleton(i) || is_singleton(j))) {
      ++sums.one_sided;
      return;
    }
    ++sums.entries;
    // Exact opposites are a gradient and a divergence, since advection comes with some diffusion.
    if (diagonal != 0 && kind_of(i) == kind_of(j) && std::abs(a + mirror) > 1e-9 * std::abs(a)) {
      sums.skew_part += std::abs((a - mirror) / diagonal);
      sums.symmetric_part += std::abs((a + mirror) / diagonal);
      sums.contrary_part += std::max((a + mirror) / diagonal, 0.0);
    }
    if (!differs) return;
    ++sums.unmirrored;
    if (std::abs(a) < rounding) return;
    const bool is_opposed = mirror != 0 && (a < 0) != (mirror < 0);
    sums.opposed += is_opposed;
    // One sample in eight walks, and counts for them all.
    if (mirror == 0 || is_opposed != ((diagonal < 0) != (entry(A, j, j) < 0))) {
      ++sums.unscalable;
    } else if (sample % 8 == 0 && drifts(i)) {
      sums.unscalable += 8;
    }
  }
};

/// Over teams of rows.
struct CountUnmirrored {
  using Sums = Total;
  Rows<double> A;
  double tolerance;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool /*counts*/, Sums& sums) const {
    const double most = tolerance * std::abs(entry(A, i, i));
    for (std::int32_t k = A.offsets[i] + team.lane; k < A.offsets[i + 1]; k += team.size)
      sums.value += std::abs(A.values[k] - entry(A, A.columns[k], i)) <= most ? 0 : 1;
  }
};

/// Over entries: |a_ij / a_ji| if both are over `least` times their diagonals, and otherwise 0.
struct MirrorRatios {
  Rows<double> A;
  const double* diagonal;
  double least;
  double* ratios;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t j = A.columns[k];
    const double a = std::abs(A.values[k]);
    const double mirror = (j < i || j >= A.rows) && a > least * std::abs(diagonal[i]) ? std::abs(entry(A, j, i)) : 0;
    ratios[k] = mirror > least * std::abs(diagonal[j]) ? a / mirror : 0;
  }
};

/// Over teams of rows. It moves a part of each entry to the diagonal, which keeps the row's sum.
struct Upwind {
  Rows<double> A;
  int kinds;
  double share;
  double* values;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    const std::int32_t place = SortedRows{A.rows, A.offsets, A.columns}.find(i, i);
    const double sign = place < 0 ? 0 : std::copysign(1.0, A.values[place]);
    double moved = 0;
    for (std::int32_t k = A.offsets[i] + team.lane; k < A.offsets[i + 1]; k += team.size) {
      if (k == place) continue;
      const std::int32_t j = A.columns[k];
      const double a = sign * A.values[k];
      const double mirror = sign * entry(A, j, i);
      const double diffusion = std::max(0.0, share * std::abs(a - mirror) + std::min(0.0, (a + mirror) / 2));
      const double part = j % kinds == i % kinds ? sign * diffusion : 0;
      values[k] = A.values[k] - part;
      moved += part;
    }
    moved = team.sum(moved);
    if (team.lane == 0 && place >= 0) values[place] = A.values[place] + moved;
  }
};

}  // namespace krylith::detail::structure
