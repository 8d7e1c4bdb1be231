#pragma once

#include <optional>

#include "core/operator/operator_impl.hpp"
#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// What the levels show of one set of A's values: its conditioning, its singularity, and whether AMG suits it.
class HierarchyDiagnostics {
 public:
  HierarchyDiagnostics() = default;

  /// Throws unless the values are finite.
  HierarchyDiagnostics(const LevelMatrix& finest, bool is_symmetric);

  // Set-up calls these in this order.
  void add_level(std::size_t index, const LevelMatrix& level);
  void add_coarsest_solver(const OperatorTraits& traits);
  void test_constants(const Matrix<double>& finest);

  bool annihilates_constants() const { return annihilates_constants_; }

  /// `epsilon` is that of the caller's scalars. `is_under_gmres` is what to expect of an unsymmetric A.
  bool float_would_cost_iterations(double epsilon, bool is_under_gmres) const;

  /// `why_last` tells the user why coarsening ended, if the last level has no solver and needs one.
  OperatorTraits traits(std::string_view why_last) const;

 private:
  std::int64_t rows_ = 0;
  LevelStatistics finest_;
  bool is_symmetric_ = true;
  bool is_singular_ = false;
  bool annihilates_constants_ = false;
  double condition_ = 1;                    ///< of the scaled matrix, apart from its null space
  std::optional<std::size_t> mixed_level_;  ///< the first with a diagonal entry of the wrong sign
  std::int64_t last_rows_ = 0;
  bool last_is_dominant_ = true;
  std::optional<OperatorTraits> coarsest_;
};

}  // namespace krylith::detail::multigrid
