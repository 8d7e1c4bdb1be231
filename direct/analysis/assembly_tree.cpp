#include "direct/analysis/assembly_tree.hpp"

#include <numeric>

#include "direct/numeric/front.hpp"
#include "ordering/dissection/tasks.hpp"

// From supernodes to fronts, by relaxed amalgamation (Ashcraft and Grimes, 1989).

namespace krylith::detail::multifrontal {
namespace {

using dissection::Tasks;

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

/// Whether a child's pivots cost less within its parent's front than in one of their own. The prices are in
/// multiplications.
bool merging_pays(double pivots, double rows, double rows_of_parent, bool for_gpu) {
  const double a_front = for_gpu ? 30'000 : 8'000;
  const double an_assembled_entry = for_gpu ? 30 : 20;
  const double a_stored_zero = for_gpu ? 60 : 25;
  const double zeros = pivots * (rows_of_parent - rows);
  return zeros * (a_stored_zero + (rows_of_parent + rows + pivots) / 2) <=
         a_front + an_assembled_entry * rows * rows / 2;
}

/// The last supernode of each one's front, which stands for it.
std::vector<std::int32_t> amalgamate(const std::vector<Supernode>& nodes, const EliminationOrder& order, bool for_gpu) {
  const auto count = static_cast<std::int32_t>(nodes.size());
  std::vector<std::int32_t> parents(count);
  std::vector<std::int32_t> pivots(count);
  std::ranges::transform(nodes, parents.begin(), &Supernode::parent);
  std::ranges::transform(nodes, pivots.begin(), &Supernode::width);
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
        if ((is_paired && child == parent - 1) ||
            merging_pays(pivots[child], rows(child), pivots[parent] + rows(parent), for_gpu))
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

}  // namespace

AssemblyTree assembly_tree(const CsrPattern32& graph, const EliminationOrder& order, bool for_gpu,
                           const std::function<void(const Cost&)>& check) {
  AssemblyTree tree;
  const std::vector<Supernode> nodes = find_supernodes(graph, order.vertices, tree.cost, check);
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

  // A front updates the rows of those members whose parents lie outside it.
  std::vector<std::vector<std::int32_t>> rows(count);
  Tasks::run(graph.executor(), [&](Tasks& tasks) {
    tasks.for_ranges(count, 16 * graph.rows, [&](std::int32_t begin, std::int32_t end) {
      for (std::int32_t front = begin; front < end; ++front) {
        for (const std::int32_t node : list(members, front)) {
          if (nodes[node].parent < 0 || fronts[nodes[node].parent] == front) continue;
          for (const std::int32_t row : nodes[node].rows) rows[front].push_back(new_positions[row]);
        }
        std::ranges::sort(rows[front]);
        rows[front].erase(std::ranges::unique(rows[front]).begin(), rows[front].end());
      }
    });
  });
  for (const auto& own : rows) tree.updated.offsets.push_back(tree.updated.offsets.back() + std::ssize(own));
  tree.updated.columns.reserve(tree.updated.offsets.back());
  for (const auto& own : rows) tree.updated.columns.insert(tree.updated.columns.end(), own.begin(), own.end());
  return tree;
}

}  // namespace krylith::detail::multifrontal
