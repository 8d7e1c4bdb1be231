#include <utility>

#include "algebra/full.hpp"
#include "support/errors.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

template <class T>
Dense<T> values_of(Sparse<T> A) {
  return Dense<T>::view(A.executor(), A.values().data(), A.values().size());
}

SCALAR_TEST(AlgebraRefresh, EveryOperationFollowsEveryFormatInPlace) {
  const Matrix matrix = scrambled(with_one_long_row(6, 4));
  const auto order = indices(exec, {3, 1, 5, 0, 2, 4});
  for (const auto& variant : every_format<T>(exec, matrix)) {
    const Sparse<T>& A = variant.matrix;
    const auto d = dense<T>(exec, small_integers(6, 1));
    const auto make = [&] {
      return std::vector{multiply(A, A),
                         add(2, A, 1, kl::transposed(A)),
                         conjugate_transposed(A),
                         scaled(3, A),
                         scaled_rows(A, d),
                         scaled_columns(A, d),
                         submatrix(A, {1, 4}, {0, 3}),
                         submatrix(A, order.slice(0, 2), order),
                         permuted(A, order),
                         diagonal_matrix(A),
                         diagonal_matrix(d),
                         inverse_diagonal(A)};
    };
    std::vector<Csr<T>> results = make();
    scale(2, values_of(A));
    scale(-1, d);
    const std::vector<Csr<T>> expected = make();
    for (std::size_t k = 0; k < results.size(); ++k) {
      const T* const place = results[k].values().data();
      EXPECT_FALSE(same_arrays(arrays_of(results[k]), arrays_of(expected[k]))) << variant.name << ", " << k;
      results[k].refresh();
      EXPECT_TRUE(same_arrays(arrays_of(results[k]), arrays_of(expected[k]))) << variant.name << ", " << k;
      EXPECT_EQ(results[k].values().data(), place);
    }
  }
}

SCALAR_TEST(AlgebraRefresh, AChainFollowsItsFirstInputAndKeepsItsLinksAlive) {
  const auto A = csr<T>(exec, from_rows({{2, 1, 4}, {1, 4, 8}, {4, 8, 0}}));
  Csr<T> S = [&] {
    const auto B = submatrix(A, {2, 3}, {0, 2});
    return multiply(multiply(B, inverse_diagonal(submatrix(A, {0, 2}, {0, 2}))), kl::transposed(B));
  }();
  Csr<T> copy = to_csr(S);
  EXPECT_TRUE(equals(S, Full(diagonal({24}))));
  scale(2, values_of<T>(A));
  Operator<T>(S.with_kernel(Kernel::scalar)).refresh();
  copy.refresh();
  EXPECT_TRUE(equals(S, Full(diagonal({48}))));
  EXPECT_TRUE(equals(copy, Full(diagonal({24}))));

  fill(values_of<T>(A), 0);
  EXPECT_ERROR(S.refresh(), InvalidArgument, "the first is row 0");
}

// Following every path would take 2^60 sums.
EXECUTOR_TEST(AlgebraRefresh, ComputesASharedInputOnce) {
  const auto A = csr<double>(exec, diagonal({1}));
  Csr<double> sum = A;
  for (int k = 0; k < 60; ++k) sum = add(0.5, sum, 0.5, sum);
  fill(values_of<double>(A), 7);
  sum.refresh();
  EXPECT_TRUE(equals(sum, Full(diagonal({7}))));
}

EXECUTOR_TEST(AlgebraRefresh, IsReachedThroughAPackedMatrix) {
  const auto A = csr<double>(exec, diagonal({1, 2}));
  auto packed = pack(multiply(A, A));
  scale(2, values_of<double>(A));
  packed.refresh();
  const auto y = Dense<double>::zeros(exec, 2);
  packed.apply(Dense<double>::filled(exec, 2, 1), y);
  EXPECT_TRUE(holds(y, {4, 16}));
}

EXECUTOR_TEST(AlgebraRefresh, IsReachedThroughAPreconditionerButNotByMakingOne) {
  using Make = Operator<double> (*)(const Csr<double>&);
  for (const Make make : std::initializer_list<Make>{[](const auto& S) -> Operator<double> { return jacobi(S); },
                                                     [](const auto& S) -> Operator<double> { return block_jacobi(S); },
                                                     [](const auto& S) -> Operator<double> { return chebyshev(S); },
                                                     [](const auto& S) -> Operator<double> { return fsai(S); },
                                                     [](const auto& S) -> Operator<double> { return ilu0(S); },
                                                     [](const auto& S) -> Operator<double> { return amg(S); }}) {
    const auto A = csr<double>(exec, diagonal({1, 2}));
    const auto S = multiply(A, A);
    scale(2, values_of<double>(A));
    Operator<double> M = make(S);
    EXPECT_TRUE(equals(S, Full(diagonal({1, 4})))) << M.name();
    M.refresh();
    const auto ones = Dense<double>::filled(exec, 2, 1);
    const auto y = ones.clone();
    const auto expected = ones.clone();
    M.apply(ones, y);
    make(csr<double>(exec, diagonal({4, 16}))).apply(ones, expected);
    EXPECT_TRUE(holds(y, numbers_in(expected), 1e-6)) << M.name();
  }
}

EXECUTOR_TEST(AlgebraRefresh, IsReachedThroughASolver) {
  const auto A = csr<double>(exec, small_symmetric());
  Solver<double> solver(multiply(A, A));
  scale(2, values_of<double>(A));
  solver.refresh();
  auto x = Dense<double>::zeros(exec, 3);
  EXPECT_TRUE(solver.solve(dense<double>(exec, {136, 176, 104}), x).converged());
  EXPECT_TRUE(holds(x, {1, 2, 3}, 1e-6));
}

}  // namespace
}  // namespace krylith::test
