#pragma once

#include <cstdint>
#include <optional>

#include "formats/conversion/pattern.hpp"

// Coarsening a graph, on any executor.

namespace krylith::detail::coarsening {

using Vertex = std::int32_t;
using Weight = std::int32_t;

inline constexpr Vertex no_vertex = -1;

/// Where a vertex's neighbours lie. There may be gaps between rows, so the host builds a graph in one pass from bounds
/// on their lengths.
struct Row {
  std::uint32_t begin;
  std::uint32_t end;

  constexpr std::int32_t length() const { return static_cast<std::int32_t>(end - begin); }
};

inline Row* rows_in(Indices& bounds) { return reinterpret_cast<Row*>(bounds.data()); }

/// A Graph as kernels see it.
struct GraphView {
  Vertex size;
  const Weight* weights;
  const Row* rows;
  const Vertex* adjacency;
  const Weight* edge_weights;

  constexpr Weight edge_weight(std::uint32_t k) const { return edge_weights != nullptr ? edge_weights[k] : 1; }
};

/// Undirected and without loops. A vertex or an edge weighs as many of the finest as it stands for.
struct Graph {
  Indices weights;
  Indices bounds;  ///< a Row for each vertex
  Indices adjacency;
  std::optional<Indices> edge_weights = std::nullopt;  ///< none if all are 1

  const Executor& executor() const { return weights.executor(); }
  Vertex size() const { return static_cast<Vertex>(weights.size()); }

  GraphView view() const {
    return {size(), weights.data(), reinterpret_cast<const Row*>(bounds.data()), adjacency.data(),
            edge_weights ? edge_weights->data() : nullptr};
  }
};

/// A matrix's graph with one vertex for each set of identical rows (Ashcraft, 1995), and without its dense rows.
struct Compression {
  Graph graph;
  Indices leaders;     ///< of each row, the first that is identical, or no_vertex if it is dense
  Indices first_rows;  ///< of each vertex
};

/// Of a symmetric pattern with sorted rows.
Compression compress(const CsrPattern32& pattern);

/// Pairs of vertices, in the order of their first members. A single vertex is its own mate.
struct Matching {
  Indices mates;
  Indices firsts;   ///< of each pair
  Indices parents;  ///< the pair of each vertex
};

/// No pair weighs more than `heaviest`. The result is the same on every executor.
Matching match_heavy_edges(const Graph& graph, Weight heaviest);

/// The graph of the pairs, with sorted rows and no gaps. It takes any executor, and is the faster on a GPU.
Graph contract_by_sorting(const Graph& graph, const Matching& matching);

/// The same with its rows in no order, for the host, where it is several times as fast.
Graph contract_by_hashing(const Graph& graph, const Matching& matching);

}  // namespace krylith::detail::coarsening
