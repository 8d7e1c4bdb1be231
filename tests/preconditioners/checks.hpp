#pragma once

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {

template <class T>
Numbers applied(const Operator<T>& M, const Numbers& r, Op op = Op::none) {
  const auto z = dense<T>(M.executor(), Numbers(r.size(), not_a_number));
  M.apply(dense<T>(M.executor(), r), z, op);
  return numbers_in(z);
}

/// The iterations that solving with M takes. The solve must converge, by a check that shares nothing with the library.
template <class T>
std::int64_t iterations_with(const Operator<T>& M, const System<T>& system, const std::string& solver = "auto") {
  const auto x = system.zeros();
  const SolveOptions options{.solver = solver, .rtol = default_rtol<T>, .max_iterations = 300};
  const Result result = Solver<T>(system.A, M, options).solve(system.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x, default_rtol<T>));
  return result.iterations();
}

inline Number inner_product(const Numbers& x, const Numbers& y) {
  Number sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += std::conj(x[i]) * y[i];
  return sum;
}

/// That u^H M v is conj(v^H M u), and that both u^H M u and v^H M v are positive.
template <class T>
void expect_hermitian_and_definite(const Operator<T>& M, double tolerance) {
  const Numbers u = widen(narrow<T>(fractions(M.rows(), 1)));
  const Numbers v = widen(narrow<T>(fractions(M.rows(), 2)));
  const Numbers Mu = applied(M, u);
  const Numbers Mv = applied(M, v);
  ASSERT_GT(inner_product(u, Mu).real(), 0);
  ASSERT_GT(inner_product(v, Mv).real(), 0);
  EXPECT_LE(std::abs(inner_product(u, Mv) - inner_product(Mu, v)),
            tolerance * std::sqrt(std::abs(inner_product(u, Mu) * inner_product(v, Mv))));
}

/// In place.
template <class T>
void set_values(Csr<T> A, const Numbers& values) {
  copy(dense<T>(A.executor(), values), Dense<T>::view(A.executor(), A.values().data(), A.nnz()));
}

}  // namespace krylith::test
