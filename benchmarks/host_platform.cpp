#include <fmt/format.h>

#include <Eigen/SparseCore>

#include "platform.hpp"

namespace bench {
namespace {

Eigen::Map<const Eigen::VectorXd> map(const Vector& x) { return {x.data(), x.rows()}; }
Eigen::Map<Eigen::VectorXd> map(Vector& x) { return {x.data(), x.rows()}; }

Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> map(const Matrix& A) {
  return {A.rows(), A.cols(), A.nnz(), A.row_offsets().data(), A.columns().data(), A.values().data()};
}

template <int Order>
Product block_product(const Matrix& A) {
  using Block = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Order>;
  return [A](const Vector& x, Vector& y) {
    Block::Map(y.data(), y.rows(), y.cols()).noalias() = map(A) * Block::Map(x.data(), x.rows(), x.cols());
  };
}

class HostPlatform final : public Platform {
 public:
  explicit HostPlatform(int threads) { Eigen::setNbThreads(threads); }

  std::string describe() const override {
    return fmt::format("{} thread{}. Baseline: Eigen {}.{}.{}", Eigen::nbThreads(), Eigen::nbThreads() == 1 ? "" : "s",
                       EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION);
  }

  Product product(const Matrix& A, const Vector& /*x*/, Vector& /*y*/) const override {
    return [A](const Vector& x, Vector& y) { map(y).noalias() = map(A) * map(x); };
  }

  std::vector<Algorithm> algorithms(const Shared& shared, const Vector& x, Vector& /*y*/) const override {
    const Matrix* A = std::get_if<Matrix>(&shared);
    if (A == nullptr) return {};
    return {{"Eigen", x.strides().row == 1 ? block_product<Eigen::ColMajor>(*A) : block_product<Eigen::RowMajor>(*A)}};
  }

  std::vector<Squaring> squarings(const Matrix& A) const override {
    // The result views C, until the next call.
    const auto square = [A, C = Eigen::SparseMatrix<double, Eigen::RowMajor>()]() mutable {
      C = map(A) * map(A);
      return Matrix::view(A.executor(), C.rows(), C.cols(), C.outerIndexPtr(), C.innerIndexPtr(), C.valuePtr(),
                          kl::IndexBase::zero, kl::Validate::no);
    };
    return {{"Eigen", square}};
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
