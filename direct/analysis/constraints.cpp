#include "direct/analysis/constraints.hpp"

#include "core/loops/loops.hpp"

#include "formats/conversion/canonical.hpp"

namespace krylith::detail::multifrontal {

EliminationOrder postpone_constraints(const CsrPattern32& graph, const float* sizes, const Permutation& order) {
  const SortedRows rows = rows_of(graph);
  const Permutation positions = factor::inverse(order);
  std::vector<char> is_weak(order.size());
  cpu::for_each(graph.executor(), graph.rows, [&](std::int64_t v) {
    const std::int32_t k = rows.find(v, v);
    is_weak[v] = static_cast<char>(k < 0 || sizes[k] < weak_diagonal);
  });

  struct Move {
    std::int32_t behind;  ///< a position
    std::int32_t vertex;
    bool is_paired;
  };
  std::vector<Move> moves;
  std::vector<bool> is_taken(order.size());
  std::vector<std::int32_t> constrained;
  for (const std::int32_t v : order) {
    if (is_weak[v] == 0 || is_taken[v]) continue;
    constrained.clear();
    float largest = 0;
    for (std::int32_t k = rows.offsets[v]; k < rows.offsets[v + 1]; ++k) {
      const std::int32_t u = rows.columns[k];
      if (u != v && !is_taken[u]) largest = std::max(largest, sizes[k]);
      if (is_weak[u] == 0 && sizes[k] > 0) constrained.push_back(positions[u]);
    }
    // Of the strong couplings, the earliest costs the least fill.
    std::int32_t partner = -1;
    for (std::int32_t k = rows.offsets[v]; k < rows.offsets[v + 1] && largest > 0; ++k) {
      const std::int32_t u = rows.columns[k];
      if (u == v || is_taken[u] || sizes[k] < 0.3F * largest) continue;
      if (partner < 0 || std::pair(is_weak[u], positions[u]) < std::pair(is_weak[partner], positions[partner]))
        partner = u;
    }
    std::int32_t behind = std::max(positions[v], partner < 0 ? 0 : positions[partner]);
    if (!constrained.empty()) {
      const auto middle = constrained.begin() + (std::ssize(constrained) - 1) / 2;
      std::ranges::nth_element(constrained, middle);
      behind = std::max(behind, *middle);
    }
    is_taken[v] = true;
    moves.push_back({behind, v, false});
    if (partner < 0) continue;
    is_taken[partner] = true;
    if (is_weak[partner] != 0) moves.push_back({behind, partner, true});
  }

  std::ranges::stable_sort(moves, {}, &Move::behind);
  EliminationOrder postponed{.vertices = {}, .is_paired = std::vector<bool>(order.size())};
  auto move = moves.begin();
  for (std::int32_t p = 0; p < std::ssize(order); ++p) {
    if (is_weak[order[p]] == 0) postponed.vertices.push_back(order[p]);
    for (; move != moves.end() && move->behind == p; ++move) {
      postponed.is_paired[postponed.vertices.size()] = move->is_paired;
      postponed.vertices.push_back(move->vertex);
    }
  }
  return postponed;
}

}  // namespace krylith::detail::multifrontal
