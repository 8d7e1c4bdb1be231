#include "solvers/automatic/fallback_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/instantiate.hpp"
#include "solvers/automatic/costs.hpp"
#include "solvers/setup/options.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith::detail {
namespace {

/// Multigrid's own indefiniteness says nothing of A's.
bool shows_indefinite(const Trial& trial) {
  return trial.status == Status::indefinite && trial.config.preconditioner != "amg";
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
  config.most_multiplications = SolverConfig{}.most_multiplications;
  config.reason = "it is the most promising of the attempts that were cut short, and now has all its iterations";
  return config;
}

}  // namespace

template <Scalar T>
MatrixTraits traits_of(const Operator<T>& A, bool with_profile) {
  MatrixTraits traits{.shape = whole_shape(impl(A)),
                      .is_complex = is_complex<T>,
                      .on_gpu = A.executor().is_gpu(),
                      .default_rtol = default_rtol<T>};
  const Entries<Native<T>>* entries = impl(A).entries();
  if (entries != nullptr && with_profile) {
    traits.nnz = entries->count();
    traits.profile = entries->profile();
  }
  return traits;
}

#define KRYLITH_INSTANTIATE(T) template MatrixTraits traits_of(const Operator<T>&, bool);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

FallbackPlan::FallbackPlan(const MatrixTraits& traits, const SolveOptions& options)
    : traits_(traits), options_(options) {
  const std::string& solver = options.solver;
  if (solver == "direct") {
    add(When::always, solver, "none", "");
  } else if (is_least_squares(options, traits.shape)) {
    add_least_squares();
  } else if (traits.given_suits_cg || options.preconditioner != "auto") {
    add_methods(options.preconditioner);
  } else if (!traits.profile) {
    add_methods("none");
  } else if (solver == "cg" || (solver == "auto" && seems_definite())) {
    add_cheap_attempts("cg", finding());
    const bool is_wide = traits.on_gpu && traits.shape.rows > 20'000;
    add(When::unless_indefinite, "cg", is_wide ? "fsai" : "ic0", "it is a stronger preconditioner for a definite A",
        cost::of_factors(traits) / 4);
    if (solver == "auto") {
      add(When::if_indefinite, "minres", "jacobi", "A has proved indefinite", cost::of_factors(traits));
      add_factorisations(When::if_indefinite);
    }
    add_last_resorts();
  } else {
    add_cheap_attempts(traits.profile->hermitian ? "minres" : "bicgstab", finding());
    if (solver != "minres") add_factorisations(When::always);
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
    const bool is_futile = std::ranges::any_of(trials, repeats) || (when == When::after_fault && ran_out) ||
                           (when == When::after_set_up && !trials.back().status) ||
                           (when == When::unless_indefinite && indefinite) ||
                           (when == When::if_indefinite && !indefinite) ||
                           (when == When::whatever_it_costs && std::ranges::any_of(trials, makes_factors_needless));
    if (!is_futile) return config;
  }
  return std::nullopt;
}

SolverConfig& FallbackPlan::add(When when, std::string solver, std::string preconditioner, std::string reason,
                                double allowance) {
  if (options_.solver != "auto") solver = options_.solver;
  if (solver == "bicgstab" || solver == "lsmr") allowance /= 2;  // an iteration is two products
  const SolverConfig config{std::move(solver), std::move(preconditioner), std::move(reason), std::llround(allowance),
                            options_.factor};
  return steps_.emplace_back(Step{config, when}).config;
}

void FallbackPlan::add_least_squares() {
  const auto [rows, cols] = traits_.shape;
  std::string preconditioner = options_.preconditioner;
  // Scaled columns would give another x than the shortest.
  if (preconditioner == "auto" && !traits_.given_suits_cg) preconditioner = rows > cols ? "jacobi" : "none";
  const std::string_view aim = rows > cols ? "the least residual" : "the shortest x with the least residual";
  const bool may_factorise = options_.solver == "auto" && options_.preconditioner == "auto" &&
                             !traits_.given_suits_cg && options_.allow_direct;
  add(When::always, "lsmr", preconditioner,
      options_.solver == "auto" ? fmt::format("A is {} x {}, which calls for {}", rows, cols, aim) : "",
      may_factorise ? 4 * cost::of_factors(traits_) : 0);
  if (may_factorise) add_last_resorts();
}

void FallbackPlan::add_methods(const std::string& preconditioner) {
  if (options_.solver != "auto") {
    add(When::always, options_.solver, preconditioner, "");
    return;
  }
  const bool is_definite = traits_.given_suits_cg ? *traits_.given_suits_cg : suits_cg(preconditioner);
  const bool is_diagonal = preconditioner == "none" || preconditioner == "jacobi";
  const bool is_hermitian = traits_.profile && traits_.profile->hermitian;
  std::string reason = finding();
  if (seems_definite() && is_definite) {
    add(When::always, "cg", preconditioner, reason);
    add(When::if_indefinite, is_diagonal ? "minres" : "gmres", preconditioner, "A or M has proved indefinite");
    add(When::after_fault, "gmres", preconditioner, "it asks nothing of A or M");
  } else if (is_hermitian && is_diagonal) {
    add(When::always, "minres", preconditioner, reason);
    add(When::after_fault, "gmres", preconditioner, "it asks nothing of A or M");
  } else if (traits_.profile && is_diagonal) {
    add(When::always, "bicgstab", preconditioner, reason);
    add(When::after_fault, "gmres", preconditioner, "its residual never grows");
  } else {
    if (seems_definite()) reason = "the preconditioner isn't known to be Hermitian and definite";
    add(When::always, "gmres", preconditioner, reason);
    const bool has_no_settings = options_.preconditioner == "auto" && !traits_.given_suits_cg;
    add(has_no_settings ? When::always : When::after_fault, "bicgstab", preconditioner,
        "it has no restarts to stall at");
  }
}

void FallbackPlan::add_cheap_attempts(const std::string& solver, const std::string& finding) {
  const Profile profile = traits_.profile.value_or(Profile{});
  const bool is_elliptic = profile.diagonal_sign != 0 && (profile.diffusive > 0.9 || options_.amg.near_null_space);
  // A large stiffness matrix gains less from multigrid, but a factorisation of it would cost far more.
  const bool has_amg = is_elliptic || (seems_definite() && traits_.shape.rows > 50'000);
  const double jacobi = cost::of_jacobi(traits_, profile, options_.rtol.value_or(traits_.default_rtol));
  const bool amg_is_sooner = is_elliptic && jacobi > cost::of_amg(traits_, profile);

  const auto add_amg = [&](const std::string& reason) {
    add(When::unless_indefinite, solver == "cg" ? "cg" : "gmres", "amg", reason, cost::of_factors(traits_) / 8);
  };
  if (amg_is_sooner) {
    add_amg(fmt::format("{}, and so large an elliptic problem that jacobi would take some {:.0f} iterations", finding,
                        100 * std::ceil(jacobi / 100)));
    add(When::always, solver, "jacobi", "it can converge where multigrid doesn't", cost::of_factors(traits_));
  } else if (has_amg) {
    add(When::always, solver, "jacobi", finding, cost::of_amg(traits_, profile) * (is_elliptic ? 1 : 4));
    add_amg(is_elliptic ? "A looks like an elliptic problem" : "A is large and definite");
  } else {
    add(When::always, solver, "jacobi", finding, cost::of_factors(traits_));
  }
}

void FallbackPlan::add_factorisations(When first) {
  const double allowance = cost::of_factors(traits_) / 6;
  add(first, "gmres", "ilu0", "matching and scaling give it a strong diagonal to eliminate with", allowance);
  if (traits_.profile && !traits_.profile->hermitian)
    add(When::always, "gmres", "jacobi", "it is steadier than bicgstab, and far cheaper than fill", 2 * allowance);
  add(When::always, "fgmres", "ilut", "fill and pivoting make a factorisation more exact", allowance)
      .most_multiplications = cost::of_cheap_factors(traits_);
  SolverConfig& stronger =
      add(When::after_set_up, "fgmres", "ilut", "it now drops less, and keeps more fill", allowance);
  stronger.factor.drop_tolerance /= 1e4;
  stronger.factor.fill_limit *= 4;
  stronger.most_multiplications = cost::of_cheap_factors(traits_);
}

void FallbackPlan::add_last_resorts() {
  const bool may_factorise = options_.solver == "auto" && options_.allow_direct;
  const double allowance = cost::of_factors(traits_);
  if (may_factorise) {
    add(When::always, "direct", "none", "no iteration has done, and complete factors may be cheap", allowance)
        .most_multiplications = cost::of_cheap_factors(traits_);
  }
  const std::vector<Step> so_far = steps_;
  add(When::resumption, "", "", "");
  for (Step step : so_far) {
    if (step.config.preconditioner != "ilut") continue;
    step.config.most_multiplications = SolverConfig{}.most_multiplications;
    step.config.reason = "nothing cheaper has solved it";
    steps_.push_back({step.config, When::whatever_it_costs});
  }
  if (may_factorise) add(When::whatever_it_costs, "direct", "none", "nothing else has solved it", allowance);
}

/// Float saves little beside a factorisation, and a system that needs one is often beyond it.
void FallbackPlan::mix_precision() {
  const bool is_named = options_.solver != "auto" && steps_.size() == 1;
  std::vector<Step> mixed;
  for (const Step& step : steps_) {
    const std::string& preconditioner = step.config.preconditioner;
    mixed.push_back(step);
    if (mixed.size() > 1 && preconditioner != "jacobi" && preconditioner != "amg") continue;
    mixed.back().config.mixed_precision = true;
    if (is_named) break;
    mixed.push_back({step.config, When::after_fault});
    mixed.back().config.reason = "float may have been too coarse";
  }
  steps_ = std::move(mixed);
}

bool FallbackPlan::seems_definite() const {
  return traits_.profile && traits_.profile->hermitian && traits_.profile->diagonal_sign != 0;
}

std::string FallbackPlan::finding() const {
  if (!traits_.profile) return "A's entries can't be seen, so it may not be Hermitian";
  const std::string_view kind = traits_.is_complex ? "Hermitian" : "symmetric";
  if (!traits_.profile->hermitian) return fmt::format("A is not {}", kind);
  if (traits_.profile->diagonal_sign == 0) return fmt::format("A is {}, but its diagonal has no one sign", kind);
  return fmt::format("A is {} with a {} diagonal", kind, traits_.profile->diagonal_sign > 0 ? "positive" : "negative");
}

}  // namespace krylith::detail
