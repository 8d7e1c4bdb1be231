#pragma once

#include <memory>

#include "solvers/operands/row_weights.hpp"

namespace krylith::detail {

/// A and M as a method is to see them, so that it attends to the light rows too.
///
/// It is for uneven rows. Most methods get W A and M W^-1, which have the same Krylov space under a fairer norm. Those
/// that need a Hermitian A keep it, and only watch the residual through W.
template <class T>
class Equilibration {
 public:
  /// It suits the weights as they are now. The operators must outlive it, and A is the caller's times `scale`.
  Equilibration(const OperatorImpl<T>& A, const OperatorImpl<T>& M, const RowWeights& weights, double scale,
                bool keeps_rows);
  ~Equilibration();

  /// Before each solve. Returns false if the weights have changed so much that it must be made anew.
  bool follow_values(const RowWeights& weights, double scale);

  const OperatorImpl<T>& A() const;
  const OperatorImpl<T>& M() const;
  bool scales_rows() const { return weighted_A_ != nullptr; }

 private:
  class WeightedMatrix;
  class WeightedPreconditioner;

  enum class Need { nothing, norm, preconditioner };

  Need need(const RowWeights& weights) const;

  const OperatorImpl<T>& A_;
  const OperatorImpl<T>& M_;
  Need need_;
  std::unique_ptr<WeightedMatrix> weighted_A_;
  std::unique_ptr<WeightedPreconditioner> weighted_M_;
};

}  // namespace krylith::detail
