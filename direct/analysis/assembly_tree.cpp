#include "direct/analysis/assembly_tree.hpp"

#include <numeric>

#include "core/cpu/chunks.hpp"
#include "direct/numeric/front.hpp"
#include "krylith/detail/parallel_for.hpp"

// From supernodes to fronts, by relaxed amalgamation (Ashcraft and Grimes, 1989).

namespace krylith::detail::multifrontal {
namespace {

/// The items that have each key, in rising order. Items whose key is negative are in the last list.
GrowingPattern lists_by_key(const std::vector<std::int32_t>& keys, std::size_t count) {
  GrowingPattern lists{std::vector<std::int64_t>(count + 3), std::vector<std::int32_t>(keys.size())};
  const auto list_of = [&](std::int32_t key) { return key < 0 ? count : static_cast<std::size_t>(key); };
  for (const std::int32_t key : keys) ++lists.offsets[list_of(key) + 2];
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  for (std::int32_t item = 0; item < std::ssize(keys); ++item)
    lists.columns[lists.offsets[list_of(keys[item]) + 1]++] = item;
  lists.offsets.pop_back();
  return lists;
}

std::span<std::int32_t> list(GrowingPattern& lists, std::int32_t key) {
  return {lists.columns.data() + lists.begin(key), lists.columns.data() + lists.end(key)};
}

/// In multiplications.
struct Prices {
  double a_front;
  double an_assembled_entry;
  double a_stored_zero;
};

/// What a child's pivots cost more within its parent's front than in one of their own, apart from having a front.
double cost_of_merging(double pivots, double rows, double pivots_of_parent, double rest_of_parent,
                       const Prices& prices) {
  const double rows_of_parent = pivots_of_parent + rest_of_parent;
  const double zeros = pivots * (rows_of_parent - rows);
  const double above_diagonal = pivots * std::min<double>(pivots_of_parent, 2 * block_width);
  return zeros * (rows_of_parent + rows + pivots) / 2 + prices.a_stored_zero * (zeros + above_diagonal) -
         prices.an_assembled_entry * rows * rows / 2;
}

/// The last supernode of each one's front, which stands for it.
std::vector<std::int32_t> amalgamate(const std::vector<Supernode>& nodes, const EliminationOrder& order, bool for_gpu) {
  const auto count = static_cast<std::int32_t>(nodes.size());
  std::vector<std::int32_t> parents(count);
  std::vector<std::int32_t> pivots(count);
  std::ranges::transform(nodes, parents.begin(), &Supernode::parent);
  std::ranges::transform(nodes, pivots.begin(), &Supernode::width);
  const Prices prices = for_gpu ? Prices{80'000, 40, 100} : Prices{20'000, 20, 150};
  std::vector<float> waste(count);  // a front may waste what another would cost, and no more
  GrowingPattern children = lists_by_key(parents, count);
  std::vector<std::int32_t> joins = factor::unpermuted(count);
  const auto merge = [&](std::int32_t node, std::int32_t into) {
    joins[node] = into;
    pivots[into] += pivots[node];
  };
  const auto rows = [&](std::int32_t node) { return static_cast<double>(nodes[node].rows.size()); };

  for (std::int32_t parent = 0; parent <= count; ++parent) {
    std::span<std::int32_t> own = list(children, parent);
    if (parent < count) {
      std::ranges::sort(own, std::greater{}, [&](std::int32_t child) { return std::pair(rows(child), child); });
      const bool is_paired = !order.is_paired.empty() && order.is_paired[nodes[parent].first];
      for (const std::int32_t child : own) {
        const double cost = cost_of_merging(pivots[child], rows(child), pivots[parent], rows(parent), prices);
        const double in_all = waste[parent] + waste[child] + std::max(cost, 0.0);
        if (cost > 0 && in_all > prices.a_front && !(is_paired && child == parent - 1)) continue;
        waste[parent] = static_cast<float>(in_all);
        merge(child, parent);
      }
    }
    // A dense row or many independent blocks leave a crowd of tiny siblings, which can share fronts.
    if (own.size() < 64) continue;
    std::ranges::sort(own, std::greater{});
    std::int32_t shared = -1;
    for (const std::int32_t child : own) {
      if (joins[child] != child || pivots[child] + rows(child) > 8) continue;
      if (shared >= 0 && pivots[shared] + pivots[child] <= (for_gpu ? block_width : 8)) {
        merge(child, shared);
      } else {
        shared = child;
      }
    }
  }
  for (std::int32_t node = count - 1; node >= 0; --node) joins[node] = joins[joins[node]];
  return joins;
}

/// Numbers the fronts in postorder, and returns each supernode's.
std::vector<std::int32_t> number_fronts(const std::vector<Supernode>& nodes, const std::vector<std::int32_t>& tops,
                                        std::vector<std::int32_t>& parents) {
  const auto count = static_cast<std::int32_t>(nodes.size());
  const auto above = [&](std::int32_t top) { return nodes[top].parent < 0 ? count : tops[nodes[top].parent]; };
  std::vector<std::int32_t> sizes(count + 1);
  for (std::int32_t top = 0; top < count; ++top) {
    if (tops[top] == top) sizes[above(top)] += ++sizes[top];
  }
  parents.resize(sizes[count]);
  std::vector<std::int32_t> fronts(count + 1, -1);
  std::vector<std::int32_t> unused(count + 1, sizes[count]);  // the end of what is left of each subtree's numbers
  for (std::int32_t node = count - 1; node >= 0; --node) {
    if (tops[node] == node) {
      unused[node] = fronts[node] = unused[above(node)] - 1;
      unused[above(node)] -= sizes[node];
      parents[fronts[node]] = fronts[above(node)];
    }
    fronts[node] = fronts[tops[node]];
  }
  fronts.pop_back();
  return fronts;
}

/// Where a pair would lie in two blocks of pivots, the last single position before it moves behind it.
void keep_pairs_within_blocks(std::span<std::int32_t> positions, const std::vector<bool>& is_paired) {
  for (std::size_t edge = block_width; edge < positions.size(); edge += block_width) {
    if (!is_paired[positions[edge]]) continue;
    std::size_t single = edge - 2;
    while (single >= 2 && is_paired[positions[single]]) single -= 2;
    std::rotate(&positions[single], &positions[single + 1], &positions[edge] + 1);
  }
}

/// A front updates the rows of those members whose parents lie outside it.
GrowingPattern updated_rows(const Executor& exec, const std::vector<Supernode>& nodes,
                            const std::vector<std::int32_t>& fronts, GrowingPattern& members,
                            const Permutation& new_positions) {
  const std::int32_t count = members.rows() - 1;
  const cpu::Ranges ranges(count, std::max(count / 128, 256));
  std::vector<GrowingPattern> parts(ranges.count());
  parallel_for(exec, ranges.count(), [&](std::int64_t index) {
    const int part = static_cast<int>(index);
    std::vector<std::int32_t>& rows = parts[part].columns;
    for (auto front = static_cast<std::int32_t>(ranges.begin(part)); front < ranges.end(part); ++front) {
      for (const std::int32_t node : list(members, front)) {
        if (nodes[node].parent < 0 || fronts[nodes[node].parent] == front) continue;
        for (const std::int32_t row : nodes[node].rows) rows.push_back(new_positions[row]);
      }
      const auto own = rows.begin() + parts[part].offsets.back();
      std::sort(own, rows.end());
      rows.erase(std::unique(own, rows.end()), rows.end());
      parts[part].end_row();
    }
  });
  GrowingPattern all;
  for (const GrowingPattern& part : parts) {
    for (std::int32_t i = 0; i < part.rows(); ++i)
      all.offsets.push_back(all.offsets.back() + part.end(i) - part.begin(i));
  }
  all.columns.reserve(all.offsets.back());
  for (const GrowingPattern& part : parts)
    all.columns.insert(all.columns.end(), part.columns.begin(), part.columns.end());
  return all;
}

}  // namespace

AssemblyTree assembly_tree(const CsrPattern32& graph, const EliminationOrder& order, bool for_gpu,
                           const CostCheck& check) {
  AssemblyTree tree;
  const Supernodes supernodes = find_supernodes(graph, order.vertices, check);
  const std::vector<Supernode>& nodes = supernodes.nodes;
  tree.cost = supernodes.cost;
  const std::vector<std::int32_t> fronts = number_fronts(nodes, amalgamate(nodes, order, for_gpu), tree.parents);
  const auto count = static_cast<std::int32_t>(tree.parents.size());
  GrowingPattern members = lists_by_key(fronts, count);

  Permutation old_positions;
  old_positions.reserve(order.vertices.size());
  tree.starts = {0};
  for (std::int32_t front = 0; front < count; ++front) {
    for (const std::int32_t node : list(members, front)) {
      for (std::int32_t j = 0; j < nodes[node].width; ++j) old_positions.push_back(nodes[node].first + j);
    }
    if (!order.is_paired.empty())
      keep_pairs_within_blocks(std::span(old_positions).subspan(tree.starts.back()), order.is_paired);
    tree.starts.push_back(static_cast<std::int32_t>(old_positions.size()));
  }
  const Permutation new_positions = factor::inverse(old_positions);
  tree.order = std::move(old_positions);
  for (std::int32_t& vertex : tree.order) vertex = order.vertices[vertex];

  tree.updated = updated_rows(graph.executor(), nodes, fronts, members, new_positions);
  return tree;
}

}  // namespace krylith::detail::multifrontal
