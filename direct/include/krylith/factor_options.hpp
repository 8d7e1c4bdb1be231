#pragma once

#include <optional>

#include "krylith/ordering.hpp"

namespace krylith {

/// For ic0, ilu0, ilut and the direct solver. Scalings and permutations stay inside the preconditioner.
struct FactorOptions {
  /// Whether to scale rows and columns until the largest entry of each is near 1.
  bool equilibration = true;

  /// Whether to permute the columns so that the diagonal has the largest product. Not for ic0, which keeps symmetry.
  bool matching = true;

  Ordering ordering = Ordering::automatic;

  /// For ilut: entries are dropped below this share of the largest in their row.
  double drop_tolerance = 1e-4;

  /// For ilut: the factors have at most about so many times A's entries.
  double fill_limit = 10;

  /// For ilut and the direct solver: a pivot below this share of the largest in its row is exchanged for that. 0 to 1.
  /// Exchanges spoil the ordering, so by default it is the root of the drop tolerance, and at least 1e-6.
  std::optional<double> pivot_threshold = std::nullopt;

  bool operator==(const FactorOptions&) const = default;
};

}  // namespace krylith
