#pragma once

#include "core/sums.hpp"
#include "krylith/factor_options.hpp"
#include "preconditioners/factor/scales.hpp"

namespace krylith::detail::factor {

/// The scalings and permutations that make a matrix fit for elimination.
class Preparation {
 public:
  /// The ordering must not be `automatic`.
  Preparation(const HostRows<double>& sizes, const FactorOptions& options);

  /// Adapts the scales to new values. The permutations stay.
  void rescale(const HostRows<double>& sizes);

  /// A, scaled and permuted, in sorted rows with a whole diagonal.
  template <class W>
  HostRows<W> applied(const HostRows<W>& A) const;

  const Scales& scales() const { return scales_; }
  const Permutation& rows() const { return rows_; }
  const Permutation& columns() const { return columns_; }

  /// See Matching.
  const Flagged& unmatched() const { return unmatched_; }

 private:
  bool scales_entries_;
  Scales scales_;
  Permutation rows_;
  Permutation columns_;
  Flagged unmatched_;
};

}  // namespace krylith::detail::factor
