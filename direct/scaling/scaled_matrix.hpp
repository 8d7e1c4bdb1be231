#pragma once

#include <optional>

#include "direct/scaling/steps.hpp"
#include "ordering/scales.hpp"

namespace krylith::detail::multifrontal {

/// The matrix B that is eliminated, on A's executor. With the scales R and C and an exchange Q of columns,
/// A Q = (I + E) R^-1 B C^-1. E holds the entries in the columns of singleton rows, which would spoil B's symmetry.
template <class W>
class ScaledMatrix {
 public:
  /// A has sorted rows without repeats. `column_of_row` puts other entries on B's diagonal. Equilibration starts from
  /// the `scales`, if any, and later from the last ones.
  ScaledMatrix(const CsrPattern32& A, const std::optional<factor::Permutation>& column_of_row,
               const std::optional<factor::Scales>& scales);

  /// It takes the array over. Entries that differ by no more than `rounding` count as mirror images. Returns the rows
  /// that aren't finite, and is of no use if there are any.
  Flagged take_values(Array<W> of_A, bool equilibrates, double rounding);

  const Executor& executor() const { return pattern.executor(); }
  MatrixView<W> view() const {
    return {pattern.offsets.data(), pattern.columns.data(), mirror.data(), const_cast<W*>(values.data())};
  }

  /// The lanes that share a row.
  int lanes() const { return lanes_; }

  /// On the host, for each entry: the geometric mean of its size and its mirror image's.
  Array<float> coupling_sizes() const;

  /// Of A's entries, a pattern that is symmetric.
  CsrPattern32 pattern;
  Indices mirror;
  Array<W> values;
  std::optional<Array<W>> couplings;  ///< E, in the same pattern
  std::optional<Indices> columns;     ///< A's column for each of B's
  Array<double> row_scales;
  Array<double> column_scales;

  /// Whether B is symmetric although A isn't, since R also undoes a scaling of A's rows. Its signs may then be mixed.
  bool has_scaled_rows = false;

  Symmetry symmetry = Symmetry::general;
  Asymmetry asymmetry;
  ScaledRows rows;

 private:
  Symmetry find_symmetry(const MeasureAsymmetry<W>& measure);
  bool scale_symmetrically(const MeasureAsymmetry<W>& measure, bool equilibrates);
  bool undo_row_scaling(const RowSizes* sizes, double rounding);
  void find_scales(const RowSizes* sizes, bool equilibrates);
  void apply_scales();

  bool keeps_scales_;
  bool may_have_scaled_rows_ = true;  ///< until one set of values has shown otherwise
  int lanes_ = 1;
  std::optional<Indices> sources_;  ///< for each entry of A Q, A's
  std::optional<Indices> places_;   ///< for each entry of B, that of A Q
};

}  // namespace krylith::detail::multifrontal
