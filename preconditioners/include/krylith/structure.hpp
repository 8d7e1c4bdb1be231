#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "krylith/operator.hpp"

namespace krylith {

/// What a square matrix shows of the problem that it came from. Most of it is guessed from samples of rows. The
/// automatic choice goes by it, so a wrong guess costs time and nothing else.
struct MatrixStructure {
  int unknowns_a_node = 1;
  bool is_stacked = false;  ///< they are numbered kind by kind, and not node by node

  /// Which of a node's unknowns diffuses, if the others are only carried along, as in a reservoir.
  std::optional<int> pressure = std::nullopt;

  std::int64_t fixed_unknowns = 0;  ///< by identity rows, penalty rows and constraints with one entry
  std::int64_t constraints = 0;     ///< the others, of a saddle point
  bool is_flow = false;             ///< those are a divergence

  /// Once the fixed unknowns are removed and any scaling of the rows is undone. For a complex A, A^T counts too.
  bool is_symmetric_once_reduced = false;
  bool has_scaled_rows = false;

  /// The skew part of the couplings over their symmetric part: 0 for diffusion, and near 1 if advection dominates.
  double advection = 0;
  bool has_opposed_advection = false;  ///< so strong that a_ij and a_ji differ in sign, as they do without upwinding

  bool has_higher_order_nodes = false;
  bool has_edge_elements = false;
  bool has_hubs = false;

  /// The parts that no entry joins, apart from single unknowns.
  std::int64_t independent_blocks = 1;

  /// A short phrase for each finding.
  std::vector<std::string> describe() const;
};

/// It runs on A's executor. A must be a square matrix with fewer than 2^31 entries.
template <Scalar T>
MatrixStructure structure_of(const Operator<T>& A);

}  // namespace krylith
