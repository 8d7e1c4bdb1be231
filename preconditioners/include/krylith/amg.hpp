#pragma once

#include <complex>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "krylith/operator.hpp"

namespace krylith {
namespace detail::multigrid {
class Hierarchy;
}

/// `automatic` is aggregation where there are near-null vectors, and otherwise classical.
enum class AmgCoarsening { automatic, classical, aggregation };

/// `automatic` is l1-Jacobi under classical coarsening, and Chebyshev under aggregation.
enum class AmgSmoother { automatic, l1_jacobi, chebyshev };

/// `automatic` is float wherever that should cost no iterations.
enum class AmgPrecision { automatic, in_float, in_double };

/// "auto", "classical" or "aggregation"; "auto", "l1-jacobi" or "chebyshev"; "auto", "float" or "double".
std::string_view to_string(AmgCoarsening coarsening);
std::string_view to_string(AmgSmoother smoother);
std::string_view to_string(AmgPrecision precision);

struct AmgOptions {
  using Vectors = std::variant<Dense<float>, Dense<double>, Dense<std::complex<float>>, Dense<std::complex<double>>>;

  /// The unknowns of each node, which must be numbered together. With 0 it is detected.
  int block_size = 0;

  /// Real vectors that A nearly annihilates away from the boundary, such as `rigid_body_modes`, on A's executor.
  std::optional<Vectors> near_null_space = std::nullopt;

  AmgCoarsening coarsening = AmgCoarsening::automatic;

  /// How large a connection must be to count as strong, as a share of its row's largest. By default 0.25, or under
  /// aggregation 0.1.
  std::optional<double> strength = std::nullopt;

  AmgSmoother smoother = AmgSmoother::automatic;

  /// The smoother's steps before the coarse correction, and again after it. With 0: 1 for l1-Jacobi, 2 for Chebyshev.
  int smoothing_steps = 0;

  AmgPrecision precision = AmgPrecision::automatic;

  /// A level with no more rows than this is the last, and is solved by its dense inverse. At most 2,000.
  int coarsest_rows = 200;
};

/// What a hierarchy came to. None of its choices is `automatic`.
struct AmgSummary {
  struct Level {
    std::int64_t rows = 0;
    std::int64_t nnz = 0;
  };

  std::vector<Level> levels;       ///< from the finest
  double grid_complexity = 1;      ///< the rows of all levels, over the finest's
  double operator_complexity = 1;  ///< the same for entries
  std::int64_t bytes = 0;          ///< held beside A's own
  int block_size = 1;
  AmgCoarsening coarsening = AmgCoarsening::classical;
  AmgSmoother smoother = AmgSmoother::l1_jacobi;
  AmgPrecision precision = AmgPrecision::in_float;

  /// Why A doesn't suit AMG, or why its coarsening ended early. A solve's Result repeats them.
  std::vector<std::string> warnings;
};

/// A table of the levels, under a line with the choices. Without the warnings.
std::ostream& operator<<(std::ostream& stream, const AmgSummary& summary);

/// One V-cycle of algebraic multigrid. It is symmetric and definite if A is. `refresh` keeps the coarsening and the
/// interpolation, and computes every level's matrix and smoother anew.
template <Scalar T>
class Amg : public Operator<T> {
 public:
  AmgSummary summary() const;

 private:
  friend struct detail::Access;
  Amg(std::shared_ptr<detail::OperatorImpl<detail::Native<T>>> impl, const detail::multigrid::Hierarchy& hierarchy);

  std::shared_ptr<const detail::multigrid::Hierarchy> hierarchy_;
};

/// Sets the hierarchy up on A's executor. A must be a square matrix with fewer than 2^31 entries, all finite.
template <Scalar T>
Amg<T> amg(const Operator<T>& A, const AmgOptions& options = {});

}  // namespace krylith
