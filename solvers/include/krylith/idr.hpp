#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// Right-preconditioned IDR(s), for any square A. s is `SolveOptions::shadow_vectors`.
template <Scalar T>
class Idr : public Solver<T> {
 public:
  explicit Idr(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("idr", A, {}, std::move(options)) {}
  Idr(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("idr", A, M, std::move(options)) {}
};

}  // namespace krylith
