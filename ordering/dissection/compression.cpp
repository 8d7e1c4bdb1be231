#include "ordering/dissection/compression.hpp"

#include <algorithm>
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

CompressedGraph compress(Tasks& tasks, const CsrPattern32& pattern) {
  const auto rows = static_cast<std::int32_t>(pattern.rows);
  const auto columns_of = [offsets = pattern.offsets.data(), columns = pattern.columns.data()](std::int32_t i) {
    return Columns(columns + offsets[i], columns + offsets[i + 1]);
  };
  // AMD's rule, but a row that is not far above the mean belongs to a mesh with many unknowns a node.
  const double mean_length = static_cast<double>(pattern.nnz()) / std::max(rows, 1);
  const auto longest = static_cast<std::size_t>(10 * std::max(std::sqrt(rows), mean_length));

  const Buffer<std::uint32_t> hashes(rows);
  tasks.for_ranges(rows, pattern.nnz(), [&](std::int32_t first, std::int32_t last) {
    for (std::int32_t i = first; i < last; ++i) hashes[i] = row_hash(columns_of(i), i);
  });

  // Identical rows are neighbours, so each finds the first of its set among its own columns.
  const Buffer<std::int32_t> leaders(rows);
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
  tasks.for_ranges(rows, pattern.nnz(), [&](std::int32_t first, std::int32_t last) {
    for (std::int32_t i = first; i < last; ++i) leaders[i] = leader_of(i);
  });

  CompressedGraph compressed{{}, Buffer<std::int32_t>(rows), Buffer<std::int32_t>(rows), {}};
  const Buffer<Vertex> places(rows);
  const Buffer<Weight> weights(rows);
  const Buffer<std::int32_t> last_rows(rows);
  Vertex size = 0;
  for (std::int32_t i = 0; i < rows; ++i) {
    places[i] = leaders[i] == i ? size : no_vertex;
    if (leaders[i] == no_vertex) {
      compressed.dense_rows.push_back(i);
    } else if (leaders[i] == i) {
      compressed.first_rows[size] = last_rows[size] = i;
      weights[size++] = 1;
    } else {
      const Vertex v = places[leaders[i]];
      compressed.next_rows[last_rows[v]] = i;
      last_rows[v] = i;
      ++weights[v];
    }
  }
  compressed.graph =
      induced_subgraph(tasks, columns_of, std::span(compressed.first_rows.data(), size), places.data(), weights);
  return compressed;
}

}  // namespace krylith::detail::dissection
