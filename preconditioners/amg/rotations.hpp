#pragma once

#include "preconditioners/amg/matrix.hpp"

namespace krylith::detail::multigrid {

/// The rigid-body modes of an elastic body with 2 or 3 interleaved unknowns a node, row by row. Nothing if it doesn't
/// look like one.
std::optional<Array<double>> recover_rigid_body_modes(const Matrix<double>& stiffness, int dimensions);

/// If each rank has made its modes with `rigid_body_modes`, and so about a centroid of its own, they become the whole
/// body's. Any other vectors stay as they are. A is split over ranks.
void turn_about_common_centre(const Matrix<double>& A, Array<double>& vectors, int count);

/// Over entries. The trace of each block of A is a multiple of the Laplacian L. B takes that less the block transposed,
/// which is the energy of all that isn't a dilation. So x^T B x / x^T L x is least for the nodes' own coordinates.
struct SplitStiffness {
  Rows<double> A;
  int dimensions;
  double* L;
  double* B;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t j = A.columns[k];
    const int r = i % dimensions;
    const int c = j % dimensions;
    double trace = 0;
    for (int axis = 0; r == c && axis < dimensions; ++axis) trace += structure::entry(A, i - r + axis, j - c + axis);
    L[k] = trace;
    B[k] = trace - (r == c ? A.values[k] : structure::entry(A, i - r + c, j - c + r));
  }
};

}  // namespace krylith::detail::multigrid
