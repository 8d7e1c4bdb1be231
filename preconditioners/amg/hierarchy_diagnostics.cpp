#include "preconditioners/amg/hierarchy_diagnostics.hpp"

#include <fmt/format.h>

#include "krylith/error.hpp"
#include "preconditioners/amg/samples.hpp"

namespace krylith::detail::multigrid {
namespace {

/// Rounding a smooth vector to float adds noise, whose energy is 2^-48 times the condition number of the vector's own.
constexpr double worst_condition_for_float = 1e10;

/// Floats hold rows of so different sizes, with room for their inverses and for what is small within a row.
constexpr double widest_range_for_float = 1e15;

/// Empty if it needs no mention.
std::string_view reason_for(Ending ending, bool is_dominant) {
  switch (ending) {
    case Ending::small:
      return "";
    case Ending::dominant:
      return is_dominant ? "" : "it was diagonally dominant at set-up, and only a new amg would go further";
    case Ending::weakly_connected:
      return "too few of its points are strongly connected";
    case Ending::too_dense:
      return "the next would be too dense";
  }
  return "";
}

}  // namespace

// Beside the matrix's own rounding, P's floats give a null vector an energy of about 2^-50.
double HierarchyDiagnostics::rounding() const { return std::max(epsilon_, 1e-14); }

void HierarchyDiagnostics::begin(const Grid& finest) {
  if (const Flagged& rows = finest.survey().non_finite; rows.count > 0) {
    throw InvalidArgument(fmt::format(
        "amg needs a finite matrix, but row {} of A, counting from 0, has an infinity or a NaN", rows.first));
  }
  rows_ = finest.rows();
  finest_ = finest.survey();
  is_symmetric_ = looks_symmetric(finest.matrix());
  is_singular_ = false;
  condition_ = 1;
  mixed_level_.reset();
}

void HierarchyDiagnostics::see(std::size_t index, const Grid& grid) {
  const Survey& rows = grid.survey();
  condition_ = std::max(condition_, rows.condition);
  is_singular_ |= rows.null > 0;
  last_is_dominant_ = rows.dominant == grid.rows();
  if (!mixed_level_ && (finest_.sign() > 0 ? rows.negative : rows.positive) > 0) mixed_level_ = index;
}

void HierarchyDiagnostics::see(const DenseInverse& inverse) {
  condition_ = std::max(condition_, inverse.condition);
  is_singular_ |= inverse.is_singular;
}

void HierarchyDiagnostics::look_for_constants(const Matrix<double>& finest) {
  annihilates_constants_ = is_singular_ && is_symmetric_ &&
                           reduce(finest.executor(), finest.rows(), CountRowsWithASum{finest.view()}).value == 0;
}

void HierarchyDiagnostics::end(Ending ending, std::int64_t rows) {
  ending_ = ending;
  last_rows_ = rows;
}

bool HierarchyDiagnostics::float_would_cost_iterations() const {
  // GMRES applies the cycle once more to its whole answer, and would have to restart to remove the noise of that.
  const bool restarts = !is_symmetric_ && epsilon_ < epsilon<float>;
  return restarts || condition_ > worst_condition_for_float ||
         finest_.largest_l1 / widest_range_for_float > finest_.least_l1;
}

std::vector<std::string> HierarchyDiagnostics::warnings() const {
  std::vector<std::string> warnings;
  if (const int others = finest_.zero + std::min(finest_.positive, finest_.negative); others > 0) {
    warnings.push_back(fmt::format(
        "amg suits a matrix whose diagonal has one sign, but in {} of A's {} rows it is zero or has the other", others,
        rows_));
  } else if (mixed_level_) {
    warnings.push_back(
        fmt::format("amg may not suit A, which is indefinite or far from symmetric: level {} has diagonal entries of "
                    "the wrong sign",
                    *mixed_level_));
  }
  if (const std::string_view reason = reason_for(ending_, last_is_dominant_); !reason.empty()) {
    warnings.push_back(
        fmt::format("amg ends at a level of {} rows, which it only smooths, since {}", last_rows_, reason));
  }
  return warnings;
}

}  // namespace krylith::detail::multigrid
