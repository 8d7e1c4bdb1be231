#pragma once

#include "core/numbers/sums.hpp"
#include "krylith/factor_options.hpp"
#include "ordering/scales.hpp"

namespace krylith::detail::factor {

/// All that precedes the numerical factorisation of A: the scalings and permutations that turn it into the matrix B
/// that is eliminated. It reads only the magnitudes of A's entries.
class Analysis {
 public:
  /// The ordering must not be `automatic`.
  Analysis(const HostRows<double>& sizes, const FactorOptions& options);

  /// Adapts the scales to new values. The permutations stay, unless the matching has become poor.
  void update(const HostRows<double>& sizes);

  /// B, in sorted rows with a whole diagonal.
  template <class W>
  HostRows<W> transformed(const HostRows<W>& A) const;

  const Scales& scales() const { return scales_; }
  const Permutation& rows() const { return rows_; }
  const Permutation& columns() const { return columns_; }

  /// The rows that the matching found no column for. If there are any, A is structurally singular.
  const Flagged& unmatched() const { return unmatched_; }

 private:
  /// The geometric mean of the scaled diagonal entries of B, each divided by the largest entry in its row.
  double quality_of_matching(const HostRows<double>& sizes) const;

  FactorOptions options_;
  Scales scales_;
  Permutation rows_;
  Permutation columns_;
  Flagged unmatched_;
  double first_quality_ = 0;
};

}  // namespace krylith::detail::factor
