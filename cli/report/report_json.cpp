#include "report/report_json.hpp"

#include <array>
#include <nlohmann/json.hpp>

namespace krylith::cli {
namespace {

using Json = nlohmann::ordered_json;

/// File names, and the text that an error quotes from a file, need not be UTF-8.
std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

std::string dump_ending(Json json, const std::string& failure) {
  if (!failure.empty()) json["error"] = failure;
  return dump(json);
}

Json outcome_json(const Result& result) {
  Json json = {{"status", to_string(result.status())},
               {"converged", result.converged()},
               {"iterations", result.iterations()},
               {"relative_residual", result.relative_residual()},
               {"error_estimate", result.error_estimate()},
               {"note", result.note()},
               {"removed_fraction", result.removed_fraction()},
               {"condition_estimate", result.condition_estimate()}};
  if (const auto normal = result.normal_residual()) json["normal_residual"] = *normal;
  return json;
}

Json attempt_json(const Attempt& attempt) {
  Json json = {{"solver", attempt.solver},
               {"preconditioner", attempt.preconditioner},
               {"reason", attempt.reason},
               {"status", attempt.status ? Json(to_string(*attempt.status)) : Json()},
               {"cut_short", attempt.cut_short},
               {"ending", attempt.ending},
               {"iterations", attempt.iterations},
               {"relative_residual", attempt.relative_residual},
               {"error_estimate", attempt.error_estimate},
               {"flags", to_flags(attempt.options)}};
  if (attempt.normal_residual) json["normal_residual"] = *attempt.normal_residual;
  return json;
}

Json subject_json(const Subject& subject) {
  return {{"device", subject.device},   {"threads", subject.threads}, {"precision", subject.precision},
          {"complex", subject.complex}, {"rows", subject.rows},       {"cols", subject.cols},
          {"nnz", subject.nnz}};
}

std::string_view name_of(RightHandSide source) {
  constexpr std::array names{"given", "stored", "generated"};
  return names.at(static_cast<std::size_t>(source));
}

Json amg_json(const AmgSummary& summary) {
  Json levels = Json::array();
  for (const auto& [rows, nnz] : summary.levels) levels.push_back({{"rows", rows}, {"nnz", nnz}});
  return {{"coarsening", to_string(summary.coarsening)},
          {"block_size", summary.block_size},
          {"smoother", to_string(summary.smoother)},
          {"precision", to_string(summary.precision)},
          {"levels", levels},
          {"grid_complexity", summary.grid_complexity},
          {"operator_complexity", summary.operator_complexity},
          {"bytes", summary.bytes}};
}

Json factors_json(const FactorSummary& summary) {
  Json json = {{"method", summary.method},
               {"entries", summary.entries},
               {"operations", summary.operations},
               {"bytes", summary.bytes},
               {"in_float", summary.in_float},
               {"on_host", summary.on_host},
               {"singular", summary.is_singular},
               {"log_determinant", summary.log_determinant},
               {"sign", {summary.sign.real(), summary.sign.imag()}}};
  if (const auto& inertia = summary.inertia)
    json["inertia"] = {{"positive", inertia->positive}, {"negative", inertia->negative}, {"zero", inertia->zero}};
  return json;
}

}  // namespace

std::string to_json(const SolveReport& report) {
  const Result& result = report.result;
  Json json = outcome_json(result);
  if (report.solution_error) json["solution_error"] = *report.solution_error;
  json.update({{"solver", result.solver()},
               {"preconditioner", result.preconditioner()},
               {"format", report.format},
               {"kernel", report.kernel},
               {"runner", result.runner()}});
  json.update(subject_json(report.subject));
  json.update({{"read_seconds", report.read_seconds},
               {"setup_seconds", report.setup_seconds},
               {"solve_seconds", report.solve_seconds},
               {"right_hand_side", name_of(report.source_of_b)},
               {"reason", result.reason()},
               {"diagnosis", result.diagnosis()},
               {"warnings", report.warnings},
               {"flags", to_flags(result.options())},
               {"attempts", Json::array()},
               {"systems", Json::array()}});
  if (report.subject.ranks) json["ranks"] = *report.subject.ranks;
  if (const auto& amg = result.amg_summary()) json["amg"] = amg_json(*amg);
  if (const auto& factors = result.factor_summary()) json["factors"] = factors_json(*factors);
  for (const Attempt& attempt : result.attempts()) json["attempts"].push_back(attempt_json(attempt));
  for (std::int64_t j = 0; j < result.cols(); ++j) json["systems"].push_back(outcome_json(result.column(j)));
  return dump_ending(json, report.failure());
}

std::string to_json(const InfoReport& report) {
  const Survey& A = *report.subject.survey;
  Json json = subject_json(report.subject);
  json.update({{"symmetric", A.symmetric},
               {"hermitian", A.hermitian},
               {"symmetric_pattern", A.symmetric_pattern},
               {"asymmetry", A.rows == A.cols ? Json(A.asymmetry) : Json()},
               {"zero_diagonal", A.zero_diagonal},
               {"positive_diagonal", A.positive_diagonal},
               {"negative_diagonal", A.negative_diagonal},
               {"dominant_rows", A.dominant_rows},
               {"frobenius_norm", A.frobenius_norm},
               {"smallest_magnitude", A.smallest_magnitude},
               {"largest_magnitude", A.largest_magnitude},
               {"stored_zeros", A.stored_zeros},
               {"bandwidth", A.bandwidth},
               {"row_lengths", Json::array()},
               {"format", "csr"},
               {"kernel", report.kernel},
               {"packing", report.packing},
               {"structure", report.structure},
               {"solver", report.choice.solver},
               {"preconditioner", report.choice.preconditioner},
               {"reason", report.choice.reason},
               {"file_format", report.subject.file_format},
               {"comments", report.subject.comments},
               {"has_right_hand_side", report.has_right_hand_side},
               {"read_seconds", report.read_seconds}});
  for (const auto& [length, rows] : A.row_lengths) json["row_lengths"].push_back({{"length", length}, {"rows", rows}});
  return dump(json);
}

std::string to_json(const CompareReport& report) {
  Json json = subject_json(report.subject);
  json.update({{"converged", report.comparison.converged()},
               {"right_hand_side", name_of(report.source_of_b)},
               {"read_seconds", report.read_seconds},
               {"results", Json::array()}});
  for (const Comparison::Entry& entry : report.comparison.entries) {
    json["results"]
        .emplace_back(attempt_json(entry))
        .update({{"converged", entry.converged()},
                 {"automatic", entry.automatic},
                 {"setup_seconds", entry.setup_seconds},
                 {"solve_seconds", entry.solve_seconds},
                 {"total_seconds", entry.seconds()},
                 {"warnings", entry.warnings}});
  }
  return dump_ending(json, report.failure());
}

std::string to_json(const ConvertReport& report) {
  return dump({{"rows", report.rows},
               {"cols", report.cols},
               {"nnz", report.nnz},
               {"complex", report.complex},
               {"file_format", report.file_format},
               {"read_seconds", report.read_seconds},
               {"write_seconds", report.write_seconds}});
}

std::string to_json(const MultiplyReport& report) {
  Json json = subject_json(report.subject);
  json.update({{"format", report.format},
               {"kernel", report.kernel},
               {"y_rows", report.y_rows},
               {"y_cols", report.y_cols},
               {"read_seconds", report.read_seconds},
               {"multiply_seconds", report.multiply_seconds}});
  if (!report.y) return dump(json);
  Json& rows = json["y"] = Json::array();
  for (std::int64_t i = 0; i < report.y_rows; ++i) {
    Json& row = rows.emplace_back(Json::array());
    for (std::int64_t j = 0; j < report.y_cols; ++j) {
      const std::complex<double> entry = (*report.y)[j * report.y_rows + i];
      row.push_back(report.subject.complex ? Json{entry.real(), entry.imag()} : Json(entry.real()));
    }
  }
  return dump(json);
}

std::string to_json(const BenchReport& report) {
  Json json = subject_json(report.subject);
  json.update(
      {{"baseline", report.benchmark.timings[0].kernel}, {"results", Json::array()}, {"skipped", Json::array()}});
  for (const Benchmark::Timing& timing : report.benchmark.timings) {
    json["results"].push_back({{"format", timing.format},
                               {"kernel", timing.kernel},
                               {"lanes", timing.lanes},
                               {"microseconds", timing.microseconds},
                               {"gigabytes_per_second", timing.gigabytes_per_second},
                               {"bytes", timing.bytes},
                               {"speed_up", timing.speed_up},
                               {"automatic", timing.automatic},
                               {"fault", timing.fault}});
  }
  for (const auto& [format, reason] : report.benchmark.skipped) {
    json["skipped"].push_back({{"format", format}, {"reason", reason}});
  }
  return dump_ending(json, report.failure());
}

std::string to_json(const std::vector<OptionInfo>& options) {
  Json list = Json::array();
  for (const OptionInfo& option : options) {
    list.push_back({{"name", option.name},
                    {"type", option.type},
                    {"choices", option.choices},
                    {"range", option.range},
                    {"default", option.value},
                    {"help", option.help}});
  }
  return dump({{"options", list}});
}

std::string to_json(std::string_view key, std::string_view value) { return dump({{key, value}}); }

}  // namespace krylith::cli
