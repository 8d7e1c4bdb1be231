#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Flexible GMRES, for any square A and an M that may change from call to call, such as an inner solve.
template <Scalar T>
class Fgmres : public Solver<T> {
 public:
  explicit Fgmres(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("fgmres", A, {}, std::move(options)) {}
  Fgmres(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("fgmres", A, M, std::move(options)) {}
};

}  // namespace krylith
