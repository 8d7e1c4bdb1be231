#include "support/solver_test.hpp"

#include <algorithm>
#include <cmath>

#include "support/grids.hpp"

namespace krylith::test {

template <class T>
System<T>::System(const Executor& exec, const Matrix& matrix, unsigned seed)
    : A(csr<T>(exec, matrix)),
      answer(widen(narrow<T>(small_integers(matrix.cols, seed)))),
      b(dense<T>(exec, reference_product<T>(matrix, answer))) {}

template <class T>
double true_residual(const Csr<T>& A, const Dense<T>& b, const Dense<T>& x) {
  using Wide = std::complex<long double>;
  const auto row_offsets = A.row_offsets().to_vector();
  const auto columns = A.columns().to_vector();
  const auto values = A.values().to_vector();
  const auto bs = b.to_vector();
  const auto xs = x.to_vector();
  long double r_squared = 0;
  long double b_squared = 0;
  for (std::int64_t i = 0; i < A.rows(); ++i) {
    Wide r = bs[i];
    b_squared += std::norm(r);
    for (auto k = row_offsets[i]; k < row_offsets[i + 1]; ++k) r -= Wide(values[k]) * Wide(xs[columns[k]]);
    r_squared += std::norm(r);
  }
  return r_squared == 0 ? 0 : static_cast<double>(std::sqrt(r_squared / b_squared));
}

template <class T>
testing::AssertionResult honest(const Result& result, const Csr<T>& A, const Dense<T>& b, const Dense<T>& x,
                                double tolerance) {
  if (auto finite = all_finite(numbers_in(x)); !finite) return finite << " after " << result;
  const double residual = true_residual(A, b, x);
  // The library may report the residual as plain double finds it.
  const double rounding = 8 * epsilon<double> + 1000 * epsilon<T> * residual;
  const bool own = std::abs(result.relative_residual() - residual) <= rounding;
  if (own && (residual <= tolerance || !result.converged())) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the true residual is " << residual << " and the reported one is "
                                     << result.relative_residual() << ": " << result;
}

double relative_error(const Numbers& x, const Numbers& expected) {
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::norm(std::complex<long double>(x.at(i) - expected[i]));
    size += std::norm(std::complex<long double>(expected[i]));
  }
  return static_cast<double>(std::sqrt(error / size));
}

testing::AssertionResult ended(const Result& result, Status status) {
  const bool success = status == Status::converged;
  if (result.status() == status && result.converged() == success && result.diagnosis().empty() == success) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "expected " << status << ", with a diagnosis only for a failure: " << result;
}

testing::AssertionResult converged(const Result& result) { return ended(result, Status::converged); }

testing::AssertionResult same_course(const Result& actual, const Result& expected) {
  if (actual.status() == expected.status() && actual.iterations() == expected.iterations() &&
      actual.relative_residual() == expected.relative_residual()) {
    return same_bits(widen(actual.history()), widen(expected.history())) << " in the history";
  }
  return testing::AssertionFailure() << actual << "\ndiffers from\n" << expected;
}

Matrix worth_packing(const Executor& exec) {
  Matrix matrix = from_gallery("poisson7", exec.is_gpu() ? 42 : 20);
  std::ranges::replace(matrix.values, Number(6), Number(7.25));
  return matrix;
}

template <class T>
static bool takes_one_kernel(const Executor& exec, SolveOptions options) {
  options.max_iterations = 1;
  const System<T> system(exec, diagonal({2}));
  return kl::solve(system.A, system.b, system.zeros(), options).runner() == "one-kernel";
}

template <class T>
void run_methods(const Executor& exec, const std::vector<std::string>& methods, SolverBody body) {
  for (const std::string& method : methods.empty() ? solver_names() : methods) {
    if (method == "auto" || (methods.empty() && (method == "lsmr" || method == "direct"))) continue;
    // The common matrices are Hermitian, which suits COCG only if they are real.
    if (methods.empty() && method == "cocg" && is_complex<T>) continue;
    SCOPED_TRACE(method);
    SolveOptions options{.solver = method, .preconditioner = "none", .rtol = rtol<T>};
    body(exec, options);
    if (!takes_one_kernel<T>(exec, options)) continue;
    SCOPED_TRACE("without the one-kernel runner");
    options.one_kernel = false;
    body(exec, options);
  }
}

#define INSTANTIATE(T)                                                                        \
  template void run_methods<T>(const Executor&, const std::vector<std::string>&, SolverBody); \
  template struct System<T>;                                                                  \
  template double true_residual(const Csr<T>&, const Dense<T>&, const Dense<T>&);             \
  template testing::AssertionResult honest(const Result&, const Csr<T>&, const Dense<T>&, const Dense<T>&, double);
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::complex<float>)
INSTANTIATE(std::complex<double>)

}  // namespace krylith::test
