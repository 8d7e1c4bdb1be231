#include "direct/analysis/constraints.hpp"

#include "core/cpu/chunks.hpp"
#include "core/cpu/tasks.hpp"
#include "formats/conversion/canonical.hpp"

namespace krylith::detail::multifrontal {
namespace {

class Constraints {
 public:
  Constraints(const CsrPattern32& graph, const float* sizes, const Permutation& order)
      : rows_(rows_of(graph)),
        sizes_(sizes),
        positions_(factor::inverse(order)),
        is_weak_(order.size()),
        is_hub_(order.size()),
        is_taken_(order.size()) {
    cpu::for_each_uneven(graph.executor(), graph.rows, [&](std::int64_t v) {
      const std::int32_t k = rows_.find(v, v);
      is_weak_[v] = static_cast<char>(k < 0 || sizes[k] < weak_diagonal);
    });
    cpu::for_each_uneven(graph.executor(), graph.rows, [&](std::int64_t v) {
      constexpr int many = 100;
      const std::span<const std::int32_t> row(rows_.columns + rows_.offsets[v], rows_.columns + rows_.offsets[v + 1]);
      is_hub_[v] = static_cast<char>(row.size() > many &&
                                     std::ranges::count_if(row, [&](std::int32_t u) { return is_weak(u); }) > many);
    });
  }

  std::int32_t position(std::int32_t v) const { return positions_[v]; }
  bool is_weak(std::int32_t v) const { return is_weak_[v] != 0; }
  bool is_taken(std::int32_t v) const { return is_taken_[v]; }
  void take(std::int32_t v) { is_taken_[v] = true; }

  /// The position by which half or all of the unknowns that v constrains are gone, or v's own if that is later.
  std::int32_t earliest_position(std::int32_t v, Behind behind, std::vector<std::int32_t>& scratch) const {
    scratch.clear();
    for (std::int32_t k = rows_.offsets[v]; k < rows_.offsets[v + 1]; ++k) {
      const std::int32_t u = rows_.columns[k];
      if (!is_weak(u) && sizes_[k] > 0 && (behind == Behind::all || !is_hub(u))) scratch.push_back(positions_[u]);
    }
    if (scratch.empty()) return positions_[v];
    const auto last = scratch.begin() + (std::ssize(scratch) - 1) / (behind == Behind::half ? 2 : 1);
    std::ranges::nth_element(scratch, last);
    return std::max(*last, positions_[v]);
  }

  /// Of the strong couplings that aren't taken, the earliest costs the least fill. A weak partner gives nothing but
  /// its coupling, so that must be about the largest. -1 if there is none.
  std::int32_t partner_for(std::int32_t v) const {
    const auto is_free = [&](std::int32_t u) { return u != v && !is_taken(u); };
    float largest = 0;
    for (std::int32_t k = rows_.offsets[v]; k < rows_.offsets[v + 1]; ++k) {
      if (sizes_[k] > largest && is_free(rows_.columns[k])) largest = sizes_[k];
    }
    std::int32_t partner = -1;
    for (std::int32_t k = rows_.offsets[v]; k < rows_.offsets[v + 1] && largest > 0; ++k) {
      const std::int32_t u = rows_.columns[k];
      if (sizes_[k] < 0.3F * largest || !is_free(u) || (is_weak(u) && sizes_[k] < 0.9F * largest)) continue;
      if (partner < 0 || std::pair(is_weak(u), positions_[u]) < std::pair(is_weak(partner), positions_[partner]))
        partner = u;
    }
    return partner;
  }

 private:
  bool is_hub(std::int32_t v) const { return is_hub_[v] != 0; }

  SortedRows rows_;
  const float* sizes_;
  Permutation positions_;
  std::vector<char> is_weak_;
  std::vector<char> is_hub_;
  std::vector<bool> is_taken_;
};

struct Move {
  std::int32_t vertex;
  std::int32_t behind = -1;  ///< a position
  std::int32_t partner = -1;
};

}  // namespace

EliminationOrder postpone_constraints(const CsrPattern32& graph, const float* sizes, const Permutation& order,
                                      Behind behind) {
  Constraints constraints(graph, sizes, order);
  std::vector<Move> moves;
  for (const std::int32_t v : order) {
    if (constraints.is_weak(v)) moves.push_back({v});
  }
  Tasks::run(graph.executor(), [&](Tasks& tasks) {
    tasks.for_ranges(static_cast<std::int32_t>(moves.size()), graph.nnz(), [&](std::int32_t begin, std::int32_t end) {
      std::vector<std::int32_t> scratch;
      for (Move& move : std::span(moves).subspan(begin, end - begin))
        move = {move.vertex, constraints.earliest_position(move.vertex, behind, scratch),
                constraints.partner_for(move.vertex)};
    });
  });
  // The earlier of two that want one partner gets it.
  for (Move& move : moves) {
    if (constraints.is_taken(move.vertex)) {
      move.behind = -1;
      continue;
    }
    if (move.partner >= 0 && constraints.is_taken(move.partner)) move.partner = constraints.partner_for(move.vertex);
    constraints.take(move.vertex);
    if (move.partner < 0) continue;
    constraints.take(move.partner);
    move.behind = std::max(move.behind, constraints.position(move.partner));
  }
  std::erase_if(moves, [](const Move& move) { return move.behind < 0; });
  std::ranges::sort(moves, {},
                    [&](const Move& move) { return std::pair(move.behind, constraints.position(move.vertex)); });

  EliminationOrder postponed{.vertices = {}, .is_paired = std::vector<bool>(order.size())};
  postponed.vertices.reserve(order.size());
  auto move = moves.begin();
  for (std::int32_t p = 0; p < std::ssize(order); ++p) {
    if (!constraints.is_weak(order[p])) postponed.vertices.push_back(order[p]);
    for (; move != moves.end() && move->behind == p; ++move) {
      postponed.vertices.push_back(move->vertex);
      if (move->partner < 0 || !constraints.is_weak(move->partner)) continue;
      postponed.is_paired[postponed.vertices.size()] = true;
      postponed.vertices.push_back(move->partner);
    }
  }
  return postponed;
}

}  // namespace krylith::detail::multifrontal
