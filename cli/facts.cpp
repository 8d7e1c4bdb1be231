#include "facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "wording.hpp"

namespace krylith::cli {
namespace {

std::string device_text(const Subject& subject) {
  const std::string own = subject.device + (subject.device == "cpu" ? ", " + counted(subject.threads, "thread") : "");
  return subject.ranks ? fmt::format("{}, the first on {}", counted(*subject.ranks, "rank"), own) : own;
}

Facts subject_facts(const Subject& subject) {
  return {{"matrix", fmt::format("{}: {} x {}, {} entries, {}{}", subject.matrix, subject.rows, subject.cols,
                                 subject.nnz, subject.complex ? "complex " : "", subject.precision)},
          {"device", device_text(subject)}};
}

template <class Report>
Fact product_fact(const Report& report) {
  return {"product",
          report.packing.empty() ? fmt::format("{}, {} kernel", report.format, report.kernel) : report.packing};
}

/// A fact for each line that is printed of the items.
template <class Items>
void add_printed(Facts& facts, std::string label, const Items& items) {
  std::stringstream text;
  for (const auto& item : items) text << item << '\n';
  for (std::string line; std::getline(text, line);) {
    if (!line.empty()) facts.push_back({std::exchange(label, ""), line});
  }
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

void add_attempts(Facts& facts, const Result& result) {
  const std::vector<Attempt> attempts = result.attempts();
  if (attempts.size() > 1) {
    add_printed(facts, "tried", attempts);
    if (result.converged()) facts.push_back({"flags", to_flags(result.options())});
  } else if (!result.reason().empty()) {
    facts.push_back({"reason", result.reason()});
  }
}

std::string symmetry_text(const Survey& A, bool complex) {
  if (A.rows != A.cols) return "none, as it isn't square";
  if (A.hermitian) return complex ? "Hermitian" : "symmetric";
  if (A.symmetric) return "complex symmetric, not Hermitian";
  const std::string_view kind = complex ? "Hermitian" : "symmetric";
  const std::string distance = fmt::format("|A - A^{0}| / |A + A^{0}| = {1:.2g}", complex ? 'H' : 'T', A.asymmetry);
  if (A.asymmetry < 1e-12) return fmt::format("{} but for rounding: {}", kind, distance);
  if (std::isinf(A.asymmetry)) return fmt::format("skew-{}", kind);
  return fmt::format("not {}{}: {}", kind, A.symmetric_pattern ? ", but with a symmetric pattern" : "", distance);
}

std::string rows_text(const Survey& A) {
  if (A.rows == 0) return "none";
  const auto [shortest, how_many] = A.row_lengths.front();
  const std::int64_t longest = A.row_lengths.back().length;
  if (shortest == longest) return fmt::format("each of length {}", longest);
  return fmt::format("{} to {} entries, {:.1f} on average{}", shortest, longest,
                     static_cast<double>(A.nnz) / static_cast<double>(A.rows),
                     shortest == 0 ? fmt::format("; {} empty", how_many) : "");
}

std::string diagonal_text(const Survey& A) {
  return fmt::format("{} positive, {} negative, {} zero; it dominates {}", A.positive_diagonal, A.negative_diagonal,
                     A.zero_diagonal, A.dominant_rows == A.rows ? "every row" : counted(A.dominant_rows, "row"));
}

std::string values_text(const Survey& A) {
  return fmt::format("{:.3g} to {:.3g} in magnitude{}; Frobenius norm {:.6g}", A.smallest_magnitude,
                     A.largest_magnitude, A.stored_zeros > 0 ? ", and " + counted(A.stored_zeros, "stored zero") : "",
                     A.frobenius_norm);
}

}  // namespace

Facts facts_of(const SolveReport& report) {
  const Result& result = report.result;
  Facts facts = subject_facts(report.subject);
  facts.push_back(product_fact(report));
  facts.push_back({"method", fmt::format("{}, preconditioner {}{}", result.solver(), result.preconditioner(),
                                         result.options().reduce ? ", on the reduced system" : "")});
  add_attempts(facts, result);
  if (const auto& amg = result.amg_summary()) add_printed(facts, "amg", std::array{*amg});
  if (const auto& factors = result.factor_summary()) add_printed(facts, "factors", std::array{*factors});
  facts.push_back({"result", outcome_text(result)});
  if (report.has_null_space)
    facts.push_back({"removed", fmt::format("|b's part in the null space| / |b| = {:.2e}", result.removed_fraction())});
  facts.push_back({"residual", fmt::format("|b - Ax| / |b| = {:.2e}", result.relative_residual())});
  if (const auto normal = result.normal_residual())
    facts.push_back({"", fmt::format("|A^H r| / (|A| |r|) = {:.2e}, for r = b - Ax", *normal)});
  if (const std::string note = result.note(); !note.empty()) facts.push_back({"", note});
  if (result.converged())
    facts.push_back({"estimate", fmt::format("x's relative error is about {:.0e}", result.error_estimate())});
  if (report.solution_error)
    facts.push_back({"error", fmt::format("|x - x*| / |x*| = {:.2e}", *report.solution_error)});
  facts.push_back({"time", fmt::format("read {}, set-up {}, solve {}", duration(report.read_seconds),
                                       duration(report.setup_seconds), duration(report.solve_seconds))});
  return facts;
}

Facts facts_of(const InfoReport& report) {
  const Subject& subject = report.subject;
  const Survey& A = *subject.survey;
  Facts facts = subject_facts(subject);
  facts.insert(facts.begin() + 1, {{"symmetry", symmetry_text(A, subject.complex)},
                                   {"rows", rows_text(A)},
                                   {"diagonal", diagonal_text(A)},
                                   {"values", values_text(A)},
                                   {"bandwidth", std::to_string(A.bandwidth)}});
  if (!subject.file_format.empty())
    facts.insert(facts.begin() + 1,
                 {"file", subject.file_format + (report.has_right_hand_side ? ", with a right-hand side" : "")});
  add_printed(facts, "structure", report.structure);
  facts.insert(
      facts.end(),
      {{"storage", subject.storage},
       {"packing", report.packing},
       {"method", fmt::format("{}, preconditioner {}", report.choice.solver, report.choice.preconditioner)},
       {"reason", report.choice.reason},
       {"time", fmt::format("read {}, survey {}", duration(report.read_seconds), duration(report.survey_seconds))}});
  return facts;
}

Facts facts_of(const CompareReport& report) {
  Facts facts = subject_facts(report.subject);
  const std::vector<Comparison::Entry>& entries = report.comparison.entries;
  if (report.comparison.converged())
    facts.push_back(
        {"fastest", fmt::format("{}, in {}", to_flags(entries.front().options), duration(entries.front().seconds()))});
  if (const auto& [solver, preconditioner, reason] = report.choice;
      std::ranges::any_of(entries, &Comparison::Entry::automatic))
    facts.push_back(
        {"auto", fmt::format("begins with {}, preconditioner {}, because {}", solver, preconditioner, reason)});
  return facts;
}

Facts facts_of(const ConvertReport& report) {
  return {{"read",
           fmt::format("{}: {} x {}, {} entries{}{}{}", report.input, report.rows, report.cols, report.nnz,
                       report.complex ? ", complex" : "", report.file_format.empty() ? "" : ", ", report.file_format)},
          {"wrote", report.output},
          {"time", fmt::format("read {}, write {}", duration(report.read_seconds), duration(report.write_seconds))}};
}

Facts facts_of(const MultiplyReport& report) {
  Facts facts = subject_facts(report.subject);
  facts.insert(facts.end(), {product_fact(report),
                             {"result", fmt::format("Y is {} x {}", report.y_rows, report.y_cols)},
                             {"time", fmt::format("read {}, multiply {}", duration(report.read_seconds),
                                                  duration(report.multiply_seconds))}});
  return facts;
}

Facts facts_of(const BenchReport& report) { return subject_facts(report.subject); }

}  // namespace krylith::cli
