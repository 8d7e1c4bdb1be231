#include "baselines/textbook_cg.hpp"

#include <utility>
#include <vector>

namespace bench {

TextbookCg::TextbookCg(const Platform& platform, const Matrix& A, Vector inverse_diagonal)
    : blas_(platform),
      inverse_diagonal_(std::move(inverse_diagonal)),
      r_(Vector::uninitialized(A.executor(), A.rows())),
      z_(Vector::uninitialized(A.executor(), A.rows())),
      p_(Vector::uninitialized(A.executor(), A.rows())),
      q_(Vector::uninitialized(A.executor(), A.rows())),
      product_(platform.product(A, p_, q_)) {}

TextbookCg::Result TextbookCg::solve(const Vector& b, Vector& x, double tolerance, std::int64_t max_iterations) {
  const double b_norm = blas_.norm(b);
  blas_.copy(b, r_);
  blas_.multiply(inverse_diagonal_, r_, p_);
  double rho = blas_.dot(r_, p_);

  for (std::int64_t iterations = 1;; ++iterations) {
    product_(p_, q_);
    const double alpha = rho / blas_.dot(p_, q_);
    blas_.axpy(alpha, p_, x);
    blas_.axpy(-alpha, q_, r_);
    const double residual = blas_.norm(r_) / b_norm;
    if (residual <= tolerance || iterations >= max_iterations) return {iterations, residual};

    blas_.multiply(inverse_diagonal_, r_, z_);
    const double previous_rho = std::exchange(rho, blas_.dot(r_, z_));
    blas_.axpy(rho / previous_rho, p_, z_);  // p = z + beta p in one call, where scaling p first would take two
    std::swap(p_, z_);
  }
}

Vector inverse_diagonal(const Matrix& A) {
  const auto* offsets = A.row_offsets().data();
  const auto* columns = A.columns().data();
  const double* values = A.values().data();
  std::vector<double> inverse(A.rows());
  for (std::int64_t i = 0; i < std::ssize(inverse); ++i) {
    double diagonal = 0;
    for (auto k = offsets[i]; k < offsets[i + 1]; ++k) {
      if (columns[k] == i) diagonal += values[k];
    }
    inverse[i] = diagonal == 0 ? 1 : 1 / diagonal;
  }
  return Vector::from_vector(A.executor(), std::move(inverse));
}

}  // namespace bench
