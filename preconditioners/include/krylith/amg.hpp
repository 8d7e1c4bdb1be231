#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "krylith/csr.hpp"

namespace krylith {
namespace detail::multigrid {
class Hierarchy;
}

enum class AmgCoarsening { automatic, classical, aggregation, heaviest_neighbour };
enum class AmgSmoother { automatic, l1_jacobi, chebyshev, ilu0 };
enum class AmgPrecision { automatic, in_float, in_double };

/// As the options spell them, such as "auto", "heaviest-neighbour", "l1-jacobi" and "float".
std::string_view to_string(AmgCoarsening coarsening);
std::string_view to_string(AmgSmoother smoother);
std::string_view to_string(AmgPrecision precision);

struct AmgOptions {
  using Vectors = std::variant<Dense<float>, Dense<double>, Dense<std::complex<float>>, Dense<std::complex<double>>>;

  int block_size = 0;

  /// Real vectors that A nearly annihilates away from the boundary, such as `rigid_body_modes`, on A's executor.
  std::optional<Vectors> near_null_space = std::nullopt;

  AmgCoarsening coarsening = AmgCoarsening::automatic;
  std::optional<double> strength = std::nullopt;
  AmgSmoother smoother = AmgSmoother::automatic;
  int smoothing_steps = 0;
  AmgPrecision precision = AmgPrecision::automatic;
  int coarsest_rows = 200;

  /// Makes the solver for the last level from its matrix, at each set-up and refresh, in the place of the dense
  /// inverse. It is also used if coarsening ends early, on a level with more than `coarsest_rows` rows.
  std::function<Operator<double>(const Csr<double>&)> coarsest_solver = nullptr;

  bool vertex_level = true;
  bool upwinding = true;
  std::optional<int> aggressive_levels = std::nullopt;

  template <class Table>
  void describe(const Table& table) {
    table.add("block_size", block_size, {0, 32},
              "The unknowns of each node, numbered together; 0 detects them, stacked too");
    table.add("coarsening", coarsening,
              {AmgCoarsening::automatic, AmgCoarsening::classical, AmgCoarsening::aggregation,
               AmgCoarsening::heaviest_neighbour},
              "auto is aggregation with near-null vectors, heaviest-neighbour with hubs, and otherwise classical");
    table.add("strength", strength, {0, 0.99},
              "The share of its row's largest entry at which a connection is strong; 0.25, or 0.1 under aggregation");
    table.add("smoother", smoother,
              {AmgSmoother::automatic, AmgSmoother::l1_jacobi, AmgSmoother::chebyshev, AmgSmoother::ilu0},
              "auto is l1-jacobi under classical coarsening, and chebyshev under aggregation");
    table.add("smoothing_steps", smoothing_steps, {0, 100},
              "The steps before and after the coarse correction; 0 means 1 for l1-jacobi, and 2 for chebyshev");
    table.add("precision", precision, {AmgPrecision::automatic, AmgPrecision::in_float, AmgPrecision::in_double},
              "Of the cycle; auto is float wherever that should cost no iterations");
    table.add("coarsest_rows", coarsest_rows, {1, 2000},
              "A level with no more rows is the last, and is solved exactly");
    table.add("vertex_level", vertex_level, "Coarsen higher-order elements to their vertices first");
    table.add("upwinding", upwinding, "Add diffusion where advection outweighs it");
    table.add(
        "aggressive_levels", aggressive_levels, {0, 10},
        "The classical levels of a 3D mesh that keep far fewer points; 1 for a few large solves on a CPU, or else 0");
  }
};

/// The levels of a hierarchy, and the choices that were made. None of its choices is `automatic`.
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

  bool has_vertex_level = false;
  bool has_recovered_rotations = false;
  bool is_upwinded = false;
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

/// For an operator whose kind is known only at run time, as from `make_preconditioner`. None unless it is AMG.
template <Scalar T>
std::optional<AmgSummary> amg_summary(const Operator<T>& M);

}  // namespace krylith
