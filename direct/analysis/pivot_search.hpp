#pragma once

#include "direct/analysis/assembly_tree.hpp"
#include "direct/scaling/steps.hpp"

namespace krylith::detail::multifrontal {

/// Row rows[p] and column columns[p] meet in pivot p.
struct PivotSequence {
  Permutation rows;
  Permutation columns;
};

/// Pivots under which elimination is stable, near the tree's order. They are found by an LU with threshold partial
/// pivoting, whose fronts pass the columns that they can't eliminate on to their parents (Duff and Reid, 1984). It
/// works on the host, and keeps no factors. Columns with nothing above `negligible` come last.
template <class W>
PivotSequence search_pivots(const MatrixView<W>& B, const AssemblyTree& tree, double negligible, const Executor& host);

}  // namespace krylith::detail::multifrontal
