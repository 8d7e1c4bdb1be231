#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <vector>

#include "krylith_mpi.h"

namespace {

using testing::HasSubstr;

constexpr int all_rows = 30;

struct Place {
  Place() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }

  bool is_last() const { return rank == size - 1; }

  /// Of three ranks, the second has no rows.
  int first_row(int of_rank) const { return of_rank == 0 ? 0 : of_rank == size ? all_rows : 11; }

  int rank = 0;
  int size = 0;
};

/// This rank's rows of tridiag(-1, 3, -1), with the b for which x[i] = i + 1.
template <class T = double, class I = std::int64_t>
struct OwnRows : Place {
  explicit OwnRows(int base = 0) : row_offsets(1, base) {
    for (int i = first_row(rank); i < first_row(rank + 1); ++i) {
      b.emplace_back();
      for (int j = std::max(i - 1, 0); j < std::min(i + 2, all_rows); ++j) {
        columns.push_back(j + base);
        values.emplace_back(i == j ? 3.0F : -1.0F);
        b.back() += values.back() * static_cast<T>(static_cast<float>(j + 1));
      }
      row_offsets.push_back(static_cast<I>(columns.size()) + base);
    }
    x.resize(b.size());
    A.rows = std::ssize(b);
    A.cols = all_rows;
    A.row_offsets = b.empty() ? nullptr : row_offsets.data();
    A.columns = columns.data();
    A.values = values.data();
    A.scalar_type = std::is_same_v<T, double> ? KRYLITH_DOUBLE : KRYLITH_COMPLEX_FLOAT;
    A.index_type = sizeof(I) == 8 ? KRYLITH_INT64 : KRYLITH_INT32;
    A.index_base = base;
  }
  OwnRows(const OwnRows&) = delete;
  OwnRows& operator=(const OwnRows&) = delete;
  ~OwnRows() { krylith_destroy(solver); }

  krylith_code create(const char* options = nullptr) {
    return krylith_mpi_create(&solver, MPI_COMM_WORLD, &A, options);
  }

  void expect_solved(double factor = 1) {
    EXPECT_EQ(krylith_solve(solver, b.data(), x.data()), KRYLITH_OK) << krylith_message();
    for (int i = 0; i < std::ssize(x); ++i) EXPECT_NEAR(std::real(x[i]), factor * (first_row(rank) + i + 1), 1e-2);
  }

  std::vector<I> row_offsets;
  std::vector<I> columns;
  std::vector<T> values;
  std::vector<T> b;
  std::vector<T> x;
  krylith_csr A{};
  krylith_solver* solver = nullptr;
};

void expect_refused(krylith_code code, const char* cause) {
  EXPECT_EQ(code, KRYLITH_INVALID_ARGUMENT);
  EXPECT_THAT(krylith_message(), HasSubstr(cause));
}

template <class T, class I>
void expect_solved_from_either_base() {
  for (const int base : {0, 1}) {
    OwnRows<T, I> own(base);
    ASSERT_EQ(own.create(), KRYLITH_OK) << krylith_message();
    own.expect_solved();
  }
}

TEST(COverRanks, TakesEachTypeAndBase) {
  expect_solved_from_either_base<double, std::int64_t>();
  expect_solved_from_either_base<std::complex<float>, std::int32_t>();
}

TEST(COverRanks, FollowsNewValues) {
  OwnRows own;
  ASSERT_EQ(own.create("solver=cg preconditioner=amg"), KRYLITH_OK) << krylith_message();
  own.expect_solved();
  for (double& value : own.values) value *= 2;
  EXPECT_EQ(krylith_refresh(own.solver), KRYLITH_OK);
  own.expect_solved(0.5);
}

TEST(COverRanks, AllRanksHearThatItDidNotConverge) {
  OwnRows own;
  ASSERT_EQ(own.create("solver=cg preconditioner=none"), KRYLITH_OK) << krylith_message();
  EXPECT_EQ(krylith_solve_with(own.solver, 1, own.b.data(), own.x.data(), "max_iterations=2"), KRYLITH_NOT_CONVERGED);
  EXPECT_STREQ(krylith_status(own.solver), "iteration_limit");
}

TEST(COverRanks, ABadArgumentOfOneRankFailsEachCreation) {
  OwnRows own;
  const bool errs = own.is_last();
  const auto create_with = [&](const auto& spoil) {
    krylith_csr A = own.A;
    if (errs) spoil(A);
    return krylith_mpi_create(&own.solver, MPI_COMM_WORLD, &A, nullptr);
  };
  expect_refused(create_with([](krylith_csr& A) { A.index_base = 2; }), "A.index_base is 2");
  expect_refused(create_with([](krylith_csr& A) { A.executor = 7; }), "A.executor is 7");
  expect_refused(create_with([](krylith_csr& A) { A.values = nullptr; }), "null");
  expect_refused(create_with([](krylith_csr& A) { A.rows = -1; }), "-1");
  expect_refused(create_with([](krylith_csr& A) { A.cols = 31; }), "30 rows in all, but these have 31 columns");
  expect_refused(own.create(errs ? "rtoll=1" : nullptr), "rtoll");
  expect_refused(krylith_mpi_create(&own.solver, MPI_COMM_WORLD, errs ? nullptr : &own.A, nullptr), "A is null");
  expect_refused(krylith_mpi_create(errs ? nullptr : &own.solver, MPI_COMM_WORLD, &own.A, nullptr), "solver is null");
  expect_refused(krylith_mpi_create(&own.solver, MPI_COMM_NULL, &own.A, nullptr), "MPI_COMM_NULL");
  if (own.size > 1)
    expect_refused(create_with([](krylith_csr& A) { A.scalar_type = KRYLITH_FLOAT; }), "the scalar type");
  EXPECT_EQ(own.solver, nullptr);
}

TEST(COverRanks, ABadArgumentOfOneRankFailsEachSolve) {
  OwnRows own;
  ASSERT_EQ(own.create(), KRYLITH_OK) << krylith_message();
  const bool errs = own.is_last();
  double* const b = own.b.data();
  double* const x = own.x.data();
  expect_refused(krylith_solve(own.solver, errs ? nullptr : b, x), "b: ");
  expect_refused(krylith_solve(own.solver, b, errs ? b : x), "the same array");
  expect_refused(krylith_solve_with(own.solver, 1, b, x, errs ? "rtol" : nullptr), "name=value");
  EXPECT_EQ(krylith_iterations(own.solver), -1);
  own.expect_solved();
}

}  // namespace
