#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preconditioners/amg/coarsest.hpp"

namespace krylith::detail::multigrid {

/// Why there are no more levels.
enum class Ending { small, dominant, weakly_connected, too_dense };

/// What the levels show of the matrix's present values, and what the user should hear of that.
class HierarchyDiagnostics {
 public:
  /// `epsilon` is that of the caller's scalars.
  explicit HierarchyDiagnostics(double epsilon) : epsilon_(epsilon) {}

  /// An energy below this times its mass is zero.
  double rounding() const;

  /// Forgets the earlier values. Throws if the new ones aren't finite.
  void begin(const Grid& finest);

  void see(std::size_t index, const Grid& grid);
  void see(const DenseInverse& inverse);

  /// After all the levels.
  void look_for_constants(const Matrix<double>& finest);
  void end(Ending ending, std::int64_t rows);

  bool annihilates_constants() const { return annihilates_constants_; }
  bool float_would_cost_iterations() const;

  /// Of the scaled matrix, apart from its null space.
  double condition() const { return condition_; }

  /// See OperatorImpl.
  double magnification() const { return is_singular_ ? condition_ : 0; }

  std::vector<std::string> warnings() const;

 private:
  double epsilon_;
  std::int64_t rows_ = 0;
  Survey finest_;
  bool is_symmetric_ = true;
  bool is_singular_ = false;
  bool annihilates_constants_ = false;
  double condition_ = 1;
  std::optional<std::size_t> mixed_level_;  ///< the first with a diagonal entry of the wrong sign
  bool last_is_dominant_ = true;

  Ending ending_ = Ending::small;
  std::int64_t last_rows_ = 0;
};

}  // namespace krylith::detail::multigrid
