// An Eigen program with one line changed.

#include <Eigen/Sparse>
#include <iostream>
#include <krylith/eigen.hpp>

int main() try {
  constexpr int n = 100;
  Eigen::SparseMatrix<double> A(n, n);
  for (int i = 0; i < n; ++i) {
    A.insert(i, i) = 2;
    if (i > 0) A.insert(i, i - 1) = -1;  // as in Eigen, CG reads the lower triangle
  }
  const Eigen::VectorXd b = Eigen::VectorXd::Ones(n);

  // It was Eigen::ConjugateGradient. Construct it with krylith::Executor::best() to solve on a GPU.
  krylith::eigen::ConjugateGradient<Eigen::SparseMatrix<double>> cg;
  cg.compute(A);
  const Eigen::VectorXd x = cg.solve(b);

  const double residual = (b - A.selfadjointView<Eigen::Lower>() * x).norm() / b.norm();
  std::cout << cg.iterations() << " iterations, relative residual " << residual << '\n';
  return cg.info() == Eigen::Success && residual <= cg.tolerance() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
