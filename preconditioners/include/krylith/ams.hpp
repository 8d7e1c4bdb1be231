#pragma once

#include <optional>

#include "krylith/csr.hpp"
#include "krylith/dense.hpp"

namespace krylith {

/// The mesh, on A's executor. What is left out is recovered from A, which costs more iterations.
struct AmsOptions {
  /// A row for each of A's edges and a column for each vertex, with -1 where the edge starts and 1 where it ends.
  std::optional<Csr<double>> gradient = std::nullopt;

  /// A row of 2 or 3 for each of the gradient's vertices.
  std::optional<Dense<double>> coordinates = std::nullopt;
};

/// The auxiliary-space preconditioner of Hiptmair and Xu, for curl curl plus mass on lowest-order edge elements. It is
/// symmetric and definite if A is. If it has no gradient and finds none, it is AMG, with a warning.
template <Scalar T>
Operator<T> ams(const Operator<T>& A, const AmsOptions& options = {});

}  // namespace krylith
