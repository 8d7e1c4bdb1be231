#pragma once

#include <vector>

#include "formats/conversion/pattern.hpp"
#include "ordering/dissection/graph.hpp"

namespace krylith::detail::dissection {

/// A matrix's graph with one vertex for each set of identical rows (Ashcraft, 1995), and without its dense rows.
struct CompressedGraph {
  WeightedGraph graph;
  Buffer<std::int32_t> first_rows;  ///< of each vertex
  Buffer<std::int32_t> next_rows;   ///< of each row, the next in its vertex
  std::vector<std::int32_t> dense_rows;

  /// Writes the rows of v from `place` on, and returns their end.
  std::int32_t* list_rows(Vertex v, std::int32_t* place) const {
    *place = first_rows[v];
    for (Weight k = 1; k < graph.weights[v]; ++k) place[k] = next_rows[place[k - 1]];
    return place + graph.weights[v];
  }
};

/// Of a symmetric pattern on the host, with sorted rows.
CompressedGraph compress(Tasks& tasks, const CsrPattern32& pattern);

}  // namespace krylith::detail::dissection
