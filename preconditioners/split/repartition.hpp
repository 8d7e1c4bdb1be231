#pragma once

#include "preconditioners/split/partitioner.hpp"
#include "preconditioners/structure/nodes.hpp"

namespace krylith::detail::structure {

/// Another way to split a square matrix over the ranks. It depends only on the pattern.
class Repartition {
 public:
  /// Rows that share a cell follow one another node by node. `nodes` count over all ranks.
  Repartition(const CsrPattern32& A, const Ghosts& ghosts, const std::vector<Placement>& placements, Nodes nodes);

  /// With a small halo, and with the unknowns of each node together on one rank. Null if A has both already.
  static std::shared_ptr<const Repartition> if_needed(const CsrPattern32& A, const Ghosts& ghosts, Nodes nodes);

  /// With all rows on the first rank, in their order.
  static std::shared_ptr<const Repartition> onto_one_rank(const CsrPattern32& A, const Ghosts& ghosts);

  /// Row i of the new split is the order()[i]-th to arrive along routes().
  const Routes& routes() const { return routes_; }
  const Indices& order() const { return order_; }

  /// From values in the order of A's entries.
  template <Scalar V>
  Matrix<V> moved_matrix(const Array<V>& values, bool has_hubs = false) const {
    Matrix<V> moved{pattern_, Array<V>::uninitialized(values.executor(), pattern_.nnz()), has_hubs, ghosts_};
    move_values(values, moved.values);
    return moved;
  }

  template <Scalar V>
  void move_values(const Array<V>& values, Array<V>& moved) const {
    auto arrived = Array<V>::uninitialized(values.executor(), moved.size());
    entries_->fetch(values, arrived.data());
    gather_into(arrived, sources_, moved);
  }

  /// Of vectors that lie row by row.
  Array<double> moved_vectors(const Array<double>& vectors, std::int64_t count) const;

 private:
  Routes routes_;
  Indices order_;
  CsrPattern32 pattern_;
  Ghosts ghosts_;
  std::optional<Routes> entries_;
  std::optional<Indices> sources_;  ///< of the pattern's entries, along those routes
};

}  // namespace krylith::detail::structure
