#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// MINRES, for a Hermitian A that may be indefinite. M must be Hermitian and definite, or diagonal.
template <Scalar T>
class Minres : public Solver<T> {
 public:
  explicit Minres(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("minres", A, {}, std::move(options)) {}
  Minres(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("minres", A, M, std::move(options)) {}
};

}  // namespace krylith
