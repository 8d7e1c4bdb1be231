#include "solvers/automatic/fallback_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "preconditioners/split/split_rows.hpp"
#include "preconditioners/structure/analysis.hpp"
#include "solvers/automatic/costs.hpp"
#include "solvers/automatic/proposal.hpp"
#include "solvers/setup/options.hpp"

namespace krylith::detail {
namespace {

using Given = MatrixTraits::Given;

/// Multigrid's own indefiniteness says nothing of A's.
bool shows_indefinite(const Trial& trial) {
  return trial.status == Status::indefinite && trial.config.preconditioner != preconditioners::amg;
}

/// Such factors can do nothing that complete ones couldn't.
bool is_incomplete(const SolverConfig& config) {
  using namespace preconditioners;
  return std::ranges::count(std::array{fsai, ic0, ilu0, ilut}, config.preconditioner) > 0;
}

/// Costly factors are for a system that may have a solution, and has none yet.
bool makes_factors_needless(const Trial& trial) { return trial.finds_singular || trial.status == Status::converged; }

/// An iteration with factors is so much dearer that it must have got much further.
std::optional<SolverConfig> resumed(std::span<const Trial> trials) {
  const auto handicapped = [](const Trial& trial) { return trial.residual * (trial.config.is_cheap() ? 1 : 100); };
  const Trial* best = nullptr;
  for (const Trial& trial : trials) {
    if (trial.abandoned && (best == nullptr || handicapped(trial) < handicapped(*best))) best = &trial;
  }
  if (best == nullptr) return std::nullopt;
  SolverConfig config = best->config;
  config.allowance = 0;
  config.limits = {};
  config.reason = "it is the most promising of the attempts that were cut short, and now has all its iterations";
  return config;
}

/// Where no iteration is promising. The estimate may be several times too high.
factor::Limits up_to(double multiplications) { return {multiplications, 8 * multiplications}; }

/// As linear elements in a plane have, and stencils of seven points.
bool has_short_rows(const MatrixTraits& A) { return A.nnz < 10 * A.shape.rows; }

/// Of a size at which a CPU may factorise it sooner than it iterates. Stencils take too few iterations for that.
bool may_be_plane_mesh(const MatrixTraits& A) {
  return !A.on_gpu && A.shape.rows <= 100'000 && has_short_rows(A) && A.profile->irregular > 0.5;
}

/// Plain diffusion needs no more than its profile, and a small matrix is soon factorised whatever it is. Linear
/// elasticity looks like diffusion with long rows, and on a CPU its factors may be sooner.
bool repays_analysis(const MatrixTraits& A) {
  const bool is_diffusion = A.profile->diffusive > 0.9 && A.profile->diagonal_sign != 0 && A.profile->hermitian;
  if (is_diffusion && (A.on_gpu || has_short_rows(A))) return false;
  return A.shape.rows == A.shape.cols && A.shape.rows >= 1000 && !A.has_empty_rows;
}

template <Scalar T>
std::optional<MatrixStructure> structure_if_it_fits(const Operator<T>& A) try {
  if (!has_rows_here(A)) return std::nullopt;
  return impl(A).distribution().together([&] { return structure::analyse(A); });
} catch (const OutOfMemory&) {
  return std::nullopt;
}

}  // namespace

template <Scalar T>
MatrixTraits traits_of(const Operator<T>& A, bool with_profile, bool with_structure) {
  MatrixTraits traits{.shape = whole_shape(impl(A)),
                      .has_entries = impl(A).entries() != nullptr,
                      .is_complex = is_complex<T>,
                      .on_gpu = A.executor().is_gpu(),
                      .is_split = impl(A).distribution().is_split(),
                      .default_rtol = default_rtol<T>};
  const Entries<Native<T>>* entries = impl(A).entries();
  if (entries != nullptr && with_profile) {
    traits.nnz = entries->count();
    traits.profile = entries->profile();
    if (traits.profile->diagonal_sign == 0)
      traits.has_empty_rows =
          entries->weigh_rows(Array<double>::uninitialized(A.executor(), A.rows()).data()).empty > 0;
    if (with_structure && repays_analysis(traits)) traits.structure = structure_if_it_fits(A);
  }
  return traits;
}

#define KRYLITH_INSTANTIATE(T) template MatrixTraits traits_of(const Operator<T>&, bool, bool);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

FallbackPlan::FallbackPlan(const MatrixTraits& traits, const SolveOptions& options)
    : traits_(traits),
      options_(options),
      named_method_(method_in(options)),
      named_preconditioner_(preconditioner_in(options)) {
  if (named_method_ == methods::direct) {
    add(When::always, methods::direct, preconditioners::none, "");
  } else if (is_least_squares(named_method_, traits.shape)) {
    add_least_squares();
  } else if (traits.given != Given::none || named_preconditioner_ != nullptr) {
    add_methods(named_preconditioner_);
  } else if (!traits.profile) {
    add_methods(preconditioners::none);
  } else if (named_method_ == methods::cg || (named_method_ == nullptr && seems_definite())) {
    add_proposal();
    add_cheap_attempts(methods::cg);
    const bool is_wide = traits.on_gpu && traits.shape.rows > 20'000;
    add(When::unless_indefinite, methods::cg, is_wide ? preconditioners::fsai : preconditioners::ic0,
        "it is a stronger preconditioner for a definite A", cost::of_factors(traits) / 4);
    if (named_method_ == nullptr) {
      add(When::if_indefinite, methods::minres, preconditioners::jacobi, "A has proved indefinite",
          cost::of_factors(traits));
      add_factorisations(When::if_indefinite);
    }
    add_last_resorts();
  } else {
    add_proposal();
    add_cheap_attempts(traits.profile->hermitian   ? methods::minres
                       : seems_complex_symmetric() ? methods::cocg
                                                   : methods::bicgstab);
    if (named_method_ == nullptr || !named_method_->keeps_rows()) add_factorisations(When::always);
    add_last_resorts();
  }
  if (options.mixed_precision) mix_precision();
}

std::optional<SolverConfig> FallbackPlan::next(std::span<const Trial> trials) {
  while (taken_ < steps_.size()) {
    const auto& [config, when] = steps_[taken_++];
    if (when == When::resumption) {
      if (auto again = resumed(trials)) return again;
      continue;
    }
    const auto repeats = [&config](const Trial& trial) { return trial.status && trial.config.solves_like(config); };
    const bool indefinite = std::ranges::any_of(trials, shows_indefinite);
    const bool ran_out = !trials.empty() && trials.back().status == Status::iteration_limit;
    const bool is_futile = std::ranges::any_of(trials, repeats) ||
                           (is_incomplete(config) && std::ranges::any_of(trials, &Trial::ran_direct)) ||
                           (when == When::after_fault && ran_out) ||
                           (when == When::after_float && (ran_out || !trials.back().config.mixed_precision)) ||
                           (when == When::after_set_up && !trials.back().status) ||
                           (when == When::unless_indefinite && indefinite) ||
                           (when == When::if_indefinite && !indefinite) ||
                           (when == When::whatever_it_costs && std::ranges::any_of(trials, makes_factors_needless));
    if (!is_futile) return config;
  }
  return std::nullopt;
}

SolverConfig& FallbackPlan::add(When when, const MethodInfo* method, const PreconditionerInfo* preconditioner,
                                std::string reason, double allowance) {
  if (named_method_ != nullptr) method = named_method_;
  if (method == methods::gmres && traits_.given == Given::variable) {
    method = methods::fgmres;
    reason = "the preconditioner is an iteration itself, and so needs a flexible method";
  }
  SolverConfig config{method, preconditioner, std::move(reason), std::llround(allowance / method->products),
                      options_.factor};
  config.reduce = options_.reduce;
  return steps_.emplace_back(Step{config, when}).config;
}

void FallbackPlan::add_least_squares() {
  const auto [rows, cols] = traits_.shape;
  const PreconditionerInfo* preconditioner = named_preconditioner_;
  // Scaled columns would give another x than the shortest.
  if (preconditioner == nullptr && traits_.given == Given::none)
    preconditioner = rows > cols && traits_.has_entries ? preconditioners::jacobi : preconditioners::none;
  const std::string_view aim = rows > cols ? "the least residual" : "the shortest x with the least residual";
  const bool has_last_resort = has_no_settings() && traits_.has_entries && may_factorise();
  add(When::always, methods::lsmr, preconditioner,
      named_method_ == nullptr ? fmt::format("A is {} x {}, which calls for {}", rows, cols, aim) : "",
      has_last_resort ? 4 * cost::of_factors(traits_) : 0);
  if (!has_last_resort) return;
  add_cheap_direct();
  add_last_resorts();
}

void FallbackPlan::add_methods(const PreconditionerInfo* preconditioner) {
  const auto add_method = [&](When when, const MethodInfo* method, const std::string& reason) {
    add(when, method, preconditioner, reason);
  };
  if (named_method_ != nullptr) return add_method(When::always, named_method_, "");
  const bool is_definite = preconditioner != nullptr ? preconditioner->suits_cg() : traits_.given == Given::definite;
  const bool is_hermitian = traits_.profile && traits_.profile->hermitian;
  const std::string is_general = "it needs neither A nor M to be Hermitian or definite";
  if (seems_definite() && is_definite) {
    add_method(When::always, methods::cg, finding());
    add_method(When::if_indefinite, is_diagonal(preconditioner) ? methods::minres : methods::gmres,
               "A or M has proved indefinite");
    add_method(When::after_fault, methods::gmres, is_general);
  } else if (preconditioner == preconditioners::block || preconditioner == preconditioners::cpr) {
    add_method(When::always, methods::fgmres, "it allows for iterations and for rounding within the preconditioner");
  } else if (is_hermitian && is_diagonal(preconditioner)) {
    add_method(When::always, methods::minres, finding());
    add_method(When::after_fault, methods::gmres, is_general);
  } else if (traits_.profile && is_diagonal(preconditioner)) {
    add_method(When::always, methods::bicgstab, finding());
    add_method(When::after_fault, methods::gmres, "its residual never grows");
  } else {
    add_method(When::always, methods::gmres,
               seems_definite() ? "the preconditioner isn't known to be Hermitian and definite" : finding());
    add_method(has_no_settings() ? When::always : When::after_fault, methods::bicgstab,
               "it has no restarts to stall at");
  }
}

void FallbackPlan::add_proposal() {
  const std::optional<Proposal> proposal = propose(traits_, options_);
  if (!proposal) return;
  const bool is_other_method = named_method_ != nullptr && named_method_ != proposal->method;
  if (is_other_method && (proposal->reduce || named_method_->keeps_rows())) return;
  const double share = proposal->is_classical ? share_of_classical_cost() : 1;
  add_direct_if_sooner(proposal->reason, cost::of_multigrid_steps(traits_, share * proposal->cost()));

  // Far beyond its usual count the guess was wrong, and the direct solver will be sooner.
  SolverConfig& config = add(When::always, proposal->method, proposal->preconditioner, proposal->reason);
  config.allowance = std::llround((may_factorise() ? 2 : 8) * proposal->iterations);
  config.reduce |= proposal->reduce;
  add_cheap_direct();
}

void FallbackPlan::add_cheap_attempts(const MethodInfo* method) {
  const Profile profile = traits_.profile.value_or(Profile{});
  const bool is_elliptic = profile.diagonal_sign != 0 && (profile.diffusive > 0.9 || options_.amg.near_null_space);
  // A large stiffness matrix gains less from multigrid, but a factorisation of it would cost far more.
  const bool has_amg = is_elliptic || (seems_definite() && traits_.shape.rows > 50'000);
  const double rtol = options_.rtol.value_or(traits_.default_rtol);
  const double jacobi = cost::of_jacobi(traits_, profile, rtol);
  const bool amg_is_sooner = is_elliptic && jacobi > cost::of_amg(traits_, profile);

  // An attempt may take about as long as the factorisation that would follow it.
  // One that nothing speaks for gets a part of that.
  const double analyses = has_amg && !is_elliptic ? 0.25 : 4;
  const double patience =
      std::min(cost::of_factors(traits_), may_factorise() ? analyses * cost::of_analysis(traits_) + 400 : HUGE_VAL);

  const auto add_jacobi = [&](const std::string& reason, double allowance) {
    add(When::always, method, preconditioners::jacobi, reason, allowance);
  };
  const bool is_system = traits_.structure && traits_.structure->unknowns_a_node > 1;
  const auto add_amg = [&](const std::string& reason) {
    // Elasticity takes about a hundred iterations, and begins slowly.
    add(When::unless_indefinite, method == methods::cg ? method : methods::gmres, preconditioners::amg, reason,
        std::max(patience / 8, is_elliptic && is_system ? 200.0 : 0));
  };
  double without_factors = std::min(2 * cost::of_factors(traits_), static_cast<double>(traits_.shape.rows));
  if (profile.diffusive > 0.9) without_factors = std::min(without_factors, jacobi);
  if (has_amg) without_factors = 2 * cost::of_amg(traits_, profile);
  const double sooner = cost::of_sooner_factors(traits_, without_factors);
  // With an empty row there may be no solution, which a cheap attempt finds at once.
  if (!is_elliptic && profile.diffusive < 1 && !traits_.has_empty_rows && sooner > 0) {
    add_direct(When::always, finding() + ", and iterations are slow unless it is elliptic", up_to(sooner));
  } else if (is_elliptic && is_system) {
    add_direct_if_sooner("A is an elliptic system",
                         std::min(jacobi, cost::of_multigrid_steps(traits_, 450 * share_of_classical_cost())));
  } else if (is_elliptic && may_be_plane_mesh(traits_)) {
    add_direct_if_sooner("A is elliptic", cost::of_iterating_on_plane_mesh(traits_, profile, rtol));
  }
  if (amg_is_sooner) {
    add_amg(fmt::format("{}, and so large an elliptic problem that jacobi would take some {:.0f} iterations", finding(),
                        100 * std::ceil(jacobi / 100)));
    add_jacobi("it can converge where multigrid doesn't", patience);
  } else if (has_amg) {
    add_jacobi(finding(), is_elliptic ? cost::of_amg(traits_, profile)
                                      : std::min(4 * cost::of_amg(traits_, profile), patience / 4));
    add_amg(is_elliptic ? "A looks like an elliptic problem" : "A is large and definite");
  } else {
    add_jacobi(finding(), patience);
  }
  add_cheap_direct();
}

void FallbackPlan::add_cheap_direct() {
  add_direct(When::always, "iterating is slow, and complete factors may be cheap",
             up_to(cost::of_cheap_complete_factors(traits_)));
}

void FallbackPlan::add_direct(When when, const std::string& reason, const factor::Limits& limits) {
  if (may_factorise())
    add(when, methods::direct, preconditioners::none, reason, cost::of_factors(traits_)).limits = limits;
}

/// The estimate decides, since the iteration is as good near the limit. An ordering that is paid for is worth using.
void FallbackPlan::add_direct_if_sooner(const std::string& reason, double iterations) {
  if (const double sooner = cost::of_sooner_factors(traits_, iterations); sooner > 0) {
    add_direct(When::always, reason + ", but complete factors may be sooner than any iteration",
               {.multiplications = 3 * sooner, .estimated = sooner});
  }
}

void FallbackPlan::add_factorisations(When first) {
  const double allowance = cost::of_factors(traits_) / 6;
  add(first, methods::gmres, preconditioners::ilu0, "matching and scaling give it a strong diagonal to eliminate with",
      allowance);
  if (traits_.profile && !traits_.profile->hermitian) {
    add(When::always, methods::gmres, preconditioners::jacobi,
        "it is steadier than bicgstab, and far cheaper than a factorisation with fill", 2 * allowance);
  }
  add(When::always, methods::fgmres, preconditioners::ilut, "fill and pivoting make a factorisation more exact",
      allowance)
      .limits.multiplications = cost::of_cheap_factors(traits_);
  const double tolerance = options_.factor.drop_tolerance;
  SolverConfig& stronger =
      add(When::after_set_up, methods::fgmres, preconditioners::ilut,
          fmt::format("a drop tolerance of {:g} didn't converge, and {:g} keeps more fill", tolerance, tolerance / 1e4),
          allowance);
  stronger.factor.drop_tolerance /= 1e4;
  stronger.factor.fill_limit *= 4;
  stronger.limits.multiplications = cost::of_cheap_factors(traits_);
}

void FallbackPlan::add_last_resorts() {
  const std::vector<Step> so_far = steps_;
  steps_.push_back({{}, When::resumption});
  for (Step step : so_far) {
    if (step.config.preconditioner != preconditioners::ilut) continue;
    step.config.limits = {};
    step.config.reason = "nothing cheaper has solved it";
    steps_.push_back({step.config, When::whatever_it_costs});
  }
  add_direct(When::whatever_it_costs, "nothing else has solved it", {});
}

/// Float saves little beside a factorisation, and a system that needs one is often beyond it.
void FallbackPlan::mix_precision() {
  const bool is_named = named_method_ != nullptr && steps_.size() == 1;
  std::vector<Step> mixed;
  for (const Step& step : steps_) {
    const PreconditionerInfo* const preconditioner = step.config.preconditioner;
    mixed.push_back(step);
    if (mixed.size() > 1 && preconditioner != preconditioners::jacobi && preconditioner != preconditioners::amg)
      continue;
    mixed.back().config.mixed_precision = true;
    if (is_named) break;
    mixed.push_back({step.config, When::after_float});
    mixed.back().config.reason = "float may have been too coarse";
  }
  steps_ = std::move(mixed);
}

double FallbackPlan::share_of_classical_cost() const {
  // Only a mesh in space is coarsened so, and its rows are long. A stencil takes few iterations anyway.
  const int kinds = traits_.structure ? traits_.structure->unknowns_a_node : 1;
  const bool is_in_space = traits_.nnz >= 12 * traits_.shape.rows * kinds;
  const bool is_stencil = traits_.profile->irregular <= 0.5;
  return (is_in_space || is_stencil) && cost::repays_aggressive_coarsening(traits_.on_gpu, traits_.nnz, options_) ? 0.55
                                                                                                                  : 1;
}

bool FallbackPlan::has_no_settings() const {
  return named_method_ == nullptr && named_preconditioner_ == nullptr && traits_.given == Given::none;
}

bool FallbackPlan::may_factorise() const { return named_method_ == nullptr && options_.allow_direct; }

bool FallbackPlan::seems_definite() const {
  return traits_.profile && traits_.profile->hermitian && traits_.profile->diagonal_sign != 0;
}

bool FallbackPlan::seems_complex_symmetric() const {
  const std::optional<MatrixStructure>& found = traits_.structure;
  return traits_.is_complex && found && found->is_symmetric_once_reduced && !found->has_scaled_rows &&
         found->fixed_unknowns == 0;
}

std::string FallbackPlan::finding() const {
  if (!traits_.profile) return "A's entries can't be seen, so it may not be Hermitian";
  const std::string_view kind = traits_.is_complex ? "Hermitian" : "symmetric";
  if (!traits_.profile->hermitian && seems_complex_symmetric()) return "A is complex symmetric";
  if (!traits_.profile->hermitian) return fmt::format("A is not {}", kind);
  if (traits_.profile->diagonal_sign == 0) return fmt::format("A is {}, but its diagonal has no one sign", kind);
  return fmt::format("A is {} with a {} diagonal", kind, traits_.profile->diagonal_sign > 0 ? "positive" : "negative");
}

}  // namespace krylith::detail
