#pragma once

#include "core/numbers/sums.hpp"
#include "krylith/factor_options.hpp"
#include "ordering/scales.hpp"

namespace krylith::detail::factor {

/// The scalings and permutations that make a matrix fit for elimination.
class Preparation {
 public:
  /// The ordering must not be `automatic`.
  Preparation(const HostRows<double>& sizes, const FactorOptions& options);

  /// Adapts the scales to new values. The permutations stay, unless the matching no longer suits them.
  void follow(const HostRows<double>& sizes);

  /// A, scaled and permuted, in sorted rows with a whole diagonal.
  template <class W>
  HostRows<W> applied(const HostRows<W>& A) const;

  const Scales& scales() const { return scales_; }
  const Permutation& rows() const { return rows_; }
  const Permutation& columns() const { return columns_; }

  /// See Matching.
  const Flagged& unmatched() const { return unmatched_; }

 private:
  /// The geometric mean of the matched entries, each over the largest in its row, as they are scaled.
  double strength_of_matching(const HostRows<double>& sizes) const;

  FactorOptions options_;
  Scales scales_;
  Permutation rows_;
  Permutation columns_;
  Flagged unmatched_;
  double first_strength_ = 0;
};

}  // namespace krylith::detail::factor
