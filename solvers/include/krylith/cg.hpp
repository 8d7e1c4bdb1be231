#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Conjugate gradients, for a Hermitian definite A and M.
template <Scalar T>
class Cg : public Solver<T> {
 public:
  explicit Cg(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("cg", A, {}, std::move(options)) {}
  Cg(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("cg", A, M, std::move(options)) {}
};

}  // namespace krylith
