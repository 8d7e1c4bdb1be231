// kl::solve with no options, on the real matrices.

#include <Eigen/QR>
#include <cmath>
#include <cstdio>
#include <map>

#include "solvers/real_matrices.hpp"

namespace krylith::test {
namespace {

struct Answer {
  bool converged;
  double error;
  bool warned;
};

/// For the krylith command's x*. It prints a line of the table.
template <class T>
Answer solve_for_known_x(const Executor& exec, const std::string& name) {
  SCOPED_TRACE(name);
  const Csr<T> A = real_matrix<T>(name);
  std::vector<T> values(A.cols());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 + std::sin(static_cast<double>(i + 1)) / 2;
  const auto known = Dense<T>::from_vector(A.executor(), values);
  const auto b = Dense<T>::zeros(A.executor(), A.rows());
  A.apply(known, b);
  const auto x = Dense<T>::zeros(exec, A.cols());
  const Result result = kl::solve(A.to(exec), b.to(exec), x);
  EXPECT_LE(true_residual(A, b, x), 1e-8) << result;

  const Dense<T> difference = x.to(A.executor());
  axpy(-1, known, difference);
  const Answer answer{result.converged(), norm(difference) / norm(known), !result.accuracy_warning().empty()};
  std::printf("%-16s %zu attempts, %-8s %-6s %5ld iterations, error %.0e%s\n", name.c_str(), result.attempts().size(),
              result.solver().c_str(), result.preconditioner().c_str(), result.iterations(), answer.error,
              answer.warned ? ", warned" : "");
  return answer;
}

/// The error that a system may have. Most get 1e-4. SciPy 1.18's SuperLU finds two of them singular, and leaves more
/// than a tenth of that on four, which get ten times its error.
double allowed_error(const std::string& name) {
  const std::map<std::string, double> of_superlu = {{"bloweya", 5e-3},         {"cryg2500", 8e-5},
                                                    {"nnc1374", 6e-4},         {"plsk1919", infinity},
                                                    {"reorientation_1", 4e-4}, {"saylr3", infinity}};
  return of_superlu.contains(name) ? 10 * of_superlu.at(name) : 1e-4;
}

TEST_P(RealMatrices, AreRightWithNoSettings) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  const std::vector<std::string> names = real_square_matrices();
  ASSERT_EQ(names.size(), 55);
  int right = 0;
  int needless_warnings = 0;
  for (const std::string& name : names) {
    const Answer answer = solve_for_known_x<double>(exec, name);
    EXPECT_TRUE(answer.converged) << name;
    EXPECT_LE(answer.error, allowed_error(name)) << name;
    right += answer.error < 1e-6 ? 1 : 0;
    needless_warnings += answer.error < 1e-6 && answer.warned ? 1 : 0;
  }
  std::printf("warned of %d of the %d errors below 1e-6\n", needless_warnings, right);
  EXPECT_LE(20 * needless_warnings, right);
}

TEST_P(RealMatrices, NeedNoSettingsIfComplex) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  const std::vector<std::string> names = matrices_of_kind({"complex"});
  ASSERT_EQ(names.size(), 4);
  for (const std::string& name : names) EXPECT_TRUE(solve_for_known_x<Number>(exec, name).converged) << name;
}

template <class T>
void expect_small_backward_error(const Executor& exec, const std::string& name) {
  const Csr<T> A = real_matrix<T>(name);
  const auto b = Dense<T>::zeros(A.executor(), A.rows());
  A.apply(dense<T>(A.executor(), fractions(A.cols(), 1)), b);
  const auto x = Dense<T>::zeros(exec, A.cols());
  const Result result = kl::solve(A.to(exec), b.to(exec), x, {.solver = "direct", .rtol = 1e-15});
  double largest = 0;  // which is below A's norm
  for (const T value : A.values().to_vector()) largest = std::max(largest, std::abs(value));
  EXPECT_LT(true_residual(A, b, x) * norm(b) / (largest * norm(x) + norm(b)), 1e-14) << name << ": " << result;
  EXPECT_LE(result.iterations(), 5) << name;
}

TEST_P(RealMatrices, HaveASmallBackwardErrorUnderTheDirectSolver) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  for (const std::string& name : real_square_matrices()) expect_small_backward_error<double>(exec, name);
  for (const std::string& name : matrices_of_kind({"complex"})) expect_small_backward_error<Number>(exec, name);
}

TEST_P(RealMatrices, GiveTheLeastSquaresOfADenseQr) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  const std::vector<std::string> names = matrices_of_kind({"least-squares"});
  ASSERT_EQ(names.size(), 3);
  for (const std::string& name : names) {
    const Csr<double> A = real_matrix<double>(name);
    const auto b = read_dense<double>(test_data() / "matrices" / (name + "_b.mtx.gz"), A.executor());
    const auto x = Dense<double>::zeros(exec, A.cols());
    EXPECT_TRUE(converged(kl::solve(A.to(exec), b.to(exec), x))) << name;

    Eigen::MatrixXd full = Eigen::MatrixXd::Zero(A.rows(), A.cols());
    for (std::int64_t i = 0; i < A.rows(); ++i) {
      for (int k = A.row_offsets().data()[i]; k < A.row_offsets().data()[i + 1]; ++k)
        full(i, A.columns().data()[k]) += A.values().data()[k];
    }
    const Eigen::VectorXd expected = full.colPivHouseholderQr().solve(Eigen::VectorXd::Map(b.data(), b.rows()));
    const double error = (Eigen::VectorXd::Map(x.to_vector().data(), x.rows()) - expected).norm() / expected.norm();
    std::printf("%-16s differs by %.1e\n", name.c_str(), error);
    EXPECT_LE(error, 1e-5) << name;
  }
}

}  // namespace
}  // namespace krylith::test
