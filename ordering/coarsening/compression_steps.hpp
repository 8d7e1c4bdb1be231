#pragma once

#include "formats/conversion/canonical.hpp"
#include "ordering/coarsening/graph.hpp"

namespace krylith::detail::coarsening {

/// Of rows. It is the same whether or not the diagonal is stored.
struct HashOfRow {
  SortedRows A;

  constexpr std::int32_t operator()(std::int32_t i) const {
    const auto scrambled = [](std::uint32_t j) { return j * 0x9e3779b1U ^ j * 0x9e3779b1U >> 15U; };
    std::uint32_t sum = scrambled(i);
    for (std::int32_t k = A.offsets[i], end = A.offsets[i + 1]; k < end; ++k)
      sum += A.columns[k] == i ? 0 : scrambled(A.columns[k]);
    return static_cast<std::int32_t>(sum);
  }
};

/// Of rows. Identical ones are neighbours, so each finds the others among its own columns.
struct LeaderOfRow {
  SortedRows A;
  const std::int32_t* hashes;
  std::int64_t longest;

  constexpr bool is_dense(std::int32_t i) const { return A.offsets[i + 1] - A.offsets[i] > longest; }

  /// Whether the rows i and j agree in all other columns.
  constexpr bool are_identical(std::int32_t i, std::int32_t j) const {
    const std::int32_t end_a = A.offsets[i + 1];
    const std::int32_t end_b = A.offsets[j + 1];
    for (std::int32_t a = A.offsets[i], b = A.offsets[j];;) {
      if (a < end_a && b < end_b && A.columns[a] == A.columns[b]) {
        ++a;
        ++b;
      } else if (a < end_a && (A.columns[a] == i || A.columns[a] == j)) {
        ++a;
      } else if (b < end_b && (A.columns[b] == i || A.columns[b] == j)) {
        ++b;
      } else {
        return a == end_a && b == end_b;
      }
    }
  }

  constexpr std::int32_t operator()(std::int32_t i) const {
    if (is_dense(i)) return no_vertex;
    for (std::int32_t k = A.offsets[i], end = A.offsets[i + 1]; k < end && A.columns[k] < i; ++k) {
      const std::int32_t j = A.columns[k];
      if (hashes[j] == hashes[i] && !is_dense(j) && are_identical(i, j)) return j;
    }
    return i;
  }
};

struct IsLeader {
  const std::int32_t* leaders;

  constexpr std::int32_t operator()(std::int32_t i) const { return leaders[i] == i ? 1 : 0; }
};

/// Over vertices.
struct MeasureVertex {
  SortedRows A;
  const std::int32_t* leaders;
  const std::int32_t* first_rows;
  Weight* weights;
  std::int32_t* degrees;

  constexpr void operator()(std::int64_t v) const {
    const std::int32_t i = first_rows[v];
    Weight weight = 1;
    std::int32_t degree = 0;
    for (std::int32_t k = A.offsets[i], end = A.offsets[i + 1]; k < end; ++k) {
      const std::int32_t j = A.columns[k];
      weight += j != i && leaders[j] == i ? 1 : 0;
      degree += j != i && leaders[j] == j ? 1 : 0;
    }
    weights[v] = weight;
    degrees[v] = degree;
  }
};

/// Over vertices.
struct ListNeighbours {
  SortedRows A;
  const std::int32_t* first_rows;
  const std::int32_t* leaders_before;  ///< each row, and the end
  const std::int32_t* offsets;
  Row* rows;
  Vertex* adjacency;

  constexpr void operator()(std::int64_t v) const {
    const std::int32_t i = first_rows[v];
    const Row row{static_cast<std::uint32_t>(offsets[v]), static_cast<std::uint32_t>(offsets[v + 1])};
    rows[v] = row;
    std::int32_t k = A.offsets[i];
    for (std::uint32_t next = row.begin; next < row.end; ++k) {
      const std::int32_t j = A.columns[k];
      const Vertex u = leaders_before[j];
      adjacency[next] = u;
      next += j != i ? leaders_before[j + 1] - u : 0;
    }
  }
};

}  // namespace krylith::detail::coarsening
