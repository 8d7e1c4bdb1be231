#include "report.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "krylith/error.hpp"

namespace krylith::cli {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", 1e3 * seconds) : fmt::format("{:.2f} s", seconds);
}

std::string line(std::string_view label, const std::string& value) { return fmt::format("{:<10}{}\n", label, value); }

std::string subject_text(const Subject& subject) {
  return line("matrix", fmt::format("{}: {} x {}, {} entries, {}{}", subject.matrix, subject.rows, subject.cols,
                                    subject.nnz, subject.complex ? "complex " : "", subject.precision)) +
         line("device", subject.device + (subject.device == "cpu" ? ", " + counted(subject.threads, "thread") : ""));
}

template <class Report>
std::string product_text(const Report& report) {
  return line("product",
              report.packing.empty() ? fmt::format("{}, {} kernel", report.format, report.kernel) : report.packing);
}

std::string amg_text(const AmgSummary& summary) {
  std::stringstream table;
  table << summary;
  std::string text;
  for (std::string row; std::getline(table, row);) text += line(text.empty() ? "amg" : "", row);
  return text;
}

std::string outcome_text(const Result& result) {
  std::string text = fmt::format("{} after {}", to_string(result.status()), counted(result.iterations(), "iteration"));
  if (result.cols() > 1) {
    std::int64_t solved = 0;
    for (std::int64_t j = 0; j < result.cols(); ++j) solved += result.column(j).converged() ? 1 : 0;
    text += fmt::format("; {} of {} right-hand sides solved", solved, result.cols());
  }
  return text;
}

std::string attempts_text(const Result& result) {
  const std::vector<Attempt> attempts = result.attempts();
  if (attempts.size() == 1) return result.reason().empty() ? "" : line("reason", result.reason());
  std::string text;
  for (const Attempt& attempt : attempts) {
    std::ostringstream row;
    row << attempt;
    text += line(text.empty() ? "tried" : "", row.str());
  }
  return result.converged() ? text + line("flags", to_flags(result.options())) : text;
}

}  // namespace

std::string to_flags(const SolveOptions& options) {
  std::string flags = "--solver " + options.solver;
  if (options.solver != "direct") flags += " --preconditioner " + options.preconditioner;
  if (options.preconditioner == "ilut") {
    flags += fmt::format(" --drop-tolerance {:g} --fill-limit {:g}", options.factor.drop_tolerance,
                         options.factor.fill_limit);
  }
  if (const auto threshold = options.factor.pivot_threshold)
    flags += fmt::format(" --pivot-threshold {:g}", *threshold);
  return options.mixed_precision ? flags + " --precision mixed" : flags;
}

std::string SolveReport::failure() const {
  if (interrupted) return "interrupted";
  return result.converged() ? "" : "not converged: " + result.diagnosis();
}

std::string to_text(const SolveReport& report) {
  const Result& result = report.result;
  std::string text = subject_text(report.subject) + product_text(report);
  text += line("method", fmt::format("{}, preconditioner {}", result.solver(), result.preconditioner()));
  text += attempts_text(result);
  if (const auto& amg = result.amg_summary()) text += amg_text(*amg);
  text += line("result", outcome_text(result));
  if (report.has_null_space) {
    text += line("removed", fmt::format("|b's part in the null space| / |b| = {:.2e}", result.removed_fraction()));
  }
  text += line("residual", fmt::format("|b - Ax| / |b| = {:.2e}", result.relative_residual()));
  if (const auto normal = result.normal_residual())
    text += line("", fmt::format("|A^H r| / (|A| |r|) = {:.2e}, for r = b - Ax", *normal));
  if (report.solution_error) text += line("error", fmt::format("|x - x*| / |x*| = {:.2e}", *report.solution_error));
  text += line("time", fmt::format("read {}, set-up {}, solve {}", duration(report.read_seconds),
                                   duration(report.setup_seconds), duration(report.solve_seconds)));
  return text;
}

std::string to_text(const MultiplyReport& report) {
  return subject_text(report.subject) + product_text(report) +
         line("result", fmt::format("Y is {} x {}", report.y_rows, report.y_cols)) +
         line("time",
              fmt::format("read {}, multiply {}", duration(report.read_seconds), duration(report.multiply_seconds)));
}

std::string to_text(const BenchReport& report) {
  std::ostringstream text;
  text << subject_text(report.subject) << '\n' << report.benchmark;
  return text.str();
}

void write_history(const std::string& path, const Result& result) {
  std::ofstream file(path);
  file << "iteration,relative_residual\n";
  for (std::int64_t iteration = 0; const double residual : result.history()) {
    file << fmt::format("{},{}\n", iteration++, residual);
  }
  file.close();
  if (!file) throw WriteError(fmt::format("{}: can't write the history: {}", path, std::strerror(errno)));
}

}  // namespace krylith::cli
