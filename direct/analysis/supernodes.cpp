#include "direct/analysis/supernodes.hpp"

#include <deque>

#include "core/cpu/tasks.hpp"

// A column of the factor has the rows of A's, and those of its children in the elimination tree (Liu, 1990). While one
// column is the parent of the last, only the new rows are added, so the work goes by supernodes and not by entries.

namespace krylith::detail::multifrontal {
namespace {

/// A supernode while the store of its rows may still move.
struct Node {
  std::int32_t first;
  std::int32_t width;
  std::int32_t parent;  ///< a position
  std::int32_t length;
  const std::vector<std::int32_t>* store;
  std::size_t start;
  Node* sibling = nullptr;

  std::span<const std::int32_t> rows() const { return std::span(*store).subspan(start, length); }
};

/// Consecutive positions. If they are `independent`, none has a neighbour before the first.
struct Stretch {
  std::int32_t begin;
  std::int32_t end;
  bool is_independent;
  std::deque<Node> nodes = {};
  std::vector<std::int32_t> rows = {};
  Cost cost = {};
};

/// `lowest` is the first position among each vertex and its neighbours.
std::deque<Stretch> stretches_of(const std::vector<std::int32_t>& lowest) {
  const auto longest = static_cast<std::int32_t>(std::max<std::size_t>(lowest.size() / 64, 8192));
  std::deque<Stretch> stretches;
  for (std::int32_t p = 0; p < std::ssize(lowest); ++p) {
    if (!stretches.empty()) {
      Stretch& last = stretches.back();
      const bool extends = last.is_independent ? lowest[p] >= last.begin && p - last.begin < longest : lowest[p] < p;
      if (extends) {
        ++last.end;
        continue;
      }
    }
    stretches.push_back({p, p + 1, lowest[p] == p});
  }
  return stretches;
}

class SymbolicElimination {
 public:
  SymbolicElimination(const CsrPattern32& graph, const Permutation& order, const CostCheck& check)
      : offsets_(graph.offsets.data()),
        columns_(graph.columns.data()),
        order_(order),
        positions_(factor::inverse(order)),
        check_(check),
        children_(order.size()) {}

  std::vector<std::int32_t> lowest_neighbours(Tasks& tasks) const {
    std::vector<std::int32_t> lowest(order_.size());
    const auto n = static_cast<std::int32_t>(order_.size());
    tasks.for_ranges(n, offsets_[n], [&](std::int32_t begin, std::int32_t end) {
      for (std::int32_t v = begin; v < end; ++v) {
        std::int32_t least = positions_[v];
        for (std::int32_t k = offsets_[v]; k < offsets_[v + 1]; ++k) least = std::min(least, positions_[columns_[k]]);
        lowest[positions_[v]] = least;
      }
    });
    return lowest;
  }

  /// The stretches that hold its descendants must be done, and linked. `marks` has one for each position.
  void eliminate(Stretch& stretch, std::vector<std::int32_t>& marks, const Tasks& tasks) {
    std::vector<std::int32_t> rows;
    std::int32_t first = stretch.begin;
    std::int32_t mark = first;
    double zeros = 0;
    const auto close = [&](std::int32_t end, std::size_t known) {
      Node& node = stretch.nodes.emplace_back(Node{first, end - first, -1, 0, &stretch.rows, stretch.rows.size()});
      for (const std::int32_t row : std::span(rows).first(known)) {
        if (row < end) continue;
        stretch.rows.push_back(row);
        if (node.length++ == 0 || row < node.parent) node.parent = row;
      }
      first = end;
      zeros = 0;
      return &node;
    };

    std::int64_t length = 0;  // of the present column, below its diagonal
    for (std::int32_t p = stretch.begin; p < stretch.end; ++p) {
      if (p > first && marks[p] != mark) {
        Node* const node = close(p, rows.size());
        if (node->parent >= 0 && node->parent < stretch.end) link(*node);
        rows.clear();
        mark = p;
      }
      if (p == mark) length = 1;
      const std::size_t known = rows.size();
      const auto add = [&](std::int32_t row) {
        if (row > p && std::exchange(marks[row], mark) != mark) rows.push_back(row);
      };
      if (p + 8 < stretch.end) {
        __builtin_prefetch(offsets_ + order_[p + 8]);
        __builtin_prefetch(columns_ + offsets_[order_[p + 4]]);
      }
      for (std::int32_t k = offsets_[order_[p]]; k < offsets_[order_[p] + 1]; ++k) add(positions_[columns_[k]]);
      for (const Node* child = children_[p]; child != nullptr; child = child->sibling)
        std::ranges::for_each(child->rows(), add);

      const auto added = static_cast<std::int64_t>(rows.size() - known);
      length += added - 1;
      zeros += static_cast<double>(added * (p - first));
      if (zeros > 0.02 * static_cast<double>(length * (p - first))) {
        close(p, known);
        std::erase_if(rows, [=](std::int32_t row) { return row <= p; });
      }
      stretch.cost.entries += static_cast<double>(length + 1);
      stretch.cost.multiplications += static_cast<double>(length) * static_cast<double>(length + 3) / 2;
      if (p % 4096 != 4095) continue;
      tasks.checkpoint();
      check_(stretch.cost);
    }
    close(stretch.end, rows.size());
  }

  /// Hands on what `eliminate` has left for later stretches.
  void link_onwards(Stretch& stretch) {
    for (Node& node : stretch.nodes) {
      if (node.parent >= stretch.end) link(node);
    }
  }

 private:
  void link(Node& node) { node.sibling = std::exchange(children_[node.parent], &node); }

  const std::int32_t* offsets_;
  const std::int32_t* columns_;
  const Permutation& order_;
  Permutation positions_;
  const CostCheck& check_;
  std::vector<Node*> children_;  ///< of each position
};

}  // namespace

Supernodes find_supernodes(const CsrPattern32& graph, const Permutation& order, const CostCheck& check) {
  SymbolicElimination elimination(graph, order, check);
  std::deque<Stretch> stretches;
  Cost cost;
  const Executor exec = graph.nnz() > 50'000 ? graph.executor() : Executor::cpu(1);
  Tasks::run(exec, [&](Tasks& tasks) {
    stretches = stretches_of(elimination.lowest_neighbours(tasks));
    std::atomic<std::size_t> next = 0;
    tasks.for_each(std::min(exec.threads(), static_cast<int>(stretches.size())), [&](int /*worker*/) {
      std::vector<std::int32_t> marks(order.size(), -1);
      for (std::size_t s = next++; s < stretches.size(); s = next++) {
        if (stretches[s].is_independent) elimination.eliminate(stretches[s], marks, tasks);
      }
    });
    std::vector<std::int32_t> marks(order.size(), -1);
    for (Stretch& stretch : stretches) {
      if (!stretch.is_independent) elimination.eliminate(stretch, marks, tasks);
      elimination.link_onwards(stretch);
      cost.entries += stretch.cost.entries;
      cost.multiplications += stretch.cost.multiplications;
    }
  });
  check(cost);

  Supernodes found{.nodes = {}, .rows = {}, .cost = cost};
  std::size_t count = 0;
  for (const Stretch& stretch : stretches) count += stretch.nodes.size();
  found.nodes.reserve(count);
  std::vector<std::int32_t> owners(order.size());
  for (Stretch& stretch : stretches) {
    for (const Node& node : stretch.nodes) {
      std::fill_n(&owners[node.first], node.width, static_cast<std::int32_t>(found.nodes.size()));
      found.nodes.push_back({node.first, node.width, node.parent, node.rows()});
    }
    found.rows.push_back(std::move(stretch.rows));
  }
  for (Supernode& node : found.nodes) {
    if (node.parent >= 0) node.parent = owners[node.parent];
  }
  return found;
}

}  // namespace krylith::detail::multifrontal
