#pragma once

#include <variant>

#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/amg/cycle.hpp"
#include "preconditioners/amg/hierarchy_diagnostics.hpp"

namespace krylith::detail::multigrid {

/// The levels under one real matrix, and the cycle over them.
class Hierarchy {
 public:
  using AnyCycle = std::variant<Cycle<float>, Cycle<double>>;

  /// `epsilon` is that of the caller's scalars. The options are valid, and `vectors` are their near-null vectors in
  /// double, row by row, and are overwritten.
  Hierarchy(const Matrix<double>& A, double epsilon, const AmgOptions& options,
            const std::optional<Array<double>>& vectors);

  /// With new values on the same pattern.
  void refresh(const Matrix<double>& A);

  AnyCycle& cycle() { return cycle_; }
  const HierarchyDiagnostics& diagnostics() const { return diagnostics_; }
  AmgSummary summary() const;

 private:
  Grid take_finest(const Matrix<double>& A);
  Ending coarsen(Grid grid, Coarsener& coarsener);
  void load_levels(Grid grid);
  void load_level(std::size_t index, const Grid& grid);
  void load_last(const Grid& grid);
  void finish(const Matrix<double>& A);
  bool leave_float_if_it_would_cost();

  AmgPrecision precision_;
  AmgCoarsening coarsening_;
  Smoothing smoothing_;
  int block_size_;
  int coarsest_rows_;

  std::vector<AmgSummary::Level> levels_;
  std::vector<Transfer> transfers_;
  AnyCycle cycle_;
  HierarchyDiagnostics diagnostics_;
};

}  // namespace krylith::detail::multigrid
