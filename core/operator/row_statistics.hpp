#pragma once

#include "core/numbers/safe_norm.hpp"

namespace krylith::detail {

/// What one pass over a matrix's rows shows of its present values. A row's size is its largest magnitude, and signs are
/// as for a positive diagonal. The counts are doubles, so that ranks can add them up.
struct RowStatistics {
  static constexpr bool adds_as_doubles = true;

  SafeNorm sizes;
  SafeNorm weights;  ///< the inverses of the sizes

  // Totals over the rows, each row's part divided by its size.
  double squares = 0;        ///< of the entries
  double leak = 0;           ///< the magnitude of the row's sum
  double positive_ties = 0;  ///< off the diagonal, where an M-matrix has none

  // Counts of rows.
  double empty = 0;
  double dominant = 0;  ///< whose diagonal clearly outweighs the rest
  double regular = 0;  ///< whose diagonal is the largest entry, with no weak coupling to a neighbour or to the boundary
  double positive = 0;       ///< on the diagonal
  double lower = 0;          ///< with a value left of the diagonal
  double upper = 0;          ///< with one right of it
  double leaking = 0;        ///< whose sum is more than rounding
  double gaining = 0;        ///< whose sum is negative
  double deficient = 0;      ///< the same with no positive coupling to explain it
  double drifting_up = 0;    ///< that don't leak, and whose couplings are stronger to later unknowns
  double drifting_down = 0;  ///< or to earlier ones

  KRYLITH_PORTABLE void operator+=(const RowStatistics& other) {
    sizes += other.sizes;
    weights += other.weights;
    squares += other.squares;
    leak += other.leak;
    positive_ties += other.positive_ties;
    empty += other.empty;
    dominant += other.dominant;
    regular += other.regular;
    positive += other.positive;
    lower += other.lower;
    upper += other.upper;
    leaking += other.leaking;
    gaining += other.gaining;
    deficient += other.deficient;
    drifting_up += other.drifting_up;
    drifting_down += other.drifting_down;
  }

  bool operator==(const RowStatistics&) const = default;
};

}  // namespace krylith::detail
