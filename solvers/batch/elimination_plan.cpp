#include "solvers/batch/elimination_plan.hpp"

#include <numeric>

#include "algebra/sum.hpp"
#include "formats/conversion/moves.hpp"
#include "ordering/ordering.hpp"

namespace krylith::detail::batch {
namespace {

using factor::Permutation;
using List = std::vector<std::int32_t>;

constexpr std::int64_t most_terms = 4'000'000;

/// Column p of L, from its diagonal down, as row p. Nothing if there would be too many terms.
std::optional<GrowingPattern> columns_of_factor(const SortedRows& graph, const Permutation& order) {
  const Permutation positions = factor::inverse(order);
  const auto n = static_cast<std::int32_t>(order.size());
  GrowingPattern L;
  List marks(n, -1);
  List first_child(n, -1);
  List sibling(n);
  std::int64_t terms = 0;
  for (std::int32_t p = 0; p < n; ++p) {
    const auto add = [&](std::int32_t i) {
      if (i > p && std::exchange(marks[i], p) != p) L.add(i);
    };
    L.add(p);
    for (std::int32_t k = graph.offsets[order[p]]; k < graph.offsets[order[p] + 1]; ++k)
      add(positions[graph.columns[k]]);
    for (std::int32_t child = first_child[p]; child >= 0; child = sibling[child]) {
      for (std::int64_t k = L.begin(child); k < L.end(child); ++k) add(L.columns[k]);
    }
    std::sort(L.columns.begin() + L.begin(p), L.columns.end());
    L.end_row();
    const std::int64_t length = L.end(p) - L.begin(p);
    if (length > 1) sibling[p] = std::exchange(first_child[L.columns[L.begin(p) + 1]], p);
    terms += length * (length + 1) / 2;
    if (terms > most_terms) return std::nullopt;
  }
  return L;
}

/// Reorders the pivots by their heights in the elimination tree, which keeps the fill. Returns where each level starts.
List sort_by_level(const GrowingPattern& L, Permutation& order) {
  List heights(order.size());
  for (std::int32_t p = 0; p < L.rows(); ++p) {
    if (L.end(p) - L.begin(p) == 1) continue;
    std::int32_t& of_parent = heights[L.columns[L.begin(p) + 1]];
    of_parent = std::max(of_parent, heights[p] + 1);
  }
  List starts(std::ranges::max(heights) + 2);
  for (const std::int32_t height : heights) ++starts[height + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  List next = starts;
  const Permutation before = order;
  for (std::int32_t p = 0; p < L.rows(); ++p) order[next[heights[p]]++] = before[p];
  return starts;
}

/// A counting sort. for_each(visit) must call visit(key, numbers...) for the same items both times that it is run.
/// The items get `room` for so many more numbers.
template <int Numbers, class ForEach>
std::pair<List, List> lists_by_key(std::int64_t keys, const ForEach& for_each, std::size_t room = 0) {
  List starts(keys + 2);
  for_each([&](std::int32_t key, auto... /*numbers*/) { ++starts[key + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  List items;
  items.reserve(std::size_t{Numbers} * starts.back() + room);
  items.resize(std::size_t{Numbers} * starts.back());
  for_each([&](std::int32_t key, auto... numbers) {
    std::int32_t* to = items.data() + std::ptrdiff_t{Numbers} * starts[key + 1]++;
    ((*to++ = numbers), ...);
  });
  starts.pop_back();
  return {std::move(starts), std::move(items)};
}

}  // namespace

std::optional<EliminationPlan> EliminationPlan::make(const CsrPattern32& A, const Permutation& column_of_row,
                                                     const Executor& exec) {
  if (A.rows == 0 || A.nnz() > most_terms) return std::nullopt;
  CsrPattern32 matched = A;
  matched.columns = gathered(Indices::from_vector(A.executor(), factor::inverse(column_of_row)), A.columns);
  CsrPattern32 sorted = transposed(matched);
  sorted.sources.reset();
  const CsrPattern32 graph = symmetrised(sorted, "solve_batch");
  Permutation rows = factor::order(graph, graph, Ordering::amd);
  const std::optional<GrowingPattern> unsorted = columns_of_factor(rows_of(graph), rows);
  if (!unsorted) return std::nullopt;
  const List level_starts = sort_by_level(*unsorted, rows);
  const GrowingPattern L = columns_of_factor(rows_of(graph), rows).value();

  const List starts(L.offsets.begin(), L.offsets.end());
  const List& slot_rows = L.columns;
  List columns;
  for (const std::int32_t row : rows) columns.push_back(column_of_row[row]);
  List slot_pivots;
  List entries;
  for (std::int32_t p = 0; p < L.rows(); ++p) {
    for (std::int32_t s = starts[p]; s < starts[p + 1]; ++s) {
      slot_pivots.push_back(p);
      entries.push_back(rows_of(A).find(rows[slot_rows[s]], columns[p]));
      entries.push_back(rows_of(A).find(rows[p], columns[slot_rows[s]]));
    }
  }
  const auto [left_starts, left] = lists_by_key<1>(L.rows(), [&](const auto& visit) {
    for (std::int32_t s = 0; s < L.nnz(); ++s) {
      if (slot_rows[s] != slot_pivots[s]) visit(slot_rows[s], s);
    }
  });
  List slot_in_column(L.rows());
  const auto for_each_term = [&](const auto& visit) {
    for (std::int32_t p = 0; p < L.rows(); ++p) {
      for (std::int32_t s = starts[p]; s < starts[p + 1]; ++s) slot_in_column[slot_rows[s]] = s;
      for (const std::int32_t of_pivot : std::span(left).first(left_starts[p + 1]).subspan(left_starts[p])) {
        for (std::int32_t s = of_pivot, end = starts[slot_pivots[of_pivot] + 1]; s < end; ++s)
          visit(slot_in_column[slot_rows[s]], s, of_pivot);
      }
    }
  };
  // The terms are most of the plan, so the other lists join them.
  auto [term_starts, all] = lists_by_key<2>(L.nnz(), for_each_term, /*room=*/6 * (L.nnz() + L.rows()));

  const std::array<const List*, 10> lists{&level_starts, &rows,      &columns,     &starts,  &left_starts,
                                          &left,         &slot_rows, &slot_pivots, &entries, &term_starts};
  std::array<std::int64_t, lists.size()> places{};
  for (std::size_t k = 0; k < lists.size(); ++k) {
    places[k] = std::ssize(all);
    all.insert(all.end(), lists[k]->begin(), lists[k]->end());
  }
  const Indices uploaded = Indices::from_vector(exec, std::move(all));
  const auto at = [&](const List& list) {
    return uploaded.data() + places[std::ranges::find(lists, &list) - lists.begin()];
  };
  return EliminationPlan(
      uploaded, {L.rows(), static_cast<std::int32_t>(level_starts.size() - 1), static_cast<std::int32_t>(L.nnz()),
                 at(level_starts), at(rows), at(columns), at(starts), at(left_starts), at(left), at(slot_rows),
                 at(slot_pivots), at(entries), at(term_starts), uploaded.data()});
}

}  // namespace krylith::detail::batch
