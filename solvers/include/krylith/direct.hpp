#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Sparse Cholesky, LDL or LU with refinement, or least squares if A isn't square. The constructor analyses and
/// factorises A on its executor, and `refresh` computes only the numbers again.
template <Scalar T>
class Direct : public Solver<T> {
 public:
  explicit Direct(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("direct", A, {}, std::move(options)) {}

  /// The present factors' size, and A's inertia and determinant.
  FactorSummary summary() const { return this->factor_summary(); }
};

}  // namespace krylith
