#pragma once

#include "core/loops/indices.hpp"
#include "direct/numeric/front.hpp"
#include "direct/scaling/steps.hpp"

namespace krylith::detail::multifrontal {

/// The row of the front that holds a position.
constexpr std::int32_t row_in(const Front& front, const std::int32_t* updated, std::int32_t position) {
  if (position < front.first + front.pivots) return position - front.first;
  return front.pivots + lower_bound(updated + front.updates, 0, front.rows - front.pivots, position);
}

/// Over all fronts' updates: where each goes.
struct LocateUpdates {
  const Front* fronts;
  const std::int32_t* updated;
  const std::int32_t* owners;
  std::int32_t* in_parent;
  std::int32_t* slots;
  std::int32_t* numbers;

  constexpr void operator()(std::int64_t update) const {
    const Front& parent = fronts[fronts[owners[update]].parent];
    in_parent[update] = row_in(parent, updated, updated[update]);
    slots[update] = parent.slots() + in_parent[update];
    numbers[update] = static_cast<std::int32_t>(update);
  }
};

/// Over B's entries (v, w): w's row in the front that eliminates v, or -1 if w goes first.
struct LocateEntries {
  TreeView tree;
  const std::int32_t* owners;  ///< the front of each position
  const std::int32_t* columns;
  std::int32_t* rows;

  constexpr void operator()(std::int32_t v, std::int32_t k) const {
    const std::int32_t own = tree.positions[v];
    const std::int32_t other = tree.positions[columns[k]];
    rows[k] = other < own ? -1 : row_in(tree.fronts[owners[own]], tree.updated, other);
  }
};

/// Column j of a front, from B and from its children's contributions. One team makes all the additions to it, in a
/// fixed order, so there are no atomics. With `clears_strip`, the unused entries above the diagonal are zeroed too.
template <class F, class Team>
KRYLITH_PORTABLE void assemble_column(const Team& team, const FactorsView<F>& factors, const MatrixView<Wide<F>>& B,
                                      const Front& front, int side, std::int32_t j, bool clears_strip) {
  const TreeView& tree = factors.tree;
  const std::int32_t skipped = j < front.pivots ? 0 : front.pivots;
  const Trapezoid<F> own =
      j < front.pivots ? factors.panel(front, side) : factors.contribution(factors.contributions, front, side);
  F* __restrict__ const column = own.column(j - skipped);
  for (std::int32_t i = (clears_strip ? own.top(j - skipped) : j - skipped) + team.lane; i < own.rows; i += team.size)
    column[i] = F{0};
  team.sync();

  if (j < front.pivots) {
    const std::int32_t v = tree.order[front.first + j];
    const bool is_row = side == factors.opposite(0);
    for (std::int32_t k = B.offsets[v] + team.lane; k < B.offsets[v + 1]; k += team.size) {
      if (const std::int32_t row = tree.entry_rows[k]; row >= 0)
        column[row] = factors.mirrored(static_cast<F>(B.values[is_row ? k : B.mirror[k]]));
    }
    team.sync();
  }

  for (std::int32_t k = tree.received_offsets[front.slots() + j]; k < tree.received_offsets[front.slots() + j + 1];
       ++k) {
    const Front& child = tree.fronts[tree.senders[k]];
    const Trapezoid<F> sent = factors.contribution(factors.of_children, child, side);
    const std::int32_t diagonal = tree.received[k] - child.updates;
    const F* __restrict__ const from = sent.column(diagonal);
    const std::int32_t* __restrict__ const rows = tree.in_parent + child.updates;
    KRYLITH_UNROLL_FOUR
    for (std::int32_t i = diagonal + team.lane; i < sent.rows; i += team.size) column[rows[i] - skipped] += from[i];
    team.sync();
  }
}

}  // namespace krylith::detail::multifrontal
