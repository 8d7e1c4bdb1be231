#pragma once

#include <functional>
#include <limits>

#include "core/numbers/sums.hpp"
#include "krylith/factor_options.hpp"
#include "ordering/ordering.hpp"

// Each of these takes sorted rows with a whole diagonal.

namespace krylith::detail::factor {

/// B, with its columns in the order given, is about (I + L) (D + U).
template <class W>
struct Factors {
  HostRows<W> L;
  HostRows<W> U;
  std::vector<W> inverse_pivots;
  Permutation columns;

  /// Pivots that were only rounding. Each became the size of its row, a change of rank one that a Krylov method undoes
  /// in one step, where a tiny value would swamp x with a null vector.
  Flagged replaced;
};

template <class W>
Factors<W> zero_fill_lu(const HostRows<W>& B);

/// Of a Hermitian B, with its diagonal enlarged as far as needed and given the sign that most of it has.
template <class W>
Factors<W> zero_fill_cholesky(HostRows<W> B);

/// Is called now and then with the cost so far, and may throw to end the work.
using Monitor = std::function<void(const Cost&)>;

/// Complete if nothing is to be dropped.
template <class W>
Factors<W> threshold_lu(const HostRows<W>& B, const FactorOptions& options, const Monitor& monitor);

}  // namespace krylith::detail::factor
