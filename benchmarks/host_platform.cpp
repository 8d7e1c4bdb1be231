#include <fmt/core.h>

#include <Eigen/SparseCore>
#include <chrono>

#include "platform.hpp"

namespace bench {
namespace {

Eigen::Map<const Eigen::VectorXd> map(const Vector& x) { return {x.data(), x.rows()}; }
Eigen::Map<Eigen::VectorXd> map(Vector& x) { return {x.data(), x.rows()}; }

Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> map(const Matrix& A) {
  return {A.rows(), A.cols(), A.nnz(), A.row_offsets().data(), A.columns().data(), A.values().data()};
}

class HostPlatform final : public Platform {
 public:
  explicit HostPlatform(int threads) { Eigen::setNbThreads(threads); }

  std::string describe() const override {
    return fmt::format("{} thread{}. Baseline: Eigen {}.{}.{}", Eigen::nbThreads(), Eigen::nbThreads() == 1 ? "" : "s",
                       EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION);
  }

  double seconds(const std::function<void()>& work) const override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Product product(const Matrix& A, const Vector& /*x*/, Vector& /*y*/) const override {
    return [A](const Vector& x, Vector& y) { map(y).noalias() = map(A) * map(x); };
  }

  double dot(const Vector& x, const Vector& y) const override { return map(x).dot(map(y)); }
  double norm(const Vector& x) const override { return map(x).norm(); }

  // Eigen copies on one thread, which would understate the machine's bandwidth.
  void copy(const Vector& x, Vector& y) const override { kl::copy(x, y); }

  void axpy(double alpha, const Vector& x, Vector& y) const override { map(y) += alpha * map(x); }
  void multiply(const Vector& d, const Vector& x, Vector& y) const override { map(y) = map(d).cwiseProduct(map(x)); }
};

}  // namespace

std::unique_ptr<Platform> host_platform(const kl::Executor& exec) {
  return std::make_unique<HostPlatform>(exec.threads());
}

}  // namespace bench
