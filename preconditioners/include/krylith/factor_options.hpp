#pragma once

#include <string_view>

namespace krylith {

/// The order of elimination. `automatic` is natural for ic0 and ilu0, and amd where there is fill.
enum class Ordering { automatic, natural, rcm, amd };

/// "auto", "natural", "rcm" or "amd".
std::string_view to_string(Ordering ordering);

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
  double pivot_threshold = 0.01;

  bool operator==(const FactorOptions&) const = default;
};

}  // namespace krylith
