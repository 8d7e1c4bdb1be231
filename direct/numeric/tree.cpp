#include "direct/numeric/assembly.hpp"
#include "direct/numeric/numerical_factors.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/moves.hpp"

namespace krylith::detail::multifrontal {
namespace {

/// Sorted by the earliest step of a forward solve at which each could end, so that the tasks in flight are those that
/// can make progress.
std::pair<std::vector<SolveTask>, std::vector<SolveTask>> solve_tasks(const std::vector<Front>& fronts) {
  std::vector<SolveTask> tasks;
  std::vector<std::int32_t> steps;
  std::vector<std::int32_t> ready(fronts.size());
  std::int32_t last = 0;
  for (std::int32_t f = 0; f < std::ssize(fronts); ++f) {
    const std::int32_t of_pivots = ceil_div(fronts[f].pivots, block_width);
    for (std::int32_t b = 0; b < of_pivots + ceil_div(fronts[f].rows - fronts[f].pivots, block_width); ++b) {
      tasks.push_back({f, b});
      steps.push_back(ready[f] + std::min(b, of_pivots));
    }
    last = std::max(last, ready[f] + of_pivots + 1);
    if (const std::int32_t parent = fronts[f].parent; parent >= 0)
      ready[parent] = std::max(ready[parent], ready[f] + of_pivots + 1);
  }
  const Indices order = stable_sort(Indices::from_vector(Executor::cpu(), std::move(steps)), last).order;
  std::vector<SolveTask> forwards;
  std::vector<SolveTask> backwards;
  forwards.reserve(tasks.size());
  for (const std::int32_t task : std::span<const std::int32_t>(order)) {
    forwards.push_back(tasks[task]);
    if (tasks[task].block * block_width < fronts[tasks[task].front].pivots) backwards.push_back(tasks[task]);
  }
  std::ranges::reverse(backwards);
  return {std::move(forwards), std::move(backwards)};
}

CsrPattern32 locate_updates(const AssemblyTree& tree, const Array<Front>& fronts, const Indices& updated,
                            Indices& in_parent) {
  const Executor& exec = fronts.executor();
  const Indices offsets = Indices::from_vector(exec, {tree.updated.offsets.begin(), tree.updated.offsets.end()});
  const Indices owners = row_indices(CsrPattern32{fronts.size(), std::ssize(tree.order), offsets, updated});
  auto slots = Indices::uninitialized(exec, updated.size());
  auto numbers = Indices::uninitialized(exec, updated.size());
  for_each(exec, updated.size(),
           LocateUpdates{fronts.data(), updated.data(), owners.data(), in_parent.data(), slots.data(), numbers.data()});
  return grouped_by_row<std::int32_t>(std::ssize(tree.order) + updated.size(), fronts.size(), slots, owners, numbers);
}

std::vector<std::int32_t> subtree_sizes_of(const std::vector<Front>& fronts) {
  std::vector<std::int32_t> of_fronts(fronts.size());
  std::vector<std::int32_t> of_positions;
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    of_fronts[f] += fronts[f].pivots;
    if (fronts[f].parent >= 0) of_fronts[fronts[f].parent] += of_fronts[f];
    of_positions.insert(of_positions.end(), fronts[f].pivots, of_fronts[f]);
  }
  return of_positions;
}

template <class X>
Array<X> copy_on(const Executor& exec, const std::vector<X>& values) {
  return Array<X>::view(Executor::cpu(), values.data(), std::ssize(values), Validate::no).to(exec);
}

}  // namespace

Tree::Tree(const AssemblyTree& tree, Schedule its_schedule, const CsrPattern32& B, const Executor& exec)
    : schedule(std::move(its_schedule)),
      fronts(copy_on(exec, schedule.fronts)),
      batched(copy_on(exec, schedule.batches.columns)),
      order(copy_on(exec, tree.order)),
      positions(Indices::from_vector(exec, factor::inverse(tree.order))),
      subtree_sizes(Indices::from_vector(exec, subtree_sizes_of(schedule.fronts))),
      entry_rows(Indices::uninitialized(exec, B.nnz())),
      updated(copy_on(exec, tree.updated.columns)),
      in_parent(Indices::uninitialized(exec, updated.size())),
      received(locate_updates(tree, fronts, updated, in_parent)),
      forwards(Array<SolveTask>::uninitialized(exec, 0)),
      backwards(forwards) {
  const Indices owners = row_indices(CsrPattern32{fronts.size(), B.cols, copy_on(exec, tree.starts), order});
  const CsrPattern32 here = exec == B.executor() ? B : on_host(B);
  for_each_entry(here.offsets, here.nnz(),
                 LocateEntries{view(), owners.data(), here.columns.data(), entry_rows.data()});
  if (!exec.is_gpu()) return;
  const auto [down, up] = solve_tasks(schedule.fronts);
  forwards = copy_on(exec, down);
  backwards = copy_on(exec, up);
}

TreeView Tree::view() const {
  return {fronts.data(),
          order.data(),
          positions.data(),
          subtree_sizes.data(),
          entry_rows.data(),
          updated.data(),
          in_parent.data(),
          received.offsets.data(),
          received.sources ? received.sources->data() : nullptr,
          received.columns.data()};
}

}  // namespace krylith::detail::multifrontal
