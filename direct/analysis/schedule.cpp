#include "direct/analysis/schedule.hpp"

#include <array>
#include <map>

#include "krylith/error.hpp"

namespace krylith::detail::multifrontal {
namespace {

/// Ranges of one array, each placed in the first gap that fits.
class FirstFit {
 public:
  std::int64_t take(std::int64_t size) {
    std::int64_t start = 0;
    for (const auto& [begin, end] : taken_) {
      if (begin - start >= size) break;
      start = end;
    }
    taken_[start] = start + size;
    peak_ = std::max(peak_, start + size);
    return start;
  }

  void release(std::int64_t start) { taken_.erase(start); }
  std::int64_t peak() const { return peak_; }

 private:
  std::map<std::int64_t, std::int64_t> taken_;
  std::int64_t peak_ = 0;
};

std::vector<Subtree> subtrees_below(double most_work, const std::vector<Front>& fronts) {
  const auto count = static_cast<std::int32_t>(fronts.size());
  std::vector<double> work(count);
  std::vector<std::int32_t> first = factor::unpermuted(count);
  for (std::int32_t f = 0; f < count; ++f) {
    work[f] += fronts[f].multiplications();
    if (const std::int32_t parent = fronts[f].parent; parent >= 0) {
      work[parent] += work[f];
      first[parent] = std::min(first[parent], first[f]);
    }
  }
  std::vector<Subtree> subtrees;
  for (std::int32_t f = 0; f < count; ++f) {
    const std::int32_t parent = fronts[f].parent;
    if (work[f] <= most_work && (parent < 0 || work[parent] > most_work)) subtrees.push_back({first[f], f});
  }
  return subtrees;
}

void place_on_stacks(Subtree& subtree, std::vector<Front>& fronts) {
  std::vector<int> stack(subtree.root - subtree.first + 1);
  std::vector<std::int64_t> of_children(stack.size());
  for (std::int32_t f = subtree.root - 1; f >= subtree.first; --f)
    stack[f - subtree.first] = 1 - stack[fronts[f].parent - subtree.first];
  std::array<std::int64_t, 2> heights{};
  for (std::int32_t f = subtree.first; f < subtree.root; ++f) {
    const int own = stack[f - subtree.first];
    const std::int64_t size = fronts[f].contribution_size();
    heights[own] += size;
    fronts[f].contribution = own == 0 ? heights[0] - size : -heights[1];
    subtree.upwards = std::max(subtree.upwards, heights[0]);
    subtree.downwards = std::max(subtree.downwards, heights[1]);
    heights[1 - own] -= of_children[f - subtree.first];
    of_children[fronts[f].parent - subtree.first] += size;
  }
}

struct Batch {
  std::vector<std::int32_t> fronts;
  std::int64_t consumer;  ///< the batch that holds their parents, or -1
};

/// Level by level from the roots, so that a batch's contributions are all consumed at once. Where the next level's
/// would exceed `most_entries`, a batch is halved, and one half's descendants wait for the other's to be gone. Parents
/// come first.
std::vector<Batch> batches_from_the_roots(const std::vector<Front>& fronts, const std::vector<bool>& is_batched,
                                          std::int64_t most_entries) {
  std::vector<std::int32_t> first_child(fronts.size(), -1);
  std::vector<std::int32_t> sibling(fronts.size());
  std::vector<Batch> waiting{{{}, -1}};
  for (std::int32_t f = 0; f < std::ssize(fronts); ++f) {
    if (!is_batched[f]) continue;
    if (fronts[f].parent < 0) waiting[0].fronts.push_back(f);
    if (fronts[f].parent >= 0) sibling[f] = std::exchange(first_child[fronts[f].parent], f);
  }
  std::vector<Batch> batches;
  while (!waiting.empty()) {
    Batch batch = std::move(waiting.back());
    waiting.pop_back();
    if (batch.fronts.empty()) continue;
    Batch children{{}, std::ssize(batches)};
    std::int64_t entries = 0;
    for (const std::int32_t f : batch.fronts) {
      for (std::int32_t child = first_child[f]; child >= 0; child = sibling[child]) {
        children.fronts.push_back(child);
        entries += fronts[child].contribution_size();
      }
    }
    if (entries > most_entries && batch.fronts.size() > 1) {
      const auto middle = batch.fronts.begin() + std::ssize(batch.fronts) / 2;
      waiting.push_back({{batch.fronts.begin(), middle}, batch.consumer});
      waiting.push_back({{middle, batch.fronts.end()}, batch.consumer});
    } else {
      batches.push_back(std::move(batch));
      waiting.push_back(std::move(children));
    }
  }
  return batches;
}

}  // namespace

Schedule::Schedule(const AssemblyTree& tree, const Executor& exec) {
  if (tree.updated.nnz() + std::ssize(tree.order) >= std::numeric_limits<std::int32_t>::max())
    throw OutOfMemory("the factorisation's fronts would have more than 2^31 rows in all");
  fronts.reserve(tree.parents.size());
  for (std::int32_t f = 0; f < std::ssize(tree.parents); ++f) {
    const std::int32_t pivots = tree.starts[f + 1] - tree.starts[f];
    const auto updates = static_cast<std::int32_t>(tree.updated.begin(f));
    const Front& front = fronts.emplace_back(Front{tree.starts[f], pivots,
                                                   pivots + static_cast<std::int32_t>(tree.updated.end(f)) - updates,
                                                   updates, tree.parents[f], panel_entries, 0});
    panel_entries += front.panel_size();
    multiplications += front.multiplications();
  }

  FirstFit memory;
  const auto place = [&](const std::vector<std::int32_t>& together) {
    std::int64_t size = 1;
    for (const std::int32_t f : together) size += fronts[f].contribution_size();
    const std::int64_t start = memory.take(size);
    for (std::int64_t next = start; const std::int32_t f : together)
      fronts[f].contribution = std::exchange(next, next + fronts[f].contribution_size());
    return start;
  };

  std::vector<bool> is_batched(fronts.size(), true);
  if (!exec.is_gpu()) {
    // Who eliminates a front doesn't change its arithmetic, so this may depend on the threads.
    const double share = exec.threads() == 1 ? multiplications : multiplications / (8 * exec.threads());
    subtrees = subtrees_below(std::max(share, 1e6), fronts);
    std::vector<std::int32_t> roots;
    for (Subtree& subtree : subtrees) {
      place_on_stacks(subtree, fronts);
      std::fill(is_batched.begin() + subtree.first, is_batched.begin() + subtree.root + 1, false);
      roots.push_back(subtree.root);
    }
    place(roots);
  }

  std::vector<Batch> all =
      batches_from_the_roots(fronts, is_batched, std::max<std::int64_t>(panel_entries / 8, 1 << 26));
  std::vector<std::vector<std::int64_t>> consumed(all.size());
  for (std::int64_t b = std::ssize(all) - 1; b >= 0; --b) {
    std::vector<std::int32_t>& own = all[b].fronts;
    std::ranges::sort(own, {}, [&](std::int32_t f) { return std::pair(-fronts[f].pivots, f); });
    const std::int64_t start = place(own);
    if (all[b].consumer >= 0) consumed[all[b].consumer].push_back(start);
    for (const std::int64_t earlier : consumed[b]) memory.release(earlier);
    batches.columns.insert(batches.columns.end(), own.begin(), own.end());
    batches.end_row();
  }
  contribution_entries = memory.peak();
}

}  // namespace krylith::detail::multifrontal
