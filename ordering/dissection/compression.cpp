#include "ordering/dissection/compression.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace krylith::detail::dissection {
namespace {

using Columns = std::span<const std::int32_t>;

/// The same whether or not the diagonal is stored.
std::uint32_t row_hash(Columns columns, std::int32_t row) {
  const auto scrambled = [](std::uint32_t j) { return j * 0x9e3779b1U ^ j * 0x9e3779b1U >> 15U; };
  std::uint32_t sum = scrambled(row);
  for (const std::int32_t j : columns) sum += j == row ? 0 : scrambled(j);
  return sum;
}

/// Whether the rows i and j, which are neighbours, agree in all other columns.
bool are_identical(Columns of_i, Columns of_j, std::int32_t i, std::int32_t j) {
  if (std::ranges::equal(of_i, of_j)) return true;
  const auto is_other = [=](std::int32_t column) { return column != i && column != j; };
  for (auto a = of_i.begin(), b = of_j.begin();; ++a, ++b) {
    a = std::find_if(a, of_i.end(), is_other);
    b = std::find_if(b, of_j.end(), is_other);
    if (a == of_i.end() || b == of_j.end()) return a == of_i.end() && b == of_j.end();
    if (*a != *b) return false;
  }
}

}  // namespace

CompressedGraph::CompressedGraph(Tasks& tasks, const CsrPattern32& pattern)
    : offsets_(pattern.offsets.data()), columns_(pattern.columns.data()), leaders_(pattern.rows) {
  const auto rows = static_cast<std::int32_t>(pattern.rows);
  find_leaders(tasks, rows, pattern.nnz());
  const Selection leaders = select(tasks, rows, [&](std::int32_t i) { return leaders_[i] == i; });
  first_rows_ = leaders.members;

  const Buffer<Weight> weights(leaders.size);
  tasks.for_vertices(leaders.size, [&](Vertex v) { weights[v] = 1; });
  if (leaders.size < rows) {
    tasks.for_vertices(rows, [&](std::int32_t i) {
      if (leaders_[i] != i && leaders_[i] != no_vertex) ++std::atomic_ref(weights[leaders.places[leaders_[i]]]);
    });
    for (std::int32_t i = 0; i < rows; ++i) {
      if (leaders_[i] == no_vertex) dense_rows_.push_back(i);
    }
  }
  graph_ = induced_subgraph(tasks, [this](std::int32_t i) { return columns_of(i); }, leaders, weights);
}

// Identical rows are neighbours, so each finds the others among its own columns.
void CompressedGraph::find_leaders(Tasks& tasks, std::int32_t rows, std::int64_t entries) {
  // AMD's rule, but a row that is not far above the mean belongs to a mesh with many unknowns a node.
  const double mean_length = static_cast<double>(entries) / std::max(rows, 1);
  const auto longest = static_cast<std::size_t>(10 * std::max(std::sqrt(rows), mean_length));

  const Buffer<std::uint32_t> hashes(rows);
  tasks.for_ranges(rows, entries, [&](std::int32_t first, std::int32_t last) {
    for (std::int32_t i = first; i < last; ++i) hashes[i] = row_hash(columns_of(i), i);
  });
  const auto leader_of = [&](std::int32_t i) {
    const Columns columns = columns_of(i);
    if (columns.size() > longest) return no_vertex;
    for (const std::int32_t j : columns) {
      if (j >= i) break;
      if (hashes[j] == hashes[i] && columns_of(j).size() <= longest && are_identical(columns, columns_of(j), i, j)) {
        return j;
      }
    }
    return i;
  };
  tasks.for_ranges(rows, entries, [&](std::int32_t first, std::int32_t last) {
    for (std::int32_t i = first; i < last; ++i) leaders_[i] = leader_of(i);
  });
}

std::int32_t* CompressedGraph::list_rows(Vertex v, std::int32_t* place) const {
  std::int32_t* const end = place + graph_.weights[v];
  const std::int32_t leader = first_rows_[v];
  *place++ = leader;
  if (place == end) return end;
  for (auto j = std::ranges::upper_bound(columns_of(leader), leader); place < end; ++j) {
    if (leaders_[*j] == leader) *place++ = *j;
  }
  return end;
}

}  // namespace krylith::detail::dissection
