#include "tables/choice_tables.hpp"

#include <fmt/format.h>

#include <optional>

#include "core/timing.hpp"
#include "krylith/solver.hpp"
#include "system.hpp"

namespace bench {
namespace {

struct Timing {
  double seconds;
  std::string method;
  std::int64_t iterations;
  std::string fault;
  bool converged;

  Row row(const Problem& problem, std::string contender, std::optional<double> speed_up = std::nullopt) const {
    return {problem.name,
            std::move(contender),
            {method, std::to_string(iterations), fmt::format("{:.2f}", 1e3 * seconds)},
            speed_up,
            fault};
  }
};

/// A X = B for a known X, whose first column is the krylith command's.
class Systems {
 public:
  Systems(const Problem& problem, std::int64_t columns)
      : problem_(problem),
        reference_b_(Vector::uninitialized(problem.reference.executor(), problem.A.rows(), columns)) {
    const std::int64_t n = problem.A.cols();
    for (std::int64_t j = 0; j < columns; ++j) {
      const Vector x = known_solution(n);
      if (j > 0) kl::axpy(0.5, random_vector(n, static_cast<unsigned>(j)), x);
      problem.reference.apply(x, reference_b_.column(j));
    }
  }

  /// With `one_by_one`, a call for each column.
  Timing time(const kl::SolveOptions& options, bool one_by_one = false) const {
    const kl::Executor& exec = problem_.A.executor();
    const Vector b = reference_b_.to(exec);
    const Vector x = Vector::uninitialized(exec, problem_.A.cols(), b.cols());
    std::vector<kl::Result> results;
    const auto solve = [&] {
      results.clear();
      const Matrix A = made_anew(problem_.A);
      if (!one_by_one) results.push_back(kl::solve(A, b, x, options));
      for (std::int64_t j = 0; one_by_one && j < b.cols(); ++j)
        results.push_back(kl::solve(A, b.column(j), x.column(j), options));
    };
    Timing timing{median_seconds(exec, solve, [&] { kl::fill(x, 0.0); }), "", results[0].iterations(), "",
                  results[0].converged()};
    for (const kl::Attempt& attempt : results[0].attempts())
      timing.method +=
          fmt::format("{}{} {}", timing.method.empty() ? "" : ", ", attempt.solver, attempt.preconditioner);
    for (std::int64_t j = 0; j < b.cols() && timing.fault.empty(); ++j)
      timing.fault = check(one_by_one ? results[j] : results[0].column(j), x.column(j), j);
    return timing;
  }

 private:
  std::string check(const kl::Result& result, const Vector& x, std::int64_t column) const {
    if (!result.converged()) return "it didn't converge";
    const Vector b = reference_b_.column(column);
    return check_solve({.claim = {result.status(), result.iterations(), result.relative_residual(), "", ""},
                        .relative_residual = kl::norm(b - problem_.reference * x.to(b.executor())) / kl::norm(b)});
  }

  const Problem& problem_;
  Vector reference_b_;
};

/// No time limit cuts a set-up short, so a large matrix goes without the factorisations, which take one core seconds.
std::vector<std::pair<std::string, std::string>> fixed_choices(const Problem& problem, bool is_definite) {
  using Names = std::vector<std::string>;
  Names preconditioners{"none", "jacobi", "block-jacobi", "amg"};
  if (is_definite) preconditioners.insert(preconditioners.end(), {"chebyshev", "fsai"});
  if (problem.A.nnz() < 10'000'000) preconditioners.emplace_back(is_definite ? "ic0" : "ilu0");
  std::vector<std::pair<std::string, std::string>> choices;
  for (const std::string& solver : is_definite ? Names{"cg"} : Names{"bicgstab", "gmres", "idr"}) {
    for (const std::string& preconditioner : preconditioners) choices.emplace_back(solver, preconditioner);
  }
  return choices;
}

Table table_of_calls(std::string_view title, std::string_view comparison) {
  return {title,
          fmt::format("Whole calls of kl::solve, from zero to a relative residual of {:.0e}.\n{}", rtol, comparison),
          {{"Method", 26, Table::Align::left}, {"Iterations", 10}, {"Whole, ms", 9}}};
}

}  // namespace

ChoiceTable::ChoiceTable()
    : table_(table_of_calls(
          "The automatic choice",
          "The speed-up is over the best fixed choice. One whose iterations take twice auto's time is left out.")) {}

void ChoiceTable::add(const Problem& problem) {
  if (problem.A.rows() != problem.A.cols()) return table_.note(problem.name, "left out, as it isn't square");
  const Systems systems(problem, 1);
  const Timing automatic = systems.time({.rtol = rtol});
  std::optional<double> best;
  for (const auto& [solver, preconditioner] : fixed_choices(problem, automatic.method.starts_with("cg"))) {
    const Timing fixed = systems.time(
        {.solver = solver, .preconditioner = preconditioner, .rtol = rtol, .time_limit = 2 * automatic.seconds});
    if (!fixed.converged) continue;
    table_.add(fixed.row(problem, "fixed"));
    best = std::min(best.value_or(fixed.seconds), fixed.seconds);
  }
  table_.add(automatic.row(problem, "auto", best ? std::optional(*best / automatic.seconds) : std::nullopt));
}

ColumnsTable::ColumnsTable()
    : table_(table_of_calls("Eight right-hand sides", "The speed-up is over eight calls, each with its set-up.")) {}

void ColumnsTable::add(const Problem& problem) {
  const Systems systems(problem, 8);
  for (const std::string preconditioner : {"auto", "jacobi"}) {
    const kl::SolveOptions options{.preconditioner = preconditioner, .rtol = rtol};
    const Timing apart = systems.time(options, /*one_by_one=*/true);
    const Timing together = systems.time(options);
    table_.add(apart.row(problem, "one by one"));
    table_.add(together.row(problem, "together, " + preconditioner, apart.seconds / together.seconds));
  }
}

MixedTable::MixedTable()
    : table_(table_of_calls("Mixed precision", "The speed-up is over the same method in double.")) {}

void MixedTable::add(const Problem& problem) {
  if (problem.A.rows() != problem.A.cols()) return table_.note(problem.name, "left out, as it isn't square");
  const Systems systems(problem, 1);
  for (const auto& [solver, preconditioner] :
       {std::pair{"gmres", "jacobi"}, {"gmres", "amg"}, {"auto", "amg"}, {"auto", "jacobi"}}) {
    kl::SolveOptions options{.solver = solver, .preconditioner = preconditioner, .rtol = rtol};
    const Timing in_double = systems.time(options);
    options.mixed_precision = true;
    const Timing mixed = systems.time(options);
    table_.add(in_double.row(problem, "double"));
    table_.add(mixed.row(problem, "mixed, " + in_double.method, in_double.seconds / mixed.seconds));
  }
}

}  // namespace bench
