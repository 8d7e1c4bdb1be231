#pragma once

#include <string>

#include "core/numbers/sums.hpp"
#include "ordering/scales.hpp"

namespace krylith::detail::factor {

struct Matching {
  Permutation column_of_row;

  /// The rows that were given any column that was left. If there are some, no nonzeros in these places could make the
  /// matrix regular.
  Flagged unmatched;

  /// Under which the matched entries are 1 and no other is larger, as far as such scales exist and are safe.
  Scales scales;
};

/// Pairs rows with columns so that the product of their entries is the largest (Duff and Koster, 2001). `scales` should
/// nearly equilibrate the matrix, which shortens the search.
Matching match(const HostRows<double>& sizes, const Scales& scales);

/// Says that a matrix of this order is structurally singular.
std::string warning_of_unmatched(const Flagged& unmatched, std::int64_t order);

}  // namespace krylith::detail::factor
