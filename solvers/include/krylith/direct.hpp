#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Sparse LU with refinement, or least squares if A isn't square. It is factorised on the host, and applied on A's
/// executor.
template <Scalar T>
class Direct : public Solver<T> {
 public:
  explicit Direct(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("direct", A, {}, std::move(options)) {}
};

}  // namespace krylith
