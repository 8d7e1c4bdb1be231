#include "solvers/block/schur.hpp"

#include "core/instantiate.hpp"
#include "krylith/algebra.hpp"
#include "krylith/compose.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/split/algebra.hpp"
#include "preconditioners/structure/symmetry.hpp"
#include "preconditioners/vectors.hpp"

// With D the diagonal of F, each approximation starts from L = C + B D^-1 G.

namespace krylith::detail {
namespace {

using structure::Matrix;

/// The diagonal of a pressure's mass matrix over the viscosity, as a multiple of that of B D^-1 G.
constexpr double mass_over_laplacian = 1 / 0.3;

/// The commutator's iterations grow as a mesh is refined, and the mass matrix's with the Reynolds number. Measured in
/// 2D and 3D, they take equal time where a cell's Peclet number is about 1.
constexpr double advection_for_lsc = 0.5;

template <Scalar T>
Matrix<T> laplacian(const SaddlePoint<T>& A, const Matrix<T>& weighted_G) {
  return without_overflow(difference_of(product_of(A.B, weighted_G), A.minus_C));
}

template <Scalar T>
Csr<T> inverse_mass(const SaddlePoint<T>& A, const Matrix<T>& L, double factor) {
  const Dense<T> of_L = diagonal(L.csr());
  const Dense<T> of_minus_C = diagonal(A.minus_C.csr());
  auto inverse = Dense<T>::uninitialized(L.executor(), L.rows());
  for_each(L.executor(), L.rows(),
           InvertPressureMass<Native<T>>{as_native(of_L.data()), as_native(of_minus_C.data()),
                                         static_cast<Real<T>>(factor), as_native(inverse.data())});
  return diagonal_matrix(inverse);
}

template <Scalar T>
Dense<T> lumped_inverse(const SaddlePoint<T>& A, const Dense<T>& inverse_D) {
  const Dense<T> D = diagonal(A.F.csr());
  auto lumped = Dense<T>::uninitialized(D.executor(), D.rows());
  A.inverse_of_F.apply(D, lumped);
  for_each(D.executor(), D.rows(), LumpInverse<Native<T>>{as_native(inverse_D.data()), as_native(lumped.data())});
  return lumped;
}

}  // namespace

template <Scalar T>
Operator<T> inverse_of_schur(const SaddlePoint<T>& A, SchurApproximation approximation,
                             const std::function<Operator<T>(const structure::Matrix<T>&)>& invert) {
  using enum SchurApproximation;
  if (approximation == automatic) {
    const double advection =
        sample_asymmetry(
            with_ghost_rows(structure::real_matrix(CanonicalRows<Native<T>>(A.F.csr(), "block", A.F.ghosts))))
            .advection();
    approximation = advection > advection_for_lsc ? lsc : mass;
  }
  const Dense<T> inverse_D = inverted_diagonal(A.F.csr());
  const Matrix<T> weighted_G = with_scaled_rows(A.G, inverse_D);
  const Matrix<T> L = laplacian(A, weighted_G);
  if (approximation == simple) return -invert(L);

  // The mass matrix serves Stokes, and the Laplacian Darcy. Their sum serves both (Cahouet and Chabard, 1988).
  if (approximation == mass)
    return -(inverse_mass(A, L, mass_over_laplacian) +
             invert(laplacian(A, with_scaled_rows(A.G, lumped_inverse(A, inverse_D)))));

  // The least-squares commutator (Elman, Howle, Shadid, Shuttleworth and Tuminaro, 2006).
  const Operator<T> inverse_L = invert(L);
  return -(inverse_L * as_operator(with_scaled_columns(A.B, inverse_D)) * as_operator(A.F) * as_operator(weighted_G) *
               inverse_L +
           inverse_mass(A, L, 1));
}

#define KRYLITH_INSTANTIATE(T)                                                     \
  template Operator<T> inverse_of_schur(const SaddlePoint<T>&, SchurApproximation, \
                                        const std::function<Operator<T>(const structure::Matrix<T>&)>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
