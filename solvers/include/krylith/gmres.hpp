#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Restarted, right-preconditioned GMRES, for any square A.
template <Scalar T>
class Gmres : public Solver<T> {
 public:
  explicit Gmres(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("gmres", A, {}, std::move(options)) {}
  Gmres(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("gmres", A, M, std::move(options)) {}
};

}  // namespace krylith
