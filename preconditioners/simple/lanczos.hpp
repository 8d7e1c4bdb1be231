#pragma once

#include "core/numbers/hash.hpp"
#include "core/operator/operator_impl.hpp"
#include "preconditioners/simple/relaxation.hpp"

namespace krylith::detail {

/// The extreme Ritz values of W A after so many steps, which lie within its spectrum. W is the diagonal `w`.
template <class T>
Interval estimate_eigenvalues(const OperatorImpl<T>& A, const T* w, int steps);

/// What to multiply the upper estimate by, to be above the spectrum.
inline constexpr double lanczos_margin = 1.1;

// Lanczos runs on S = W A scaled by |W|^(1/2) from the right and its inverse from the left, which is Hermitian and of
// size near 1. Its vectors are kept unnormalised.

template <class T>
KRYLITH_PORTABLE Real<T> root_of_size(T w) {
  return static_cast<Real<T>>(std::sqrt(magnitude(w)));
}

template <class T>
struct StartLanczos {
  using Sums = Dots<T>;
  const T* w;
  T* v;
  T* previous;
  T* input;  ///< of the next product
  std::int64_t first_row;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    v[i] = static_cast<Real<T>>(to_unit_interval(mix(first_row + i)) - 0.5);
    previous[i] = 0;
    input[i] = root_of_size(w[i]) * v[i];
    sums.add(v[i], v[i]);
  }
};

/// Completes y = S v, and sums v^H y.
template <class T>
struct ProjectLanczos {
  using Sums = Dots<T>;
  const T* w;
  const T* v;
  T* y;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    y[i] = w[i] == T{0} ? T{0} : w[i] / root_of_size(w[i]) * y[i];
    sums.add(v[i], y[i]);
  }
};

/// The next vector, in the place of the previous one.
template <class T>
struct AdvanceLanczos {
  using Sums = Dots<T>;
  const T* w;
  const T* y;
  const T* v;
  T* previous;
  T* input;
  Real<T> of_y;
  Real<T> of_v;
  Real<T> of_previous;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const T next = of_y * y[i] - of_v * v[i] - of_previous * previous[i];
    previous[i] = next;
    input[i] = root_of_size(w[i]) * next;
    sums.add(next, next);
  }
};

}  // namespace krylith::detail
