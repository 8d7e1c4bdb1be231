#include "preconditioners/simple/lanczos.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <utility>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"

namespace krylith::detail {

template <class T>
Interval estimate_eigenvalues(const OperatorImpl<T>& A, const T* w, int steps) {
  using R = Real<T>;
  const Executor& exec = A.executor();
  const std::int64_t n = A.rows();
  auto vectors = Array<T>::uninitialized(exec, 4 * n);
  T* v = vectors.data();
  T* previous = v + n;
  T* const input = v + 2 * n;
  T* const y = v + 3 * n;

  const RowDistribution distribution = A.distribution();
  const auto dots_of = [&](const auto& body) { return distribution.total(reduce(exec, n, body)); };

  Eigen::VectorXd diagonal(steps);  // of the tridiagonal matrix that Lanczos builds
  Eigen::VectorXd beside(steps);    // entry k lies to the left of diagonal(k)
  double largest = 0;               // of those entries
  int k = 0;
  double norm = std::sqrt(dots_of(StartLanczos<T>{w, v, previous, input, distribution.first_row}).square);
  double previous_norm = 1;
  for (; k < steps && norm > 300 * epsilon<T> * largest; ++k) {
    A.multiply({.x = {input}, .y = {y}});
    const double alpha = real(dots_of(ProjectLanczos<T>{w, v, y}).cross) / norm / norm;
    if (!is_finite(alpha)) break;
    diagonal(k) = alpha;
    beside(k) = k == 0 ? 0 : norm;
    largest = std::max({largest, std::abs(alpha), beside(k)});
    const AdvanceLanczos<T> advance{w,
                                    y,
                                    v,
                                    previous,
                                    input,
                                    static_cast<R>(1 / norm),
                                    static_cast<R>(alpha / norm),
                                    static_cast<R>(norm / previous_norm)};
    previous_norm = std::exchange(norm, std::sqrt(dots_of(advance).square));
    std::swap(v, previous);
  }
  if (largest == 0) return {};
  // Eigen's test for a negligible entry takes the matrix to be of size 1.
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> ritz;
  ritz.computeFromTridiagonal(diagonal.head(k) / largest, beside.segment(1, k - 1) / largest, Eigen::EigenvaluesOnly);
  return {largest * ritz.eigenvalues()(0), largest * ritz.eigenvalues()(k - 1)};
}

#define KRYLITH_INSTANTIATE(T) \
  template Interval estimate_eigenvalues(const OperatorImpl<Native<T>>&, const Native<T>*, int);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
