#pragma once

#include <vector>

#include "formats/conversion/pattern.hpp"
#include "ordering/dissection/graph.hpp"

namespace krylith::detail::dissection {

/// A matrix's graph with one vertex for each set of identical rows (Ashcraft, 1995), and without its dense rows.
class CompressedGraph {
 public:
  /// Of a symmetric pattern on the host, with sorted rows, which must outlive it.
  CompressedGraph(Tasks& tasks, const CsrPattern32& pattern);

  const WeightedGraph& graph() const { return graph_; }
  std::span<const std::int32_t> dense_rows() const { return dense_rows_; }

  /// Writes the rows of v from `place` on, and returns their end.
  std::int32_t* list_rows(Vertex v, std::int32_t* place) const;

 private:
  std::span<const std::int32_t> columns_of(std::int32_t i) const {
    return {columns_ + offsets_[i], columns_ + offsets_[i + 1]};
  }

  void find_leaders(Tasks& tasks, std::int32_t rows, std::int64_t entries);

  const std::int32_t* offsets_;
  const std::int32_t* columns_;
  Buffer<std::int32_t> leaders_;     ///< of each row, the first that is identical, or no_vertex if it is dense
  Buffer<std::int32_t> first_rows_;  ///< of each vertex
  std::vector<std::int32_t> dense_rows_;
  WeightedGraph graph_;
};

}  // namespace krylith::detail::dissection
