#pragma once

#include <variant>

#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/amg/cycle.hpp"
#include "preconditioners/amg/hierarchy_diagnostics.hpp"
#include "preconditioners/amg/numbering.hpp"
#include "preconditioners/structure/symmetry.hpp"

namespace krylith::detail::multigrid {

/// The levels under one real matrix, and the cycle over them.
class Hierarchy {
 public:
  using AnyCycle = std::variant<Cycle<float>, Cycle<double>>;

  /// Over ranks, the options must give the block size, and each rank must have whole nodes.
  ///
  /// `epsilon` is that of the caller's scalars. The options are valid, and `vectors` are their near-null vectors in
  /// double, row by row, and are overwritten.
  Hierarchy(const Matrix<double>& given, double epsilon, const AmgOptions& options,
            const std::optional<Array<double>>& vectors);

  /// With new values on the same pattern.
  void refresh(const Matrix<double>& given);

  NumberingView numbering() const { return numbering_.view(); }

  AnyCycle& cycle() { return cycle_; }
  bool annihilates_constants() const { return diagnostics_.annihilates_constants(); }
  OperatorTraits traits() const { return diagnostics_.traits(why_last_); }
  AmgSummary summary() const;

 private:
  Matrix<double> prepared(const Matrix<double>& given);
  LevelMatrix take_finest(const Matrix<double>& A);
  void coarsen(LevelMatrix level, std::optional<Array<double>> vectors);
  std::optional<LevelMatrix> coarsen_to_vertices(const LevelMatrix& finest, std::optional<Indices>& kept_rows);
  void choose_coarsening(const LevelMatrix& level, std::optional<Array<double>>& vectors);
  std::string_view add_levels(LevelMatrix& level, const Coarsener& coarsener, Interpolation shape);
  Smoothing smoothing_for(std::size_t index) const;
  void load_levels(LevelMatrix level);
  void load_level(std::size_t index, const LevelMatrix& level);
  bool has_solver(const LevelMatrix& last) const;
  void gather(LevelMatrix& last);
  void load_last(const LevelMatrix& level);
  void finish(const Matrix<double>& A);
  bool switch_to_double_if_needed();
  std::int64_t own_bytes() const;
  bool is_upwinded() const;
  bool is_transport() const;

  double epsilon_;
  AmgOptions options_;  ///< with the coarsening filled in
  structure::Nodes nodes_;
  bool is_higher_order_;
  Numbering numbering_;
  structure::Asymmetry asymmetry_;
  enum class VertexLevel { none, nodal, hierarchical } vertex_level_ = VertexLevel::none;
  bool has_recovered_rotations_ = false;
  std::vector<AmgSummary::Level> levels_;
  std::vector<Transfer> transfers_;
  std::optional<std::int64_t> bytes_on_all_ranks_;  ///< after the last set-up or refresh
  std::string_view why_last_;
  AnyCycle cycle_;
  HierarchyDiagnostics diagnostics_;
};

}  // namespace krylith::detail::multigrid
