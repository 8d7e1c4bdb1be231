#include "tables/spmm_table.hpp"

#include <fmt/format.h>

#include "race.hpp"

namespace bench {
namespace {

Vector block(const kl::Executor& exec, std::int64_t rows, std::int64_t cols, bool by_row) {
  return by_row ? Vector::uninitialized(exec, cols, rows).transposed() : Vector::uninitialized(exec, rows, cols);
}

/// Column j of X is u + (j + 1) v, so that two reference products check all the columns, on the executor.
struct Pencil {
  Vector u;
  Vector v;

  Vector column(std::int64_t j) const {
    Vector sum = u.clone();
    kl::axpy(static_cast<double>(j + 1), v, sum);
    return sum;
  }
};

}  // namespace

SpmmTable::SpmmTable(const Platform& platform)
    : platform_(platform),
      table_("SpMM",
             "CSR in double, by row-major and column-major blocks. Theirs is the baseline's best for that order.",
             {{"Time, µs", 9}, {"Theirs, µs", 10}, {"By", 5}}) {}

void SpmmTable::add(const Problem& problem) {
  const Matrix& A = problem.A;
  const kl::Executor& exec = A.executor();
  const Vector u = random_vector(A.cols(), 1);
  const Vector v = random_vector(A.cols(), 2);
  const Pencil input{u.to(exec), v.to(exec)};
  const Pencil expected{(problem.reference * u).to(exec), (problem.reference * v).to(exec)};

  for (const int cols : {8, 32}) {
    for (const bool by_row : {true, false}) {
      const Vector x = block(exec, A.cols(), cols, by_row);
      Vector y = block(exec, A.rows(), cols, by_row);
      for (int j = 0; j < cols; ++j) kl::copy(input.column(j), x.column(j));

      Row row{.matrix = problem.name,
              .contender = fmt::format("{} by {}", cols, by_row ? "row" : "column"),
              .cells = {},
              .fault = ""};
      race(row, A, platform_.algorithms(A, x, y), x, y, [&] {
        std::string fault;
        for (int j = 0; j < cols && fault.empty(); ++j) fault = check_product(y.column(j), expected.column(j));
        return fault;
      });
      table_.add(row);
    }
  }
}

}  // namespace bench
