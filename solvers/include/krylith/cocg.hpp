#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Conjugate orthogonal CG, for a complex symmetric A, as in acoustics and electromagnetics. M must be symmetric too.
template <Scalar T>
class Cocg : public Solver<T> {
 public:
  explicit Cocg(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("cocg", A, {}, std::move(options)) {}
  Cocg(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("cocg", A, M, std::move(options)) {}
};

}  // namespace krylith
