#include "krylith/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "krylith/error.hpp"
#include "solvers/outcome/diagnosis.hpp"

namespace krylith {
namespace {

/// The larger, or NaN if either is.
double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

std::string method_text(const std::string& solver, const std::string& preconditioner, const SolveOptions& options) {
  const std::string_view precision =
      options.mixed_precision ? " in mixed precision" : (options.reduce ? " on the reduced system" : "");
  if (detail::method_named(solver) == detail::methods::direct) return fmt::format("the direct solver{}", precision);
  const bool has_none = detail::preconditioner_named(preconditioner) == detail::preconditioners::none;
  return fmt::format("{} with {}{}", solver, has_none ? "no preconditioner" : preconditioner, precision);
}

std::string iterations_text(std::int64_t count) { return fmt::format("{} iteration{}", count, count == 1 ? "" : "s"); }

}  // namespace

namespace detail {

Outcomes::Outcomes(std::shared_ptr<const Setup> shared, std::int64_t cols)
    : setup(std::move(shared)), cols_(cols), others_(std::max<std::int64_t>(cols - 1, 0)) {}

std::int64_t Outcomes::first_failure() const {
  for (std::int64_t j = 0; j < cols_; ++j) {
    if ((*this)[j].status() != Status::converged) return j;
  }
  return 0;
}

Outcome Outcomes::summary() const {
  Outcome all;
  static_cast<Ending&>(all) = (*this)[first_failure()];
  for (std::int64_t j = 0; j < cols_; ++j) {
    const Outcome& one = (*this)[j];
    all.iterations = std::max(all.iterations, one.iterations);
    all.relative_residual = worse(all.relative_residual, one.relative_residual);
    all.equilibrated_residual = worse(all.equilibrated_residual, one.equilibrated_residual);
    all.main_residual = worse(all.main_residual, one.main_residual);
    all.error_estimate = worse(all.error_estimate, one.error_estimate);
    all.is_unverified |= one.is_unverified;
    all.removed_fraction = std::max(all.removed_fraction, one.removed_fraction);
    all.condition = worse(all.condition, one.condition);
    if (one.normal_residual) all.normal_residual = worse(all.normal_residual.value_or(0), *one.normal_residual);
  }
  return all;
}

std::vector<double> Outcomes::history() const {
  if (first_.history.empty()) return {};
  std::vector<double> largest(summary().iterations + 1);
  for (std::int64_t j = 0; j < cols_; ++j) {
    const std::vector<double>& own = (*this)[j].history;
    for (std::size_t k = 0; k < largest.size(); ++k) largest[k] = worse(largest[k], own[std::min(k, own.size() - 1)]);
  }
  return largest;
}

}  // namespace detail

Result::Result(detail::Outcomes outcomes) : outcomes_(std::move(outcomes)) {}

bool Result::converged() const { return status() == Status::converged; }
Status Result::status() const { return outcomes_.summary().status(); }
std::int64_t Result::iterations() const { return outcomes_.summary().iterations; }
double Result::relative_residual() const { return outcomes_.summary().relative_residual; }
double Result::error_estimate() const { return outcomes_.summary().error_estimate; }
std::optional<double> Result::normal_residual() const { return outcomes_.summary().normal_residual; }
double Result::removed_fraction() const { return outcomes_.summary().removed_fraction; }
double Result::condition_estimate() const { return outcomes_.summary().condition; }

std::vector<double> Result::history() const { return outcomes_.history(); }

std::int64_t Result::cols() const { return outcomes_.cols(); }

Result Result::column(std::int64_t j) const {
  if (j < 0 || j >= cols()) throw InvalidArgument(fmt::format("there is no column {} among {}", j, cols()));
  detail::Outcomes one(outcomes_.setup, 1);
  one[0] = outcomes_[j];
  return Result(std::move(one));
}

const std::string& Result::solver() const { return options().solver; }
const std::string& Result::preconditioner() const { return outcomes_.setup->preconditioner; }
const std::string& Result::format() const { return outcomes_.setup->format; }
const std::string& Result::runner() const { return outcomes_.setup->runner; }
const std::string& Result::reason() const { return outcomes_.setup->reason; }
const SolveOptions& Result::options() const { return outcomes_.setup->options; }
const std::optional<AmgSummary>& Result::amg_summary() const { return outcomes_.setup->amg; }
const std::optional<FactorSummary>& Result::factor_summary() const { return outcomes_.setup->factors; }
const std::vector<std::string>& Result::warnings() const { return outcomes_.setup->warnings; }

std::vector<Attempt> Result::attempts() const {
  const std::vector<Attempt>& all = outcomes_.setup->attempts;
  return all.empty() ? std::vector{detail::attempt_of(outcomes_)} : all;
}

std::string Result::diagnosis() const {
  const std::int64_t j = outcomes_.first_failure();
  const std::string text = detail::explain(*outcomes_.setup, outcomes_[j]);
  return text.empty() || cols() == 1 ? text : fmt::format("in column {}, counting from 0, {}", j, text);
}

std::string Result::note() const { return detail::note_on_rounding(outcomes_); }
std::string Result::accuracy_warning() const { return detail::warning_of_error(outcomes_); }

std::ostream& operator<<(std::ostream& stream, const Attempt& attempt) {
  stream << method_text(attempt.solver, attempt.preconditioner, attempt.options);
  if (!attempt.reason.empty()) stream << ", because " << attempt.reason;
  stream << ": " << attempt.ending;
  if (!attempt.status) return stream;
  return stream << fmt::format(" after {}, at {:.2g}", iterations_text(attempt.iterations), attempt.relative_residual);
}

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  const std::string method = method_text(result.solver(), result.preconditioner(), result.options());
  stream << fmt::format("{} after {} of {}, relative residual {:.3g}", to_string(result.status()),
                        iterations_text(result.iterations()), method, result.relative_residual());
  if (const auto normal = result.normal_residual()) stream << fmt::format(", normal residual {:.3g}", *normal);
  if (result.converged()) stream << fmt::format(", estimated error {:.1g}", result.error_estimate());
  if (!result.options().null_space.empty()) {
    stream << fmt::format("\n  removed the part of b in the null space, {:.3g} of its norm", result.removed_fraction());
  }
  if (const std::vector<Attempt> attempts = result.attempts(); attempts.size() > 1) {
    for (const Attempt& attempt : attempts) stream << "\n  tried " << attempt;
  } else if (!result.reason().empty()) {
    stream << "\n  chose " << method << " because " << result.reason();
  }
  if (!result.converged()) stream << "\n  " << result.diagnosis();
  if (const std::string note = result.note(); !note.empty()) stream << "\n  " << note;
  for (const std::string& warning : result.warnings()) stream << "\n  warning: " << warning;
  return stream;
}

}  // namespace krylith
