#pragma once

#include "krylith/solver.hpp"

namespace krylith {

/// LSMR: the x with the least |b - Ax|, for a matrix of any shape. M approximates the inverse of A^H A, and must be
/// Hermitian and positive definite. Without one, and from a zero guess, x is the shortest such.
template <Scalar T>
class Lsmr : public Solver<T> {
 public:
  explicit Lsmr(const Operator<T>& A, SolveOptions options = {}) : Solver<T>("lsmr", A, {}, std::move(options)) {}
  Lsmr(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {})
      : Solver<T>("lsmr", A, M, std::move(options)) {}
};

}  // namespace krylith
