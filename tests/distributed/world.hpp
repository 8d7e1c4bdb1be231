#pragma once

#include <functional>
#include <sstream>

#include "krylith/mpi.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"

// Every rank runs every test, and knows the whole problem. None may leave a test before the others.

namespace krylith::test {

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool is_last_rank() { return world_rank() == world_size() - 1; }

#define SKIP_ON_ONE_RANK() \
  if (world_size() == 1) GTEST_SKIP() << "one rank"

/// This rank's rows.
struct Stretch {
  std::int64_t first;
  std::int64_t end;

  /// Each rank has a share in proportion to its weight.
  static Stretch of(std::int64_t rows, const std::function<int(int rank)>& weight) {
    std::vector<std::int64_t> before = {0};
    for (int rank = 0; rank < world_size(); ++rank)
      before.push_back(before.back() + (world_size() > 1 ? weight(rank) : 1));
    return {rows * before[world_rank()] / before.back(), rows * before[world_rank() + 1] / before.back()};
  }

  static Stretch even(std::int64_t rows) {
    return of(rows, [](int /*rank*/) { return 1; });
  }
  static Stretch uneven(std::int64_t rows) {
    return of(rows, [](int rank) { return 1 + 3 * rank; });
  }
  static Stretch none_on(int empty, std::int64_t rows) {
    return of(rows, [=](int rank) { return rank == empty ? 0 : 2 + rank; });
  }

  /// Uneven, and with the first, the second or the last rank left empty.
  static std::vector<Stretch> awkward(std::int64_t rows) {
    std::vector all = {uneven(rows)};
    for (int empty = 0; empty < world_size() && world_size() > 1; ++empty) {
      if (empty < 2 || empty == world_size() - 1) all.push_back(none_on(empty, rows));
    }
    return all;
  }

  std::int64_t count() const { return end - first; }

  Matrix from(const Matrix& whole) const {
    Matrix part{whole.cols};
    for (std::int64_t i = first; i < end; ++i) {
      for (std::int64_t k = whole.row_offsets[i]; k < whole.row_offsets[i + 1]; ++k)
        part.add(whole.columns[k], whole.values[k]);
      part.end_row();
    }
    return part;
  }

  Numbers from(const Numbers& whole, std::int64_t cols = 1) const {
    Numbers part;
    for (std::int64_t j = 0; j < cols; ++j) {
      const auto column = whole.begin() + j * std::ssize(whole) / cols;
      part.insert(part.end(), column + first, column + end);
    }
    return part;
  }
};

/// Of a matrix on the host.
inline Matrix matrix_in(const Csr<double>& A) {
  Matrix matrix{A.cols()};
  for (std::int64_t i = 0, k = 0; i < A.rows(); ++i) {
    for (; k < A.row_offsets().data()[i + 1]; ++k) matrix.add(A.columns().data()[k], A.values().data()[k]);
    matrix.end_row();
  }
  return matrix;
}

/// One column, on every rank, by MPI alone.
template <class T>
Dense<T> whole_of(const Dense<T>& x, Stretch own, std::int64_t rows) {
  std::vector<T> all(rows);
  std::ranges::copy(x.to_vector(), all.begin() + own.first);
  MPI_Allreduce(MPI_IN_PLACE, all.data(), static_cast<int>(rows * sizeof(T)), MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  return Dense<T>::from_vector(x.executor(), all);
}

inline testing::AssertionResult same_on_all_ranks(const std::string& text) {
  const std::uint64_t own = std::hash<std::string>{}(text);
  std::uint64_t first = own;
  MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  return own == first ? testing::AssertionSuccess() : testing::AssertionFailure() << "rank 0 differs from " << text;
}

inline testing::AssertionResult same_on_all_ranks(const Result& result) {
  std::ostringstream text;
  text << result << result.format() << result.runner() << std::hexfloat << result.relative_residual()
       << result.condition_estimate();
  for (const double residual : result.history()) text << residual;
  return same_on_all_ranks(text.str());
}

/// A system that is also split over the ranks.
template <class T>
struct SplitSystem {
  SplitSystem(const Executor& exec, const Matrix& matrix, Stretch stretch)
      : whole(exec, matrix),
        own(stretch),
        rows(csr<T, std::int64_t>(exec, own.from(matrix))),
        A(mpi::Matrix<T>::view(MPI_COMM_WORLD, exec, rows.rows(), rows.row_offsets().data(), rows.columns().data(),
                               rows.values().data())),
        b(dense<T>(exec, own.from(numbers_in(whole.b)))),
        x(Dense<T>::zeros(exec, own.count())) {}

  SplitSystem(const Executor& exec, const Matrix& matrix) : SplitSystem(exec, matrix, Stretch::uneven(matrix.rows())) {}

  /// From zero, with the checks that hold for every solve.
  Result solve_by(Solver<T>& solver, double tolerance = rtol<T>) {
    fill(x, 0);
    const Result result = solver.solve(b, x);
    EXPECT_TRUE(honest(result, whole.A, whole.b, whole_of(x, own, whole.A.rows()), tolerance));
    EXPECT_TRUE(same_on_all_ranks(result));
    return result;
  }

  Result solve(SolveOptions options) {
    options.rtol = options.rtol.value_or(rtol<T>);
    options.history = true;
    Solver<T> solver(A, options);
    return solve_by(solver, *options.rtol);
  }

  /// In place, on both sides.
  void scale_values(T factor) {
    for (Array<T> values : {whole.A.values(), rows.values()})
      scale(factor, Dense<T>::view(x.executor(), values.data(), values.size()));
  }

  System<T> whole;
  Stretch own;
  Csr<T, std::int64_t> rows;
  mpi::Matrix<T> A;
  Dense<T> b;
  Dense<T> x;
};

}  // namespace krylith::test
