#include "preconditioners/amg/hierarchy_diagnostics.hpp"

#include <fmt/format.h>

namespace krylith::detail::multigrid {
namespace {

/// Rounding a smooth vector to float adds noise. Its energy, relative to the vector's, is 2^-48 times the condition
/// number.
constexpr double worst_condition_for_float = 1e10;

/// The ratio of row sizes that floats can hold, with room for their inverses and for what is small within a row.
constexpr double widest_range_for_float = 1e15;

}  // namespace

HierarchyDiagnostics::HierarchyDiagnostics(const LevelMatrix& finest, bool is_symmetric)
    : rows_(finest.all_rows()), finest_(finest.statistics()), is_symmetric_(is_symmetric) {}

void HierarchyDiagnostics::add_level(std::size_t index, const LevelMatrix& level) {
  const LevelStatistics& rows = level.statistics();
  condition_ = std::max(condition_, rows.condition);
  is_singular_ |= rows.null > 0;
  last_rows_ = level.all_rows();
  last_is_dominant_ = rows.dominant == level.all_rows();
  if (!mixed_level_ && (finest_.sign() > 0 ? rows.negative : rows.positive) > 0) mixed_level_ = index;
}

void HierarchyDiagnostics::add_coarsest_solver(const OperatorTraits& traits) {
  coarsest_ = traits;
  condition_ = std::max(condition_, traits.hidden_condition);
  is_singular_ |= traits.magnification > 0;
}

void HierarchyDiagnostics::test_constants(const Matrix<double>& finest) {
  annihilates_constants_ =
      is_singular_ && is_symmetric_ &&
      !finest.ghosts.any(reduce(finest.executor(), finest.rows(), CountNonzeroRowSums{finest.view()}).value > 0);
}

bool HierarchyDiagnostics::float_would_cost_iterations(double epsilon, bool is_under_gmres) const {
  // GMRES applies the cycle once more to its whole solution, and would have to restart to remove the noise of that.
  const bool restarts = is_under_gmres && !is_symmetric_ && epsilon < detail::epsilon<float>;
  return restarts || condition_ > worst_condition_for_float ||
         finest_.largest_l1 / widest_range_for_float > finest_.least_l1;
}

OperatorTraits HierarchyDiagnostics::traits(std::string_view why_last) const {
  OperatorTraits traits = coarsest_.value_or(OperatorTraits{.suits_cg = true});
  traits.is_costly = true;
  traits.magnification = is_singular_ ? condition_ : 0;
  traits.hidden_condition = condition_;
  std::vector<std::string>& warnings = traits.warnings;
  if (const std::int64_t others = finest_.zero + std::min(finest_.positive, finest_.negative); others > 0) {
    warnings.push_back(fmt::format(
        "amg suits a matrix whose diagonal has one sign, but in {} of A's {} rows it is zero or has the other", others,
        rows_));
  } else if (mixed_level_) {
    warnings.push_back(
        fmt::format("amg may not suit A, which is indefinite or far from symmetric: level {} has diagonal entries of "
                    "the wrong sign",
                    *mixed_level_));
  }
  if (!coarsest_ && !last_is_dominant_) {
    warnings.push_back(
        fmt::format("amg ends at a level of {} rows, which it only smooths, since {}", last_rows_, why_last));
  }
  return traits;
}

}  // namespace krylith::detail::multigrid
