#pragma once

#include <functional>
#include <string_view>

#include "direct/factorisation.hpp"
#include "preconditioners/incomplete/analysis.hpp"

namespace krylith::detail::factor {

/// B, with its columns in the order given, is about (I + L) (D + U).
template <class W>
struct Factors {
  HostRows<W> L;
  HostRows<W> U;
  std::vector<W> inverse_pivots;
  Permutation columns;

  /// The pivots that were zero to rounding. Each was replaced by the size of its row. That is a change of rank one,
  /// which a Krylov method undoes in one step, whereas a tiny pivot would swamp x with a null vector.
  Flagged replaced;
};

/// The size of the factors, and the work of computing them.
struct Cost {
  double entries = 0;
  double multiplications = 0;
};

/// Is called now and then with the cost so far, and may throw to end the work.
using Monitor = std::function<void(const Cost&)>;

/// LU with threshold pivoting.
template <class W>
Factors<W> threshold_lu(const HostRows<W>& B, const FactorOptions& options, const Monitor& monitor);

/// What sets one factorisation apart from the others.
template <class W>
struct Elimination {
  std::string_view name;

  /// B has sorted rows with a whole diagonal.
  std::function<Factors<W>(HostRows<W> B, const FactorOptions&, const Monitor&)> run = threshold_lu<W>;
  Ordering default_ordering = Ordering::amd;
  bool is_hermitian = false;  ///< it factorises (A + A^H) / 2
};

/// The operator that solves with the factors. It analyses and factorises on the host, and solves on A's executor.
template <Scalar T>
Operator<T> factorise_by(const Elimination<Wide<Native<T>>>& elimination, const Operator<T>& A, FactorOptions options,
                         const Limits& limits = {});

}  // namespace krylith::detail::factor
