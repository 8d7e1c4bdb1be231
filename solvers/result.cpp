#include "krylith/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "krylith/error.hpp"
#include "solvers/setup.hpp"

namespace krylith {
namespace {

/// The larger, or NaN if either is.
double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

std::string other_method(const detail::Setup& setup) {
  if (setup.preconditioner == "amg" && setup.solver != "cg") {
    return "jacobi or a longer restart, since amg's cycle can diverge where A is indefinite or far from symmetric";
  }
  if (setup.solver == "gmres") return "a longer restart, bicgstab or a stronger preconditioner";
  return setup.solver == "cg" ? "a stronger preconditioner, or gmres if A may not be Hermitian and definite"
                              : "gmres or a stronger preconditioner";
}

std::string unless_singular(const detail::Setup& setup) {
  return setup.has_null_space ? "unless null_space is incomplete or isn't also that of A's transpose"
                              : "unless A is singular";
}

std::string explain(const detail::Setup& setup, const detail::Outcome& outcome) {
  if (outcome.rounding_limited) {
    return fmt::format("rounding limits the relative residual to about {:.2g}; ask for an rtol above that{}",
                       outcome.relative_residual, setup.in_float ? ", or solve in double" : "");
  }
  switch (outcome.status) {
    case Status::converged:
      break;
    case Status::iteration_limit:
      return "the iteration limit was reached; try a higher one, " + other_method(setup);
    case Status::time_limit:
      return "the time limit was reached; try a higher one, " + other_method(setup);
    case Status::stagnated:
      return "the residual stopped falling; " + unless_singular(setup) + ", try " +
             std::string(setup.in_float ? "double precision, " : "") + other_method(setup);
    case Status::breakdown:
      return setup.solver + " broke down again after each restart; " + unless_singular(setup) + ", try " +
             other_method(setup);
    case Status::indefinite:
      return "cg needs a Hermitian definite matrix and preconditioner, and one of them isn't; try gmres or bicgstab, "
             "or if A is singular, give its null space";
    case Status::non_finite:
      return "an infinity or a NaN arose; look for one in A and the preconditioner, or scale the system, or try " +
             other_method(setup);
    case Status::cancelled:
      return "the solve was cancelled; pass x as the guess to go on from here";
  }
  return "";
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array names{"converged", "iteration_limit", "time_limit", "stagnated",
                             "breakdown", "indefinite",      "non_finite", "cancelled"};
  return names.at(static_cast<std::size_t>(status));
}

Result::Result(std::shared_ptr<const detail::Setup> setup, std::int64_t cols, detail::Outcome first,
               std::vector<detail::Outcome> others)
    : setup_(std::move(setup)), cols_(cols), first_(std::move(first)), others_(std::move(others)) {}

const detail::Outcome& Result::outcome(std::int64_t j) const { return j == 0 ? first_ : others_[j - 1]; }

std::int64_t Result::first_failure() const {
  for (std::int64_t j = 0; j < cols_; ++j) {
    if (outcome(j).status != Status::converged) return j;
  }
  return 0;
}

bool Result::converged() const { return status() == Status::converged; }
Status Result::status() const { return outcome(first_failure()).status; }

std::int64_t Result::iterations() const {
  std::int64_t most = first_.iterations;
  for (const detail::Outcome& other : others_) most = std::max(most, other.iterations);
  return most;
}

double Result::relative_residual() const {
  double largest = first_.relative_residual;
  for (const detail::Outcome& other : others_) largest = worse(largest, other.relative_residual);
  return largest;
}

double Result::removed_fraction() const {
  double largest = first_.removed_fraction;
  for (const detail::Outcome& other : others_) largest = std::max(largest, other.removed_fraction);
  return largest;
}

std::vector<double> Result::history() const {
  if (first_.history.empty()) return {};
  std::vector<double> largest(iterations() + 1);
  for (std::int64_t j = 0; j < cols_; ++j) {
    const std::vector<double>& own = outcome(j).history;
    for (std::size_t k = 0; k < largest.size(); ++k) largest[k] = worse(largest[k], own[std::min(k, own.size() - 1)]);
  }
  return largest;
}

std::int64_t Result::cols() const { return cols_; }

Result Result::column(std::int64_t j) const {
  if (j < 0 || j >= cols_) throw InvalidArgument(fmt::format("there is no column {} among {}", j, cols_));
  return {setup_, 1, outcome(j), {}};
}

const std::string& Result::solver() const { return setup_->solver; }
const std::string& Result::preconditioner() const { return setup_->preconditioner; }
const std::string& Result::format() const { return setup_->format; }
const std::string& Result::runner() const { return setup_->runner; }
const std::string& Result::reason() const { return setup_->reason; }
const std::vector<std::string>& Result::warnings() const { return setup_->warnings; }

std::string Result::diagnosis() const {
  const std::int64_t j = first_failure();
  const std::string text = explain(*setup_, outcome(j));
  return text.empty() || cols_ == 1 ? text : fmt::format("in column {}, counting from 0, {}", j, text);
}

std::ostream& operator<<(std::ostream& stream, Status status) { return stream << to_string(status); }

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  stream << fmt::format("{} after {} iteration{} of {} with {}, relative residual {:.3g}", to_string(result.status()),
                        result.iterations(), result.iterations() == 1 ? "" : "s", result.solver(),
                        result.preconditioner() == "none" ? "no preconditioner" : result.preconditioner(),
                        result.relative_residual());
  if (result.setup_->has_null_space) {
    stream << fmt::format("\n  removed the part of b in the null space, {:.3g} of its norm", result.removed_fraction());
  }
  if (!result.reason().empty()) stream << "\n  chose " << result.solver() << " because " << result.reason();
  if (!result.converged()) stream << "\n  " << result.diagnosis();
  for (const std::string& warning : result.warnings()) stream << "\n  warning: " << warning;
  return stream;
}

}  // namespace krylith
