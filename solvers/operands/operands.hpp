#pragma once

#include <memory>
#include <optional>

#include "solvers/operands/adjoint.hpp"
#include "solvers/operands/equilibration.hpp"
#include "solvers/operands/float_copy.hpp"
#include "solvers/operands/linear_system.hpp"
#include "solvers/operands/reduction.hpp"
#include "solvers/setup/solver_config.hpp"

namespace krylith::detail {

/// A and M as one method sees them, in the precision Inner. It owns all that stands in for A:
///
///   A -> float copy -> packed copy -> equilibrated rows
///     -> reduction  ->
///     -> adjoint
///
/// A step that isn't needed is left out.
template <Scalar T, Scalar Inner>
class Operands {
 public:
  using Impl = OperatorImpl<Native<Inner>>;

  /// The system must outlive it. `options` name the configuration. With `shared`, it makes no preconditioner.
  Operands(const LinearSystem<T>& system, const SolverConfig& config, const SolveOptions& options,
           const MadePreconditioner<Inner>* shared);

  /// After the system's own. Returns whether `A` and `M` have become other objects.
  bool follow_values();

  /// Packs what wouldn't repay it in one solve. Returns whether `A` has become another object; `follow_values` must
  /// come next.
  bool pack_for_many_solves(const SolveOptions& options);

  /// Frees them for good, and returns whether there may have been any.
  bool release_packed_copies();

  /// Renews the preconditioner.
  void refresh();

  const Impl& A() const { return equilibration_ ? equilibration_->A() : matrix(); }
  const Impl& M() const { return equilibration_ ? equilibration_->M() : impl(made_.M); }

  /// Null unless it is for least squares.
  const Adjoint<Inner>* adjoint() const { return adjoint_ ? &*adjoint_ : nullptr; }

  /// Null unless the method works on one.
  const Reduction<T>* reduction() const { return reduction_.get(); }

  /// Of the rows that the method is given, before any rounding to float.
  const RowWeights& weights() const { return reduction_ ? reduction_->weights() : system_.weights; }

  /// The two before equilibration.
  const Impl& matrix() const { return packed_ ? *packed_ : impl(in_precision_); }
  const MadePreconditioner<Inner>& preconditioner() const { return made_; }

  /// The method's matrix is A times this, unless it `scales_rows`.
  double scale() const { return float_copy_ ? float_copy_->scale() : 1; }
  bool scales_rows() const { return equilibration_ && equilibration_->scales_rows(); }

  double hidden_condition() const { return adjoint_ ? adjoint_->spread() : impl(made_.M).traits().hidden_condition; }
  std::vector<std::string> warnings() const;
  std::optional<FactorSummary> factor_summary() const {
    return made_.factors != nullptr ? std::optional(*made_.factors) : std::nullopt;
  }

 private:
  static constexpr bool is_mixed = !std::is_same_v<T, Inner>;

  Operator<Inner> make_matrix(const SolverConfig& config);
  MadePreconditioner<Inner> make_preconditioner(const SolverConfig& config, const SolveOptions& options);
  void follow_copies();

  const LinearSystem<T>& system_;
  bool keeps_rows_;
  bool has_packed_M_ = false;
  std::optional<FloatCopy<T>> float_copy_;
  std::optional<Adjoint<Inner>> adjoint_;
  std::unique_ptr<Reduction<T>> reduction_;
  Operator<Inner> in_precision_;
  MadePreconditioner<Inner> made_;
  std::unique_ptr<MethodMatrix<Native<Inner>>> packed_;
  std::unique_ptr<Equilibration<Native<Inner>>> equilibration_;  ///< null if the rows are even
};

}  // namespace krylith::detail
