#pragma once

#include "algebra/canonical_rows.hpp"
#include "core/loops/teams.hpp"
#include "preconditioners/incomplete/colouring.hpp"

// Zero-fill factors (D + L) D^-1 (D + U) on any executor. The rows of one class are eliminated and solved together.

namespace krylith::detail::factor {

struct PivotRule {
  double sign = 0;   ///< that every pivot must have, for a Hermitian matrix; 0 for LU
  double shift = 0;  ///< the share by which such a matrix's diagonal is enlarged
};

struct PivotFindings {
  Flagged replaced;        ///< by the size of their rows, for being zero or against the rule
  std::int64_t grown = 0;  ///< far beyond their diagonal entries, as only a poor pivot before them can make them

  constexpr void operator+=(const PivotFindings& other) {
    replaced += other.replaced;
    grown += other.grown;
  }
};

/// L and U on the pattern of the reordered matrix.
template <class W>
struct ColouredView {
  SortedRows pattern;
  const std::int32_t* order;
  std::int32_t* splits;  ///< where each row's part of L ends
  W* values;
  W* inverse_pivots;
};

/// Over the rows of a class, from `first`.
template <class W>
struct EliminateClass {
  using Sums = PivotFindings;
  ColouredView<W> factors;
  std::int32_t first;
  PivotRule rule;

  KRYLITH_PORTABLE void operator()(std::int64_t item, Sums& sums) const {
    const auto& [A, order, splits, values, inverse_pivots] = factors;
    const auto i = static_cast<std::int32_t>(first + item);
    const std::int32_t split = splits[i] = A.lower_bound(i, i);
    const std::int32_t end = A.offsets[i + 1];
    const W diagonal = split < end && A.columns[split] == i ? values[split] : W{0};
    double row_size = 0;
    for (std::int32_t k = A.offsets[i]; k < end; ++k) row_size = std::max(row_size, size_of(values[k]));
    const double size = size_of(diagonal) > 0 ? size_of(diagonal) : (row_size > 0 ? row_size : 1);

    W pivot = rule.sign == 0 ? diagonal : W{rule.sign * (1 + rule.shift) * size};
    for (std::int32_t k = A.offsets[i]; k < split; ++k) {
      const std::int32_t earlier = A.columns[k];
      const W factor = values[k] * inverse_pivots[earlier];
      std::int32_t own = k + 1;
      for (std::int32_t u = splits[earlier]; u < A.offsets[earlier + 1]; ++u) {
        const std::int32_t j = A.columns[u];
        if (j == i) pivot -= factor * values[u];
        while (own < end && A.columns[own] < j) ++own;
        if (own < end && A.columns[own] == j) values[own] -= factor * values[u];
      }
    }
    const bool is_sound = rule.sign == 0 ? size_of(pivot) > 1e-13 * size : rule.sign * real(pivot) > 1e-8 * size;
    if (!is_sound) sums.replaced.add(order[i]);
    sums.grown += size_of(pivot) < 1e3 * size ? 0 : 1;
    inverse_pivots[i] = W{1} / (!is_sound ? W{size} : (rule.sign == 0 ? pivot : W{real(pivot)}));
  }
};

/// Over teams of the rows of a class. Forwards it solves with D + L, and backwards with I + D^-1 U, in place in y.
template <class T, bool backwards>
struct SolveClass {
  using W = Wide<T>;
  ColouredView<W> factors;
  std::int32_t first;
  W* y;
  Product<T> product;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t item) const {
    if (product.unwanted()) return;
    const auto& [A, order, splits, values, inverse_pivots] = factors;
    const std::int64_t i = first + item;
    W sum = 0;
    for (std::int32_t k = (backwards ? splits[i] : A.offsets[i]) + team.lane,
                      end = backwards ? A.offsets[i + 1] : splits[i];
         k < end; k += team.size) {
      if (const std::int32_t j = A.columns[k]; j != i) sum += values[k] * y[j];
    }
    sum = team.total(sum);
    if (team.lane != 0) return;
    if constexpr (backwards) {
      product.store(order[i], static_cast<T>(y[i] -= inverse_pivots[i] * sum));
    } else {
      y[i] = inverse_pivots[i] * (wide(product.x[order[i]]) - sum);
    }
  }
};

template <class W>
class ColouredFactors {
 public:
  /// Of A's present values.
  template <Scalar T>
  ColouredFactors(const Sparse<T>& A, const Colouring& colouring, PivotRule rule);

  const PivotFindings& pivots() const { return pivots_; }
  std::int64_t bytes() const;

  /// Enqueues the product with the inverse, or with its adjoint, for which the first call transposes the factors.
  template <class T>
  void solve(const Product<T>& product, bool adjoint) {
    const ColouredView<W> factors = (adjoint ? adjoint_arrays() : own_).view(colouring_);
    const std::vector<std::int32_t>& starts = colouring_.starts;
    const int lanes = team_size(static_cast<double>(own_.pattern.nnz()) / static_cast<double>(y_.size() + 1), 4);
    const auto sweep = [&]<bool backwards>(std::bool_constant<backwards>, std::size_t c) {
      for_each_team(y_.executor(), starts[c + 1] - starts[c], lanes,
                    SolveClass<T, backwards>{factors, starts[c], y_.data(), product});
    };
    for (std::size_t c = 0; c + 1 < starts.size(); ++c) sweep(std::false_type{}, c);
    for (std::size_t c = starts.size() - 1; c-- > 0;) sweep(std::true_type{}, c);
  }

 private:
  struct Arrays {
    CsrPattern32 pattern;
    Indices splits;
    Array<Public<W>> values;
    Array<Public<W>> inverse_pivots;

    ColouredView<W> view(const Colouring& colouring) {
      return {rows_of(pattern), colouring.order.data(), splits.data(), as_native(values.data()),
              as_native(inverse_pivots.data())};
    }
  };

  template <class T>
  static Arrays copy_of(const CanonicalRows<T>& A);
  Arrays& adjoint_arrays();

  Colouring colouring_;
  Arrays own_;
  std::optional<Arrays> adjoint_;
  Array<W> y_;
  PivotFindings pivots_;
};

struct StartOfUpperPart {
  SortedRows A;

  constexpr std::int32_t operator()(std::int32_t i) const { return A.lower_bound(i, i); }
};

}  // namespace krylith::detail::factor
