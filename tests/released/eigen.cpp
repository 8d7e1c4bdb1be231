#include <krylith/eigen.hpp>

#include <cassert>

namespace kl = krylith;

int main() {
  Eigen::SparseMatrix<double, Eigen::RowMajor> A = Eigen::Matrix2d{{4, 1}, {1, 2}}.sparseView();
  A.makeCompressed();
  const Eigen::VectorXd b = Eigen::Vector2d(6, 5);

  assert(kl::view_eigen(kl::Executor::cpu(), A).values().data() == A.valuePtr());
  const kl::Dense<double> view = kl::view_eigen(kl::Executor::cpu(), b);
  assert(view.data() == b.data() && view.read_only());
  assert(kl::to_eigen(kl::from_eigen(kl::Executor::best(), A)).toDense() == A.toDense());
  assert(kl::to_eigen(kl::from_eigen(kl::Executor::best(), b)) == b);

  const auto check = [&](auto&& solver) {
    solver.setTolerance(1e-10);
    solver.setMaxIterations(10);
    solver.compute(A);
    const Eigen::VectorXd x = solver.solve(b);
    assert(x.isApprox(Eigen::Vector2d(1, 2), 1e-9) && solver.info() == Eigen::Success && solver.error() <= 1e-10);
    assert(solver.solveWithGuess(b, x) == x && solver.iterations() == 0 && solver.result().converged());
  };
  check(kl::eigen::ConjugateGradient<decltype(A)>(kl::Executor::best()));
  check(kl::eigen::BiCGSTAB<decltype(A)>());
  check(kl::eigen::GMRES<decltype(A)>());
}
