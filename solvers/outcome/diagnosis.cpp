#include "solvers/outcome/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "solvers/setup/options.hpp"

namespace krylith::detail {
namespace {

std::string other_method(const Setup& setup) {
  const MethodInfo* const method = method_in(setup.options);
  if (setup.has_inner_iteration) return "fgmres with an inner solver that converges on its own";
  if (preconditioner_named(setup.preconditioner) == preconditioners::amg && method != methods::cg &&
      !takes_any_shape(method))
    return "jacobi or a longer restart, since amg's cycle can diverge where A is indefinite or far from symmetric";
  return std::string(method->advice);
}

std::string unless_singular(const SolveOptions& options) {
  return options.null_space.empty() ? "unless A is singular"
                                    : "unless null_space is incomplete or isn't also that of A's transpose";
}

std::string ending_of(const Outcome& outcome) {
  if (outcome.status() == Status::converged && outcome.is_unverified)
    return "met the residual, but left the error in doubt";
  if (outcome.status() == Status::converged) return "converged";
  if (outcome.rounding_limited) return "got as far as rounding allows";
  if (outcome.abandoned()) return "was too slow";
  constexpr std::array endings{"converged",
                               "reached the iteration limit",
                               "reached the time limit",
                               "stagnated",
                               "broke down",
                               "found A or M indefinite",
                               "overflowed",
                               "was cancelled"};
  return endings.at(static_cast<std::size_t>(outcome.status()));
}

}  // namespace

std::string explain(const Setup& setup, const Outcome& outcome) {
  const SolveOptions& options = setup.options;
  if (outcome.status() == Status::converged) return "";
  if (outcome.rounding_limited) {
    const std::string_view or_in_double = setup.in_float ? ", or solve in double" : "";
    if (names_tolerance(options)) {
      return fmt::format("rounding limits the relative residual to about {:.2g}; ask for an rtol above that{}",
                         lowest_residual(outcome), or_in_double);
    }
    return fmt::format(
        "rounding limits the relative residual to about {:.2g}, and no solution was found near x, so A may be singular "
        "or too ill-conditioned; ask for an rtol above that if the residual is all that matters{}",
        lowest_residual(outcome), or_in_double);
  }
  if (!setup.diagnosis.empty()) return setup.diagnosis;
  if (outcome.is_unverified && lowest_residual(outcome) <= setup.rtol && outcome.status() != Status::cancelled) {
    return fmt::format(
        "the residual is small, but x's relative error may be {:.1g}, and the method {} while lowering that; try {}, "
        "or name an rtol if the residual is all that matters",
        outcome.error_estimate, ending_of(outcome), other_method(setup));
  }
  const std::string_view finer = setup.in_float || options.mixed_precision ? "double precision, " : "";
  switch (outcome.status()) {
    case Status::converged:
      break;
    case Status::iteration_limit:
      return "the iteration limit was reached; try a higher one, " + other_method(setup);
    case Status::time_limit:
      return "the time limit was reached; try a higher one, " + other_method(setup);
    case Status::stagnated:
      return fmt::format("the residual stopped falling; {}, try {}{}", unless_singular(options), finer,
                         other_method(setup));
    case Status::breakdown:
      return fmt::format("{} broke down again after each restart; {}, try {}", options.solver, unless_singular(options),
                         other_method(setup));
    case Status::indefinite:
      if (method_in(options) != methods::cg)
        return options.solver + " needs a Hermitian definite preconditioner, and this isn't one; try jacobi";
      return "cg needs a Hermitian definite matrix and preconditioner, and one of them isn't; try minres, gmres or "
             "bicgstab, or if A is singular, give its null space";
    case Status::non_finite:
      return fmt::format(
          "an infinity or a NaN arose; look for one in A and the preconditioner, or scale the system, "
          "or try {}{}",
          finer, other_method(setup));
    case Status::cancelled:
      return "the solve was cancelled; pass x as the guess to go on from here";
  }
  return "";
}

std::string explain_attempts(std::span<const Trial> trials, const SolveOptions& options, const Outcomes& best) {
  const auto ran_out = [](const Trial& trial) { return trial.status == Status::iteration_limit && !trial.abandoned; };
  const bool in_float = best.setup->in_float;
  const std::string_view or_in_double = in_float ? ", or solve in double" : "";
  const auto direct = std::ranges::find_if(trials, &Trial::ran_direct);
  const bool has_factors = direct != trials.end();
  if (best.summary().normal_residual) {
    return has_factors
               ? fmt::format(
                     "A is too ill-conditioned for this precision; ask for a higher rtol, scale its rows and columns{}",
                     or_in_double)
               : "";
  }
  // Multigrid only suspects what complete factors show.
  const bool is_singular = has_factors ? direct->finds_singular : std::ranges::any_of(trials, &Trial::finds_singular);
  if (has_factors && !options.null_space.empty())
    return "no method converged; null_space seems incomplete, or isn't that of A's transpose too";
  if (is_singular && options.null_space.empty())
    return "A seems singular, and b inconsistent with it; give A's null space, or use lsmr for the least residual";
  if (has_factors) {
    return fmt::format(
        "even complete factors leave a relative residual of {:.2g}, so either A is singular and b inconsistent with "
        "it, or A is too ill-conditioned or badly scaled for this precision; give its null space, scale it, or ask for "
        "an rtol above that{}",
        best.summary().relative_residual, or_in_double);
  }
  if (trials.size() < 2 || method_in(options) != nullptr || preconditioner_in(options) != nullptr) return "";
  return fmt::format("none of {} attempts converged; {}, try {}{}{}or a preconditioner made for this problem",
                     trials.size(), unless_singular(options), options.allow_direct ? "" : "the direct solver, ",
                     in_float ? "double precision, " : "",
                     std::ranges::any_of(trials, ran_out) ? "more iterations, " : "a longer restart, ");
}

std::string note_on_rounding(const Outcomes& outcomes) {
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    const Outcome& outcome = outcomes[j];
    if (outcome.status() != Status::converged || !outcome.rounding_limited) continue;
    const std::string residual = outcome.normal_residual
                                     ? "the gradient from vanishing"
                                     : fmt::format("the relative residual at {:.2g}", lowest_residual(outcome));
    return fmt::format("rounding keeps {}, but x counts as converged, since its error is estimated at {:.1g}", residual,
                       outcome.error_estimate);
  }
  return "";
}

std::string warning_of_error(const Outcomes& outcomes) {
  const Setup& setup = *outcomes.setup;
  const bool is_named = names_tolerance(setup.options);
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    const Outcome& outcome = outcomes[j];
    // A caller who names a loose tolerance expects an error to match.
    const double expected =
        is_named ? std::max(tolerated_error, 100 * lowest_residual(outcome)) : 10 * error_aim(setup.in_float);
    if (outcome.status() != Status::converged || outcome.error_estimate <= expected) continue;
    return fmt::format("x's relative error may be as large as {:.1g}, though its residual is small; {}",
                       outcome.error_estimate,
                       is_named ? "lower the tolerance, or name none and leave the error to the solver"
                                : "A is singular or too ill-conditioned for this precision and method");
  }
  return "";
}

Attempt attempt_of(const Outcomes& outcomes) {
  const Setup& setup = *outcomes.setup;
  const Outcome summary = outcomes.summary();
  return {setup.options.solver, setup.preconditioner,
          setup.options,        setup.reason,
          summary.status(),     summary.abandoned() && !summary.rounding_limited,
          summary.iterations,   summary.relative_residual,
          ending_of(summary),   summary.normal_residual,
          outcomes.history(),   summary.error_estimate};
}

Attempt unmade_attempt(SolveOptions options, std::string reason, std::string obstacle) {
  return {.solver = options.solver,
          .preconditioner = options.preconditioner,
          .options = std::move(options),
          .reason = std::move(reason),
          .ending = std::move(obstacle)};
}

Setup& own_setup(Outcomes& outcomes) {
  const auto own = std::make_shared<Setup>(*outcomes.setup);
  outcomes.setup = own;
  return *own;
}

}  // namespace krylith::detail
