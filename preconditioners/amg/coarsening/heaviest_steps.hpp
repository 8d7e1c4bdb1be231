#pragma once

#include "core/loops/shared_words.hpp"
#include "core/numbers/hash.hpp"
#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// Over teams of rows. A point that smoothing alone solves has none.
struct FindHeaviestNeighbour {
  Rows<double> A;
  const RowNorms* norms;
  GlobalNumbers numbers;
  bool is_symmetric;
  std::int32_t* neighbours;
  double* links;  ///< 1 if it has one, and otherwise 0

  struct Best {
    double weight = 0;
    std::int64_t neighbour = -1;

    constexpr void operator+=(const Best& other) {
      if (other.weight > weight || (other.weight == weight && other.neighbour > neighbour)) *this = other;
    }
  };

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    const double sign = is_dominant(norms[i], 0.1) ? 0 : -std::copysign(1.0, norms[i].diagonal);
    Best best;
    for (std::int32_t k = A.offsets[i] + team.lane; k < A.offsets[i + 1]; k += team.size) {
      const std::int64_t j = A.columns[k];
      // Both ends must see one weight, and no two links the same, or a whole streamline or chain would be one
      // aggregate.
      const double a = sign * A.values[k];
      const double mirror = is_symmetric ? a : sign * structure::entry(A, j, i);
      const double weight =
          std::max(a + mirror, std::abs(a - mirror)) *
          (1 + 1e-3 * to_unit_interval(hash(std::min(numbers(i), numbers(j)), std::max(numbers(i), numbers(j)))));
      if (j != i && weight > 0) best += {weight, j};
    }
    best = team.total(best);
    if (team.lane != 0) return;
    neighbours[i] = static_cast<std::int32_t>(best.neighbour < 0 ? i : best.neighbour);
    links[i] = best.neighbour < 0 ? 0 : 1;
  }
};

/// Over points: flags the root of each that has a neighbour.
struct FlagLinkedRoots {
  const std::int32_t* roots;
  const double* links;
  std::int32_t* flags;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    if (links[i] != 0) store_shared(flags[roots[i]], 1);
  }
};

}  // namespace krylith::detail::multigrid
