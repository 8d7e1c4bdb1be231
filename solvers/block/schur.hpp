#pragma once

#include <functional>

#include "core/numbers/number.hpp"
#include "krylith/block.hpp"
#include "preconditioners/structure/real_matrix.hpp"

namespace krylith::detail {

/// A = [F G; B -C], and what stands for the inverse of F.
template <Scalar T>
struct SaddlePoint {
  structure::Matrix<T> F;
  structure::Matrix<T> G;
  structure::Matrix<T> B;
  structure::Matrix<T> minus_C;
  Operator<T> inverse_of_F;
};

/// An approximate inverse of the Schur complement -(C + B F^-1 G). `invert` gives one of a matrix like a Laplacian.
template <Scalar T>
Operator<T> inverse_of_schur(const SaddlePoint<T>& A, SchurApproximation approximation,
                             const std::function<Operator<T>(const structure::Matrix<T>&)>& invert);

/// Over the constraints: the inverse of a diagonal that stands for the complement where viscosity dominates.
template <class T>
struct InvertPressureMass {
  const T* of_L;
  const T* of_minus_C;
  Real<T> factor;  ///< on the part that B D^-1 G gives
  T* inverse;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const T value = T{1} / (factor * (of_L[i] + of_minus_C[i]) - of_minus_C[i]);
    inverse[i] = is_finite(value) ? value : T{0};
  }
};

/// Over the velocities: the diagonal that acts on smooth fields as F's inverse does, given F^-1 D 1 in its place.
template <class T>
struct LumpInverse {
  const T* inverse_diagonal;
  T* lumped;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    lumped[i] = (real(lumped[i]) > 1 ? real(lumped[i]) : 1) * inverse_diagonal[i];
  }
};

}  // namespace krylith::detail
