#include "report.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "krylith/error.hpp"

namespace krylith::cli {
namespace {

using Json = nlohmann::ordered_json;

/// File names, and the text that an error quotes from a file, need not be UTF-8.
std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json outcome_json(const Result& result) {
  return {{"status", to_string(result.status())},
          {"converged", result.converged()},
          {"iterations", result.iterations()},
          {"relative_residual", result.relative_residual()}};
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", 1e3 * seconds) : fmt::format("{:.2f} s", seconds);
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

}  // namespace

std::string Report::failure() const {
  if (interrupted) return "interrupted";
  return result.converged() ? "" : "not converged: " + result.diagnosis();
}

std::string to_text(const Report& report) {
  const Result& result = report.result;
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<10}{}\n", label, value);
  };

  line("matrix", fmt::format("{}: {} x {}, {} entries, {}{}", report.matrix, report.rows, report.cols, report.nnz,
                             report.complex ? "complex " : "", report.precision));
  line("device", report.device + (report.device == "cpu" ? ", " + counted(report.threads, "thread") : ""));
  line("product", fmt::format("{}, {} kernel", report.format, report.kernel));
  line("method", fmt::format("{}, preconditioner {}", result.solver(), result.preconditioner()));
  if (!result.reason().empty()) line("reason", result.reason());
  line("result", outcome_text(result));
  line("residual", fmt::format("|b - Ax| / |b| = {:.2e}", result.relative_residual()));
  if (report.solution_error) line("error", fmt::format("|x - x*| / |x*| = {:.2e}", *report.solution_error));
  line("time", fmt::format("read {}, set-up {}, solve {}", duration(report.read_seconds),
                           duration(report.setup_seconds), duration(report.solve_seconds)));
  return text;
}

std::string to_json(const Report& report) {
  const Result& result = report.result;
  Json json = outcome_json(result);
  if (report.solution_error) json["solution_error"] = *report.solution_error;
  json.update({{"solver", result.solver()},
               {"preconditioner", result.preconditioner()},
               {"format", report.format},
               {"kernel", report.kernel},
               {"device", report.device},
               {"runner", result.runner()},
               {"threads", report.threads},
               {"precision", report.precision},
               {"complex", report.complex},
               {"rows", report.rows},
               {"cols", report.cols},
               {"nnz", report.nnz},
               {"read_seconds", report.read_seconds},
               {"setup_seconds", report.setup_seconds},
               {"solve_seconds", report.solve_seconds},
               {"reason", result.reason()},
               {"diagnosis", result.diagnosis()},
               {"warnings", result.warnings()},
               {"systems", Json::array()}});
  for (std::int64_t j = 0; j < result.cols(); ++j) json["systems"].push_back(outcome_json(result.column(j)));
  if (const std::string failure = report.failure(); !failure.empty()) json["error"] = failure;
  return dump(json);
}

std::string to_json(std::string_view key, std::string_view value) { return dump({{key, value}}); }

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
