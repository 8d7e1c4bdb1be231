#include "direct/dense/dense_product.hpp"

// Eigen's kernels are as fast as OpenBLAS's, and have no threads or global settings to share with the caller's BLAS.
// The build compiles this for each KRYLITH_VECTOR_BITS, and gives each copy of Eigen a namespace of its own.

#define EIGEN_DONT_PARALLELIZE
#define EIGEN_GEMM_TO_COEFFBASED_THRESHOLD 0  // the bits of such a product would depend on its addresses
#include <Eigen/Core>

#include "core/instantiate.hpp"

namespace krylith::detail::multifrontal {

template <int Bits, class T>
void subtract_product(const DenseProduct<T>& product) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  using Pitch = Eigen::OuterStride<>;
  using Input = Eigen::Map<const Matrix, Eigen::Unaligned, Pitch>;
  using Output = Eigen::Map<Matrix, Eigen::Unaligned, Pitch>;
  const auto& [rows, columns, depth, A, pitch_of_A, B, pitch_of_B, C, pitch_of_C, is_lower] = product;
  const Input right(B, columns, depth, Pitch(pitch_of_B));
  const std::int32_t top = is_lower ? columns : 0;
  if (top > 0) {
    Output(C, top, columns, Pitch(pitch_of_C)).template triangularView<Eigen::Lower>() -=
        Input(A, top, depth, Pitch(pitch_of_A)) * right.transpose();
  }
  if (rows > top) {
    Output(C + top, rows - top, columns, Pitch(pitch_of_C)).noalias() -=
        Input(A + top, rows - top, depth, Pitch(pitch_of_A)) * right.transpose();
  }
}

#define KRYLITH_INSTANTIATE(T) template void subtract_product<KRYLITH_VECTOR_BITS>(const DenseProduct<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal
