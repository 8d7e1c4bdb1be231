#pragma once

#include "preconditioners/structure/nodes.hpp"

// The linear elements within higher-order ones. A node on an edge or a face lies in only some of the elements around
// each of its vertices, so a vertex is a node whose pattern no other contains.

namespace krylith::detail::structure {

/// From a sample of rows. Over ranks, it looks into other ranks' rows only if A comes `with_ghost_rows`.
bool has_higher_order_nodes(const Matrix<double>& A, Nodes nodes);

struct VertexLevel {
  Matrix<float> interpolation;  ///< with at most two weights a row
  Indices rows;                 ///< that stay, in order
  bool is_hierarchical;         ///< the other unknowns are corrections, which are zero for a linear function
};

/// The unknowns must be interleaved. Nothing if it would keep too many of them.
std::optional<VertexLevel> find_vertex_level(const Matrix<double>& A, int kinds);

/// Whether row j has all of row i's columns, and more.
KRYLITH_PORTABLE bool contains(const SortedRows& A, std::int32_t j, std::int32_t i) {
  std::int32_t spare = (A.offsets[j + 1] - A.offsets[j]) - (A.offsets[i + 1] - A.offsets[i]);
  if (spare <= 0 || spare > longest_sampled || A.columns[A.offsets[j + 1] - 1] < A.columns[A.offsets[i + 1] - 1])
    return false;
  for (std::int32_t k = A.offsets[i], other = A.offsets[j]; k < A.offsets[i + 1]; ++k, ++other) {
    const std::int32_t column = A.columns[k];
    for (; spare > 0 && A.columns[other] < column; --spare) ++other;
    if (A.columns[other] != column) return false;
  }
  return true;
}

/// Over samples of rows, by teams: it counts those that another of their kind contains.
struct CountContained {
  using Sums = Total;
  SortedRows A;
  std::int64_t known_rows;
  GlobalNumbers numbers;
  Nodes nodes;

  constexpr int kind_of(std::int32_t j) const { return nodes.kind_of(static_cast<std::int32_t>(numbers(j))); }

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t sample, bool counts, Sums& sums) const {
    const auto i = static_cast<std::int32_t>(mix(sample) % A.rows);
    const std::int32_t length = A.offsets[i + 1] - A.offsets[i];
    const std::int32_t end = length > 4 && length <= longest_sampled ? A.offsets[i + 1] : 0;
    bool found = false;
    for (std::int32_t k = A.offsets[i] + team.lane; k < end && !found; k += team.size)
      found = A.columns[k] < known_rows && kind_of(A.columns[k]) == kind_of(i) && contains(A, A.columns[k], i);
    if (team.max(found ? 1 : 0) > 0 && counts) ++sums.value;
  }
};

/// A row with only its diagonal is fixed, and takes no part.
struct IsVertex {
  SortedRows A;

  KRYLITH_PORTABLE std::int32_t operator()(std::int32_t i) const {
    if (A.offsets[i + 1] - A.offsets[i] <= 1) return 0;
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      if (contains(A, A.columns[k], i)) return 0;
    }
    return 1;
  }
};

/// The vertices that contain a node: the two ends of its edge, and at a boundary up to a whole tetrahedron's.
struct alignas(16) Containers {
  std::array<std::int32_t, 4> vertices{-1, -1, -1, -1};

  constexpr bool has(std::int32_t v) const {
    return vertices[0] == v || vertices[1] == v || vertices[2] == v || vertices[3] == v;
  }
};

/// Over nodes.
struct FindContainers {
  SortedRows A;
  const std::int32_t* is_vertex;
  Containers* containers;

  KRYLITH_PORTABLE void operator()(std::int64_t node) const {
    const auto i = static_cast<std::int32_t>(node);
    Containers found;
    std::size_t count = 0;
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1] && is_vertex[i] == 0; ++k) {
      const std::int32_t j = A.columns[k];
      if (is_vertex[j] == 0 || !contains(A, j, i)) continue;
      if (count < found.vertices.size()) found.vertices[count] = j;
      ++count;
    }
    containers[i] = count <= found.vertices.size() ? found : Containers{};
  }
};

/// The coarse nodes that a node is the mean of, or -1. One that stays is its own first.
using Parents = std::array<std::int32_t, 2>;

/// Over nodes. The midpoint of two vertices is the longest row that both contain. A node that is in doubt stays, since
/// wrong parents cost far more than a few more coarse rows.
struct FindMidpoints {
  SortedRows A;
  const Containers* containers;
  Parents* parents;

  KRYLITH_PORTABLE bool is_longest_within(std::int32_t i, std::int32_t v, std::int32_t w) const {
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const std::int32_t j = A.columns[k];
      const Containers of_j = containers[j];
      if (j != i && of_j.has(v) && of_j.has(w) && A.offsets[j + 1] - A.offsets[j] >= A.offsets[i + 1] - A.offsets[i])
        return false;
    }
    return true;
  }

  KRYLITH_PORTABLE void operator()(std::int64_t node) const {
    const auto i = static_cast<std::int32_t>(node);
    const auto own = containers[i].vertices;
    Parents found{};
    int pairs = 0;
    for (int second = 1; second < 4 && own[second] >= 0; ++second) {
      for (int first = 0; first < second; ++first) {
        if (!is_longest_within(i, own[first], own[second])) continue;
        found = {own[first], own[second]};
        ++pairs;
      }
    }
    parents[i] = pairs == 1 ? found : Parents{A.offsets[i + 1] - A.offsets[i] > 1 ? i : -1, -1};
  }
};

KRYLITH_PORTABLE double sum_over_vertices(const Rows<double>& A, const std::int32_t* is_vertex, std::int64_t i) {
  double sum = 0;
  for_each_in_row(A, i, [&](std::int32_t j, double a) { sum += is_vertex[j] * a; });
  return sum;
}

/// Over samples of nodes. In a hierarchical basis the constant function is 1 only at the vertices.
struct VoteOnHierarchy {
  using Sums = Total;
  Rows<double> A;
  const std::int32_t* is_vertex;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto i = static_cast<std::int64_t>(mix(sample) % A.rows);
    double sum = 0;
    for_each_in_row(A, i, [&](std::int32_t /*j*/, double a) { sum += a; });
    sums.value += std::abs(sum_over_vertices(A, is_vertex, i)) < std::abs(sum) ? 1 : -1;
  }
};

/// Over the nodes of a hierarchical basis. A corner that another vertex contains is missed in that constant.
struct KeepVertices {
  Rows<double> A;
  const std::int32_t* is_vertex;
  Parents* parents;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const bool stays = is_vertex[i] != 0 || sum_over_vertices(A, is_vertex, i) / entry(A, i, i) < -0.5;
    parents[i] = {stays ? static_cast<std::int32_t>(i) : -1, -1};
  }
};

// These go over unknowns.

struct Stays {
  const Parents* parents;
  int kinds;

  constexpr std::int32_t operator()(std::int32_t i) const { return parents[i / kinds][0] == i / kinds ? 1 : 0; }
};

struct CountParents {
  const Parents* parents;
  int kinds;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return (parents[i / kinds][0] >= 0 ? 1 : 0) + (parents[i / kinds][1] >= 0 ? 1 : 0);
  }
};

struct ListParents {
  const Parents* parents;
  std::int64_t kinds;
  const std::int32_t* numbers;  ///< of each node's first coarse unknown
  const std::int32_t* offsets;
  std::int32_t* columns;
  float* weights;

  constexpr void operator()(std::int64_t i) const {
    const std::int32_t count = offsets[i + 1] - offsets[i];
    for (std::int32_t k = 0; k < count; ++k) {
      columns[offsets[i] + k] = numbers[parents[i / kinds][k]] + static_cast<std::int32_t>(i % kinds);
      weights[offsets[i] + k] = 1 / static_cast<float>(count);
    }
  }
};

}  // namespace krylith::detail::structure
