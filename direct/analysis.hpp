#pragma once

#include <optional>

#include "core/numbers/sums.hpp"
#include "krylith/factor_options.hpp"
#include "ordering/scales.hpp"

namespace krylith::detail::factor {

/// The size of the factors, and the work of computing them.
struct Cost {
  double entries = 0;
  double multiplications = 0;
};

/// The structure of the complete factors of B + B^T, which hold those of B if no pivots are exchanged.
struct EliminationTree {
  std::vector<std::int32_t> parents;  ///< -1 for a root
  Cost cost;
};

/// All that precedes the numerical factorisation of A: the scalings and permutations that turn it into the matrix B
/// that is eliminated, and for complete factors B's elimination tree. It reads only the magnitudes of A's entries.
class Analysis {
 public:
  /// The ordering must not be `automatic`. The tree is found only if `most_entries` is given, and is left unfinished
  /// once the factors would have more entries than that.
  Analysis(const HostRows<double>& sizes, const FactorOptions& options, std::optional<double> most_entries);

  /// Adapts the scales to new values. The permutations and the tree stay, unless the matching has become poor.
  void update(const HostRows<double>& sizes);

  /// B, in sorted rows with a whole diagonal.
  template <class W>
  HostRows<W> transformed(const HostRows<W>& A) const;

  const Scales& scales() const { return scales_; }
  const Permutation& rows() const { return rows_; }
  const Permutation& columns() const { return columns_; }
  const std::optional<EliminationTree>& tree() const { return tree_; }

  /// The rows that the matching found no column for. If there are any, A is structurally singular.
  const Flagged& unmatched() const { return unmatched_; }

 private:
  /// The geometric mean of the scaled diagonal entries of B, each divided by the largest entry in its row.
  double quality_of_matching(const HostRows<double>& sizes) const;

  FactorOptions options_;
  std::optional<double> most_entries_;
  Scales scales_;
  Permutation rows_;
  Permutation columns_;
  Flagged unmatched_;
  double first_quality_ = 0;
  std::optional<EliminationTree> tree_;
};

}  // namespace krylith::detail::factor
