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
  bool annihilates_constants() const { return diagnostics_.annihilates_constants(); }
  OperatorTraits traits() const { return diagnostics_.traits(why_last_); }
  AmgSummary summary() const;

 private:
  LevelMatrix take_finest(const Matrix<double>& A);
  void coarsen(LevelMatrix level, const std::optional<Array<double>>& vectors);
  std::string_view add_levels(LevelMatrix& level, const Coarsener& coarsener);
  void load_levels(LevelMatrix level);
  void load_level(std::size_t index, const LevelMatrix& level);
  void load_last(const LevelMatrix& level);
  void finish(const Matrix<double>& A);
  bool switch_to_double_if_needed();

  double epsilon_;
  AmgOptions options_;  ///< with the defaults filled in
  std::vector<AmgSummary::Level> levels_;
  std::vector<Transfer> transfers_;
  std::string_view why_last_;
  AnyCycle cycle_;
  HierarchyDiagnostics diagnostics_;
};

}  // namespace krylith::detail::multigrid
