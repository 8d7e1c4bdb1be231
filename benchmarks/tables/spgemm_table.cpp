#include "tables/spgemm_table.hpp"

#include <fmt/format.h>

#include <utility>

#include "krylith/algebra.hpp"
#include "krylith/error.hpp"

namespace bench {

SpgemmTable::SpgemmTable(const Platform& platform)
    : platform_(platform),
      table_("SpGEMM",
             "A A in double: the whole call, with the pattern and the result's memory. Theirs is the baseline's best.",
             {{"Entries", 10}, {"Time, ms", 8}, {"Refresh, ms", 11}, {"Theirs, ms", 10}, {"By", 5}}) {}

void SpgemmTable::add(const Problem& problem) {
  const Matrix& A = problem.A;
  if (A.rows() != A.cols()) return table_.note(problem.name, "not square");
  const kl::Executor& exec = A.executor();
  const Vector x = random_vector(A.cols(), 1);
  const Vector expected = problem.reference * (problem.reference * x);

  Row row{.matrix = problem.name, .contender = "multiply", .cells = {}, .fault = ""};
  std::optional<Matrix> C;
  const auto check = [&](std::string_view name, std::int64_t nnz) {
    std::string fault = check_product(*C * x.to(exec), expected);
    if (C->nnz() != nnz) fault = fmt::format("there are {} entries, and not {}", C->nnz(), nnz);
    if (!fault.empty()) row.fault += fmt::format("with {}, {}. ", name, fault);
  };
  const auto time = [&](const std::function<std::optional<Matrix>()>& square) {
    return median_seconds(exec, [&] { C = square(); }, [&] { C.reset(); });
  };

  double seconds = 0;
  try {
    seconds = time([&] { return kl::multiply(A, A); });
  } catch (const kl::InvalidArgument& too_large) {
    return table_.note(problem.name, too_large.what());
  }
  const std::int64_t nnz = C.value().nnz();
  check("Krylith", nnz);
  const double refresh = median_seconds(exec, [&] { C->refresh(); }, [] {});
  check("a refresh", nnz);

  std::string best;
  for (Squaring& algorithm : platform_.squarings(A)) {
    const auto square = std::exchange(algorithm.square, nullptr);  // so that its buffers go before the next one's come
    const double speed_up = time(square) / seconds;
    if (!C) {
      table_.note(problem.name, algorithm.name + " lacks the resources");
      continue;
    }
    check(algorithm.name, nnz);
    if (row.speed_up && *row.speed_up <= speed_up) continue;
    row.speed_up = speed_up;
    best = algorithm.name;
  }
  const auto milliseconds = [](double span) { return fmt::format("{:.2f}", 1e3 * span); };
  row.cells = {std::to_string(nnz), milliseconds(seconds), milliseconds(refresh),
               row.speed_up ? milliseconds(seconds * *row.speed_up) : "", best};
  table_.add(row);
}

}  // namespace bench
