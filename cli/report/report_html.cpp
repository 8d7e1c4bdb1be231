#include "report/report_html.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "facts.hpp"
#include "report/markup.hpp"
#include "report/plots.hpp"
#include "wording.hpp"

namespace krylith::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Nothing if no rank holds the whole matrix.
std::string survey_sections(const std::optional<Survey>& A) {
  if (!A) return "";
  const bool is_coarse = A->picture.rows < A->rows || A->picture.cols < A->cols;
  return markup::section(
             "Sparsity", plots::sparsity(*A),
             is_coarse ? "Each cell covers a block of the matrix, and is the stronger the more entries it has." : "") +
         markup::section("Row lengths", plots::row_lengths(*A), "The number of rows with so many entries.");
}

/// The facts, a command's own sections, and then what every page has.
std::string page_of(std::string_view name, const Subject& subject, const Facts& facts, const std::string& sections,
                    const std::string& command) {
  Rows rows;
  for (const auto& [label, text] : facts) rows.push_back({label, text});
  return markup::page(
      fmt::format("Krylith {}: {}", name, subject.matrix),
      markup::definitions(rows) + sections + survey_sections(subject.survey) +
          markup::section("The file's comments", markup::preformatted(subject.comments)) +
          markup::section("Command", markup::preformatted(command), "Made by Krylith " KRYLITH_VERSION "."));
}

std::string time_section(const std::vector<std::pair<std::string, double>>& phases) {
  std::vector<plots::Bar> bars;
  bars.reserve(phases.size());
  for (const auto& [label, seconds] : phases) bars.push_back({label, {seconds}, duration(seconds)});
  return markup::section("Time", plots::bars(bars));
}

std::string convergence_section(std::vector<plots::Curve> curves, double rtol, std::string_view remark = "") {
  std::erase_if(curves, [](const plots::Curve& curve) { return curve.residuals.empty(); });
  return markup::section(
      "Convergence", plots::convergence(curves, rtol),
      fmt::format("|b - Ax| / |b|: the true residual where it was checked, and the method's estimate in between.{}",
                  remark));
}

std::string method_of(const std::string& solver, const std::string& preconditioner) {
  return preconditioner == "none" ? solver : solver + " + " + preconditioner;
}

std::string residual_of(const Attempt& attempt) {
  if (std::isnan(attempt.relative_residual)) return "";
  const auto& normal = attempt.normal_residual;
  return fmt::format("{:.1e}{}", attempt.relative_residual, normal ? fmt::format(", normal {:.1e}", *normal) : "");
}

Fact b_fact(RightHandSide source) {
  constexpr std::array texts{"from the file that the command names", "stored with the matrix", generated_b};
  return {"b", texts.at(static_cast<std::size_t>(source))};
}

/// One for each attempt, or with several right-hand sides for each of the first.
std::string convergence_section(const Result& result, double rtol) {
  constexpr int most_curves = 16;
  std::vector<plots::Curve> curves;
  if (result.cols() == 1) {
    for (int k = 0; const Attempt& attempt : result.attempts())
      curves.push_back({method_of(attempt.solver, attempt.preconditioner), attempt.history, k++});
  }
  for (int j = 0; result.cols() > 1 && j < std::min<std::int64_t>(result.cols(), most_curves); ++j)
    curves.push_back({fmt::format("column {}", j + 1), result.column(j).history(), j, j / 9});
  const std::string_view remark = result.cols() > most_curves ? " Only the first columns are shown." : "";
  // Least squares need not bring the residual itself down to the tolerance.
  return convergence_section(curves, result.normal_residual() ? 0 : rtol, remark);
}

/// The place of `name` among those seen so far.
int number_of(const std::string& name, std::vector<std::string>& seen) {
  if (std::ranges::count(seen, name) == 0) seen.push_back(name);
  return static_cast<int>(std::ranges::find(seen, name) - seen.begin());
}

}  // namespace

std::string to_html(const SolveReport& report, const std::string& command) {
  const Result& result = report.result;
  Facts facts = facts_of(report);
  facts.insert(facts.begin() + 1, b_fact(report.source_of_b));
  if (!report.failure().empty()) facts.push_back({"failure", report.failure()});
  if (report.format == "csr") facts.push_back({"storage", report.subject.storage});
  for (const std::string& warning : report.warnings) facts.push_back({"warning", warning});

  Rows choices = {{"method", "why", "ending", "iterations", "residual"}};
  for (const Attempt& attempt : result.attempts()) {
    choices.push_back({method_of(attempt.solver, attempt.preconditioner),
                       attempt.reason.empty() ? "the command names it" : attempt.reason, attempt.ending,
                       std::to_string(attempt.iterations), residual_of(attempt)});
  }
  return page_of(
      "solve", report.subject, facts,
      convergence_section(result, report.rtol) + markup::section("Choices", markup::table("lllrr", choices)) +
          time_section(
              {{"read", report.read_seconds}, {"set-up", report.setup_seconds}, {"solve", report.solve_seconds}}),
      command);
}

std::string to_html(const InfoReport& report, const std::string& command) {
  return page_of("info", report.subject, facts_of(report),
                 time_section({{"read", report.read_seconds}, {"survey", report.survey_seconds}}), command);
}

std::string to_html(const CompareReport& report, const std::string& command) {
  Facts facts = facts_of(report);
  facts.insert(facts.begin() + 1, b_fact(report.source_of_b));
  if (!report.failure().empty()) facts.push_back({"failure", report.failure()});
  for (const std::string& warning : report.warnings()) facts.push_back({"warning", warning});

  Rows ranking = {{"rank", "method", "total", "set-up", "solve", "iterations", "true residual", "ending"}};
  std::vector<plots::Bar> bars;
  std::vector<plots::Curve> curves;
  std::vector<std::string> solvers;
  std::vector<std::string> preconditioners;
  for (const Comparison::Entry& entry : report.comparison.entries) {
    const std::string method = (entry.automatic ? "auto: " : "") + method_of(entry.solver, entry.preconditioner);
    ranking.push_back({entry.converged() ? std::to_string(ranking.size()) : "", method, duration(entry.seconds()),
                       duration(entry.setup_seconds), duration(entry.solve_seconds), std::to_string(entry.iterations),
                       residual_of(entry), entry.ending});
    if (entry.converged())
      bars.push_back({method, {entry.setup_seconds, entry.solve_seconds}, duration(entry.seconds())});
    if (!entry.automatic)
      curves.push_back(
          {method, entry.history, number_of(entry.preconditioner, preconditioners), number_of(entry.solver, solvers)});
  }
  return page_of(
      "compare", report.subject, facts,
      markup::section("Time to solution", plots::bars(bars, {"set-up", "solve"}),
                      fmt::format("Of those that converged. Reading took {}.", duration(report.read_seconds))) +
          markup::section("Ranking", markup::table("rlrrrrrl", ranking)) +
          convergence_section(curves, report.subject.rows == report.subject.cols ? report.rtol : 0),
      command);
}

std::string to_html(const BenchReport& report, const std::string& command) {
  Facts facts = facts_of(report);
  Rows rows = {{"product", "time (\u00b5s)", "GB/s", "MB", "speed-up", "fault"}};
  std::vector<plots::Bar> bars;
  for (const Benchmark::Timing& timing : report.benchmark.timings) {
    const std::string name = timing.format + (timing.kernel == "default" ? "" : ", " + timing.kernel) +
                             (timing.lanes > 0 ? fmt::format(" {}", timing.lanes) : "");
    if (timing.automatic) facts.push_back({"automatic", name});
    bars.push_back({name, {timing.microseconds}, fmt::format("{:.1f} \u00b5s", timing.microseconds)});
    rows.push_back({name, fmt::format("{:.1f}", timing.microseconds),
                    fmt::format("{:.1f}", timing.gigabytes_per_second),
                    fmt::format("{:.2f}", 1e-6 * static_cast<double>(timing.bytes)),
                    fmt::format("{:.2f}", timing.speed_up), timing.fault.empty() ? "none" : timing.fault});
  }
  facts.push_back({"storage", report.subject.storage});
  for (const auto& [format, reason] : report.benchmark.skipped)
    facts.push_back({"skipped", fmt::format("{}: {}", format, reason)});
  return page_of(
      "bench", report.subject, facts,
      markup::section("Time of one product", plots::bars(bars) + markup::table("lrrrrl", rows),
                      fmt::format("The first is the baseline. Reading took {}.", duration(report.read_seconds))),
      command);
}

}  // namespace krylith::cli
