#pragma once

#include <cstdint>
#include <vector>

#include "core/operator/product.hpp"

// Polynomial relaxation of A x = b, as steps x' = x + weight W (b - A x) + momentum (x - previous x) with a diagonal W.

namespace krylith::detail {

struct RelaxationStep {
  double weight = 1;
  double momentum = 0;
};

struct Interval {
  double lower = 0;
  double upper = 0;
};

/// The steps that best damp the eigenvalues of W A in an interval (Golub and Varga, 1961).
inline std::vector<RelaxationStep> chebyshev_steps(Interval eigenvalues, int count) {
  const double centre = (eigenvalues.upper + eigenvalues.lower) / 2;
  const double radius = (eigenvalues.upper - eigenvalues.lower) / 2;
  std::vector<RelaxationStep> steps{{.weight = 1 / centre}};
  for (double rho = radius / centre; std::ssize(steps) < count;) {
    const double weight = 2 / (2 * centre - rho * radius);
    const double next_rho = weight * radius / 2;
    steps.push_back({weight, next_rho * rho});
    rho = next_rho;
  }
  return steps;
}

/// One step for row i, given (A x)_i. `next` holds the previous x, unless that was zero. An X may hold several vectors.
template <class T, class X = T>
struct Relax {
  const T* w;
  const X* b;
  const X* x;
  X* next;
  Real<T> weight;
  Real<T> momentum;
  bool previous_is_zero;

  KRYLITH_PORTABLE void operator()(std::int64_t i, X product) const {
    const X previous = momentum == 0 || previous_is_zero ? X{0} : next[i];
    next[i] = x[i] + weight * (w[i] * (b[i] - product)) + momentum * (x[i] - previous);
  }
};

/// Over rows: hands a product that is already in memory to what a kernel would have done with it.
template <class T, class Use>
struct UseProduct {
  const T* product;
  Use use;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { use(i, product[i]); }
};

}  // namespace krylith::detail
