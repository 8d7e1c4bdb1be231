#include "preconditioners/simple/lanczos.hpp"

#include <algorithm>
#include <utility>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"

namespace krylith::detail {
namespace {

struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;  ///< to the left of each row's diagonal
  double radius = 0;           ///< no eigenvalue is larger

  void append(double alpha, double beta) {
    diagonal.push_back(alpha);
    beside.push_back(beta);
    radius = std::max(radius, 3 * std::max(std::abs(alpha), beta));
  }

  /// By Sylvester's law of inertia.
  std::int64_t eigenvalues_below(double shift) const {
    std::int64_t count = 0;
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size(); ++k) {
      pivot = diagonal[k] - shift - beside[k] * (beside[k] / pivot);
      if (pivot == 0) pivot = -epsilon<double> * radius;
      count += pivot < 0 ? 1 : 0;
    }
    return count;
  }

  /// The kth from the lowest, by bisection.
  double eigenvalue(std::int64_t k) const {
    Interval bracket{-radius, radius};
    for (int halving = 0; halving < 60; ++halving) {
      const double middle = (bracket.lower + bracket.upper) / 2;
      (eigenvalues_below(middle) > k ? bracket.upper : bracket.lower) = middle;
    }
    return bracket.upper;
  }
};

}  // namespace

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

  Tridiagonal projected;
  double norm = std::sqrt(dots_of(StartLanczos<T>{w, v, previous, input, distribution.first_row}).square);
  double previous_norm = 1;
  for (int k = 0; k < steps && norm > 100 * epsilon<T> * projected.radius; ++k) {
    A.multiply({.x = {input}, .y = {y}});
    const double alpha = real(dots_of(ProjectLanczos<T>{w, v, y}).cross) / norm / norm;
    if (!is_finite(alpha)) break;
    projected.append(alpha, k == 0 ? 0 : norm);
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
  return {projected.eigenvalue(0), projected.eigenvalue(std::ssize(projected.diagonal) - 1)};
}

#define KRYLITH_INSTANTIATE(T) \
  template Interval estimate_eigenvalues(const OperatorImpl<Native<T>>&, const Native<T>*, int);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
