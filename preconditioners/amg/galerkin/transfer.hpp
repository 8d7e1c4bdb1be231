#pragma once

#include <optional>

#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// The transfer between two levels: the interpolation P, the restriction R = P^T, and the pattern of R A P.
/// P is defined by its floats, so R A P in double is the exact Galerkin matrix for a cycle in either precision.
class Transfer {
 public:
  /// A classical P must fit NarrowRows.
  Transfer(Matrix<float> P, bool is_classical);

  const Matrix<float>& interpolation() const { return P_; }
  const Matrix<float>& restriction() const { return R_; }
  std::int64_t bytes() const;

  /// The level below. The first call finds its pattern, and gives nothing if that has more than `budget` entries.
  std::optional<LevelMatrix> coarsen(const LevelMatrix& fine, std::int64_t budget);

 private:
  Matrix<float> P_;
  Matrix<float> R_;
  bool is_classical_;
  std::optional<CsrPattern32> of_AP_;
  std::optional<CsrPattern32> of_RAP_;
};

}  // namespace krylith::detail::multigrid
