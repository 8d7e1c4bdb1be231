#pragma once

#include <optional>

#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// The shape of P, which decides how R A P is computed.
enum class Interpolation {
  narrow,    ///< its rows fit NarrowRows, and sum to about 1
  wide,      ///< its columns have about unit length
  constant,  ///< each row has a single 1, or nothing
};

/// The transfer between two levels: the interpolation P, the restriction R = P^T, and the pattern of R A P.
/// P is defined by its floats, so R A P in double is the exact Galerkin matrix for a cycle in either precision.
class Transfer {
 public:
  Transfer(Matrix<float> P, Interpolation shape);

  const Matrix<float>& interpolation() const { return P_; }
  const Matrix<float>& restriction() const { return R_; }
  std::int64_t bytes() const;

  /// The level below. The first call finds its pattern, and gives nothing if that has more than `budget` entries.
  std::optional<LevelMatrix> coarsen(const LevelMatrix& fine,
                                     std::int64_t budget = std::numeric_limits<std::int64_t>::max());

 private:
  std::optional<Matrix<double>> sum_by_aggregates(const Matrix<double>& A, const Matrix<float>& P, std::int64_t budget);
  std::optional<Matrix<double>> multiply_out(const Matrix<double>& fine, const double* sizes, std::int64_t budget);

  Matrix<float> P_;
  Matrix<float> R_;
  Interpolation shape_;
  std::optional<CsrPattern32> of_AP_;
  std::optional<CsrPattern32> of_RAP_;
  std::optional<Csr<double>> summation_;  ///< for a constant P: takes A's values to those of R A P
};

}  // namespace krylith::detail::multigrid
