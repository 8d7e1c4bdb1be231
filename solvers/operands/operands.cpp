#include "solvers/operands/operands.hpp"

#include <algorithm>
#include <iterator>

#include "solvers/operands/packing.hpp"
#include "solvers/operands/preconditioner_adapters.hpp"

namespace krylith::detail {
namespace {

template <Scalar T>
MadePreconditioner<T> configured_preconditioner(const Operator<T>& A, const SolverConfig& config,
                                                const SolveOptions& options) {
  return config.is_direct() ? make_complete_factors(A, options, config.limits)
                            : make_preconditioner(*config.preconditioner, A, options, config.limits);
}

/// The caller's, or else the configured one, made fit for ranks and for a null space.
template <Scalar T>
MadePreconditioner<T> preconditioner_for(const LinearSystem<T>& system, const SolverConfig& config,
                                         const SolveOptions& options) {
  MadePreconditioner<T> made = system.M ? MadePreconditioner<T>{folded_if_diagonal(*system.M)}
                                        : configured_preconditioner(system.A, config, options);
  made.M = agreed_preconditioner(system.A, made.M);
  if (system.projector && impl(made.M).traits().is_costly)
    made.M = Access::make<Operator<T>>(std::make_shared<ProjectedPreconditioner<T>>(made.M, *system.projector));
  return made;
}

}  // namespace

template <Scalar T, Scalar Inner>
Operands<T, Inner>::Operands(const LinearSystem<T>& system, const SolverConfig& config, const SolveOptions& options,
                             const MadePreconditioner<Inner>* shared)
    : system_(system),
      keeps_rows_(config.method->keeps_rows()),
      in_precision_(make_matrix(config)),
      made_(shared != nullptr ? *shared : make_preconditioner(config, options)) {
  const auto* split = SplitMatrix<Native<Inner>>::behind(in_precision_);
  packed_ = split != nullptr ? split->for_method(options, impl(made_.M))
                             : Packing<Native<Inner>>::of(in_precision_, options, impl(made_.M));
  // A caller who has packed A expects many products.
  if (PackedImpl<Native<T>>::behind(impl(system.A)) != nullptr) pack_for_many_solves(options);
}

template <Scalar T, Scalar Inner>
bool Operands<T, Inner>::pack_for_many_solves(const SolveOptions& options) {
  if (!options.pack) return false;
  const bool was_packed = packed_ != nullptr;
  if (!was_packed) packed_ = Packing<Native<Inner>>::of(in_precision_, options, impl(made_.M), Outlook::many_solves);
  try {
    has_packed_M_ = !system_.M;
    if (has_packed_M_) impl(made_.M).keep_packed(true);
  } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): what isn't packed multiplies as it did
  }
  if (was_packed || !packed_) return false;
  equilibration_.reset();
  return true;
}

template <Scalar T, Scalar Inner>
bool Operands<T, Inner>::release_packed_copies() {
  const bool had_copy_of_A = packed_ && packed_->release();
  if (has_packed_M_) impl(made_.M).keep_packed(false);
  return std::exchange(has_packed_M_, false) || had_copy_of_A;
}

template <Scalar T, Scalar Inner>
Operator<Inner> Operands<T, Inner>::make_matrix(const SolverConfig& config) {
  if constexpr (is_mixed) {
    return float_copy_.emplace(system_.A).matrix();
  } else {
    if (is_least_squares(config.method, {system_.A.rows(), system_.A.cols()})) adjoint_.emplace(system_.A);
    if (!config.reduce) return system_.A;
    reduction_ = std::make_unique<Reduction<T>>(system_.A);
    return reduction_->matrix();
  }
}

template <Scalar T, Scalar Inner>
MadePreconditioner<Inner> Operands<T, Inner>::make_preconditioner(const SolverConfig& config,
                                                                  const SolveOptions& options) {
  if constexpr (is_mixed) {
    // Complete factors are rounded to float by themselves.
    if (!system_.M && !system_.projector && !config.has_complete_factors())
      return configured_preconditioner(in_precision_, config, options);
    const MadePreconditioner<T> wide = preconditioner_for(system_, config, options);
    return {float_copy_->adapt(wide.M), wide.amg, wide.factors};
  } else {
    if (reduction_) {
      MadePreconditioner<T> made = configured_preconditioner(in_precision_, config, options);
      made.M = agreed_preconditioner(in_precision_, made.M);
      return made;
    }
    if (!config.method->is_least_squares || system_.M) return preconditioner_for(system_, config, options);
    return {adjoint_->preconditioner(config.preconditioner == preconditioners::jacobi)};
  }
}

template <Scalar T, Scalar Inner>
bool Operands<T, Inner>::follow_values() {
  follow_copies();
  if (packed_) packed_->follow_values();
  const bool is_wanted = !adjoint_ && weights().are_uneven();
  if (equilibration_ ? equilibration_->follow_values(weights(), scale()) : !is_wanted) return false;
  equilibration_ = is_wanted ? std::make_unique<Equilibration<Native<Inner>>>(matrix(), impl(made_.M), weights(),
                                                                              scale(), keeps_rows_)
                             : nullptr;
  return true;
}

template <Scalar T, Scalar Inner>
void Operands<T, Inner>::refresh() {
  follow_copies();
  made_.M.refresh();
}

template <Scalar T, Scalar Inner>
void Operands<T, Inner>::follow_copies() {
  if constexpr (is_mixed) float_copy_->follow_values();
  if (adjoint_) adjoint_->follow_values();
  if (reduction_) reduction_->follow_values();
}

template <Scalar T, Scalar Inner>
std::vector<std::string> Operands<T, Inner>::warnings() const {
  std::vector<std::string> all = impl(made_.M).traits().warnings;
  if (packed_) std::ranges::move(packed_->traits().warnings, std::back_inserter(all));
  return all;
}

template class Operands<float, float>;
template class Operands<double, double>;
template class Operands<double, float>;
template class Operands<std::complex<float>, std::complex<float>>;
template class Operands<std::complex<double>, std::complex<double>>;
template class Operands<std::complex<double>, std::complex<float>>;

}  // namespace krylith::detail
