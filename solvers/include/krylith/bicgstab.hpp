#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Right-preconditioned BiCGSTAB, for any square A. It restarts with a new shadow vector after a breakdown.
template <Scalar T>
class Bicgstab : public Solver<T> {
 public:
  explicit Bicgstab(const Operator<T>& A, SolveOptions options = {})
      : Solver<T>("bicgstab", A, {}, std::move(options)) {}
  Bicgstab(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("bicgstab", A, M, std::move(options)) {}
};

}  // namespace krylith
