#pragma once

#include <functional>

#include "direct/analysis/constraints.hpp"
#include "direct/factorisation.hpp"
#include "direct/numeric/numerical_factors.hpp"
#include "direct/solve_steps.hpp"

namespace krylith::detail::multifrontal {

/// A square matrix whose values may change.
template <class W>
struct Source {
  CsrPattern32 pattern;              ///< in sorted rows without repeats
  std::function<Array<W>()> values;  ///< a copy of the present ones
  double rounding;                   ///< of those, relative to their size
};

/// The inverse of a matrix, by factors that have been tested.
///
/// The first try keeps to the fill-reducing order, and pivots only within blocks. If a solve for a known x shows those
/// factors to be unstable, a search with delayed pivots finds a better order, which later factorisations keep.
template <class W>
class Inverse {
 public:
  Inverse(Source<W> source, const FactorOptions& options, const factor::Limits& limits, bool in_float);

  /// For new values. The analysis stays, unless it no longer suits them.
  void refresh();

  template <class T>
  void multiply(const InverseProduct<T>& call) {
    NumericalFactors<W>& factors = present();
    const std::int64_t size = B_->pattern.rows;
    for_each(B_->executor(), size, LoadRightHandSide<T>{transformation(), call, factors.right_hand_side(call.width)});
    const W* const solution = factors.solve(call.width, call.is_adjoint, call.control);
    for_each(B_->executor(), size, StoreSolution<T>{transformation(), call, solution});
  }

  const FactorSummary& summary() const { return summary_; }

  bool is_hermitian_and_definite() const { return suits_cg_; }

  /// |A| |A^-1|, each estimated by how much it stretches a random vector. Infinite if a pivot was replaced.
  double condition() const { return condition_; }

  /// The rows that a matching found no column for.
  const Flagged& unmatched() const { return unmatched_; }

 private:
  void set_up(const factor::Limits& limits);
  void factorise_stably(const factor::Limits& limits);
  bool has_doubtful_scales() const;
  void scale(const std::optional<Permutation>& columns = {}, const std::optional<factor::Scales>& scales = {});
  void take_values();

  /// Scales by a matching, and for a general matrix exchanges the columns too. Returns false if that isn't new.
  bool match();
  void analyse_anew(const factor::Limits& limits);
  void postpone_constraints(Behind behind, const factor::Limits& limits);
  void analyse(const EliminationOrder& order, const factor::Limits& limits);
  void search_pivots(const factor::Limits& limits);

  /// Returns whether the factors are stable.
  bool factorise();
  double pivot_threshold() const { return options_.pivot_threshold.value_or(0.02); }
  void conclude();

  NumericalFactors<W>& present();
  Transformation<W> transformation() const;

  Source<W> source_;
  FactorOptions options_;
  bool in_float_;  ///< even if double would fit
  std::optional<ScaledMatrix<W>> B_;
  long double norm_ = 0;  ///< of A
  bool is_matched_ = false;
  Flagged unmatched_;

  // Only during a set-up.
  std::optional<CsrPattern32> graph_;  ///< B's pattern on the host
  Permutation least_fill_;
  std::optional<AssemblyTree> tree_;

  Cost cost_;
  std::unique_ptr<NumericalFactors<W>> factors_;
  bool is_complete_ = false;  ///< false if the latest factorisation has thrown
  Pivots pivots_;
  FactorSummary summary_;
  bool suits_cg_ = false;
  double condition_ = 1;
};

}  // namespace krylith::detail::multifrontal
