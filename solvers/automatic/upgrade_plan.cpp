#include "solvers/automatic/upgrade_plan.hpp"

#include <fmt/format.h>

#include "core/memory/host_capacity.hpp"
#include "solvers/setup/options.hpp"

namespace krylith::detail {
namespace {

/// Factors that only save time mustn't crowd the caller out, and their estimate may be several times too low.
bool are_modest(const MatrixTraits& A, double entries) {
  return entries * (A.is_complex ? 16 : 8) < (A.on_gpu ? 2e9 : host_capacity() / 16);
}

}  // namespace

std::optional<SolverConfig> UpgradePlan::next(const MatrixTraits& A, const SolveOptions& options,
                                              const SolverConfig& present, bool is_set_up, std::int64_t ahead,
                                              const Estimate& estimate) {
  const double solves = std::max(solves_, static_cast<double>(ahead));
  if (solves < 2 || present.is_direct() || !A.profile || A.has_empty_rows) return std::nullopt;
  const double rtol = options.rtol.value_or(A.default_rtol);
  const auto in_all = [&](const cost::Prices& prices, double iterations) {
    return prices.set_up + refreshes_ * prices.renewal + solves * iterations * prices.an_iteration;
  };
  cost::Prices own = cost::of_iterative(A, present);
  if (is_set_up) own.set_up = 0;
  double least = in_all(own, solves_ > 0 ? std::min(iterations_ / solves_, latest_iterations_)
                                         : cost::likely_iterations(A, present, rtol));
  const auto make_config = [&](const MethodInfo* method, const PreconditionerInfo* preconditioner) {
    const std::string reason = solves > solves_ ? fmt::format("{:.0f} right-hand sides repay its set-up", solves)
                                                : fmt::format("the last {:.0f} solves would have repaid it", solves);
    return SolverConfig{method, preconditioner, reason, 0, options.factor};
  };

  std::optional<SolverConfig> best;
  if (present.is_cheap() && !has_proposed_amg_ && A.profile->diagonal_sign != 0 && A.profile->diffusive > 0.9) {
    const bool keeps_method = method_in(options) != nullptr || present.method == methods::cg;
    SolverConfig amg = make_config(keeps_method ? present.method : methods::gmres, preconditioners::amg);
    const double iterations = cost::likely_iterations(A, amg, rtol);
    amg.allowance = std::llround(8 * iterations);
    amg.mixed_precision = present.mixed_precision;
    amg.reduce = present.reduce;
    // Its count is only a guess, so it must promise much.
    if (const double total = 1.5 * in_all(cost::of_iterative(A, amg), iterations); total < least) {
      least = total;
      best = amg;
    }
  }

  const bool may_factorise = method_in(options) == nullptr && options.allow_direct && !has_proposed_direct_;
  if (may_factorise && in_all(cost::of_direct(A, 0, 2 * static_cast<double>(A.nnz)), 2) < least) {
    if (!factors_) factors_ = estimate();
    if (const std::optional<factor::FactorEstimate>& factors = *factors_) {
      const double sides = A.profile->hermitian ? 1 : 2;
      const cost::Prices prices = cost::of_direct(A, sides * factors->multiplications, 2 * factors->entries);
      // One pair of triangular solves finds x, and one its error.
      if (are_modest(A, sides * factors->entries) && in_all(prices, 2) < least) {
        best = make_config(methods::direct, preconditioners::none);
        best->allowance = std::llround(cost::of_factors(A));
        best->limits.multiplications = std::max(8 * sides * factors->multiplications, 1e8);
      }
    }
  }
  if (best) (best->is_direct() ? has_proposed_direct_ : has_proposed_amg_) = true;
  return best;
}

}  // namespace krylith::detail
