#pragma once

#include "core/safe_norm.hpp"

namespace krylith::detail {

/// What one pass over a matrix's rows shows of its present values. A row's size is its largest magnitude. The counts
/// are doubles, so that ranks can add them up.
struct RowStatistics {
  SafeNorm sizes;
  SafeNorm weights;    ///< the inverses of the sizes
  double squares = 0;  ///< of the entries, each over its row's size

  // Counts of rows.
  double empty = 0;
  double dominant = 0;  ///< whose diagonal clearly outweighs the rest
  double regular = 0;   ///< whose diagonal is the largest entry, with no weak tie to a neighbour or to the ground
  double positive = 0;  ///< on the diagonal
  double lower = 0;     ///< with a value left of the diagonal
  double upper = 0;

  KRYLITH_PORTABLE void operator+=(const RowStatistics& other) {
    sizes += other.sizes;
    weights += other.weights;
    squares += other.squares;
    empty += other.empty;
    dominant += other.dominant;
    regular += other.regular;
    positive += other.positive;
    lower += other.lower;
    upper += other.upper;
  }
};

}  // namespace krylith::detail
