#pragma once

#include "core/numbers/hash.hpp"
#include "core/numbers/safe_norm.hpp"
#include "core/operator/product.hpp"
#include "direct/numeric/numerical_factors.hpp"
#include "direct/scaling/steps.hpp"

// The loop bodies on either side of a solve with the factors.

namespace krylith::detail::multifrontal {

/// What lies between A and its factors. See ScaledMatrix.
template <class W>
struct Transformation {
  MatrixView<W> couplings;  ///< its values may be null
  const std::int32_t* columns;
  const double* row_scales;
  const double* column_scales;
  const std::int32_t* positions;
  bool is_hermitian;

  /// Hermitian factors give no transposed solve. It is a plain one between two conjugations.
  constexpr W for_transpose(W value) const { return is_hermitian ? conj(value) : value; }

  constexpr std::int64_t column(std::int64_t j) const { return columns == nullptr ? j : columns[j]; }
};

/// The rows of a larger vector that a vector stands for.
struct Window {
  std::int64_t first;
  std::int64_t length;

  constexpr bool holds(std::int64_t row) const { return row >= first && row < first + length; }
};

/// Several columns of a product with a block of A's inverse, or of its adjoint.
template <class T>
struct InverseProduct {
  BlockProduct<T> product;
  Window of_x;
  Window of_y;
  int width;  ///< of the solve, which has zeros for the columns that the product lacks
  bool is_adjoint;
  const Control* control;
};

/// Over B's rows.
template <class T>
struct LoadRightHandSide {
  Transformation<Wide<T>> A;
  InverseProduct<T> call;
  Wide<T>* b;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    Wide<T>* const to = b + std::int64_t{A.positions[i]} * call.width;
    const auto scale = call.is_adjoint ? A.column_scales[i] : A.row_scales[i];
    for (int c = 0; c < call.width; ++c) to[c] = c < call.product.columns ? scale * unscaled(i, c) : Wide<T>{0};
  }

  KRYLITH_PORTABLE Wide<T> unscaled(std::int64_t i, int c) const {
    const auto x = [&](std::int64_t row) {
      return call.of_x.holds(row) ? wide(call.product.x(row - call.of_x.first, c)) : Wide<T>{0};
    };
    if (call.is_adjoint) return A.for_transpose(conj(x(A.column(i))));
    Wide<T> value = x(i);
    if (A.couplings.values == nullptr) return value;
    for (std::int32_t k = A.couplings.offsets[i]; k < A.couplings.offsets[i + 1]; ++k) {
      if (A.couplings.values[k] != Wide<T>{0}) value -= A.couplings.values[k] * x(A.couplings.columns[k]);
    }
    return value;
  }
};

/// Over the same.
template <class T>
struct StoreSolution {
  Transformation<Wide<T>> A;
  InverseProduct<T> call;
  const Wide<T>* solution;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const std::int64_t target = call.is_adjoint ? i : A.column(i);
    if (!call.of_y.holds(target) || (call.control != nullptr && !call.control->wants_products())) return;
    for (int c = 0; c < call.product.columns; ++c)
      call.product.column(c).store(target - call.of_y.first, static_cast<T>(entry(i, c)));
  }

  KRYLITH_PORTABLE Wide<T> entry(std::int64_t i, int c) const {
    const auto x = [&](std::int64_t j) {
      const Wide<T> value = solution[std::int64_t{A.positions[j]} * call.width + c];
      return call.is_adjoint ? A.row_scales[j] * A.for_transpose(value) : A.column_scales[j] * value;
    };
    Wide<T> value = x(i);
    if (A.couplings.values != nullptr && call.is_adjoint) {
      for (std::int32_t k = A.couplings.offsets[i]; k < A.couplings.offsets[i + 1]; ++k) {
        const Wide<T> coupling = A.couplings.values[A.couplings.mirror[k]];
        if (coupling != Wide<T>{0}) value -= coupling * x(A.couplings.columns[k]);
      }
    }
    return call.is_adjoint ? conj(value) : value;
  }
};

/// A known solution for B, with entries of size 1 to 2.
KRYLITH_PORTABLE double known_solution(std::int64_t j) {
  const double u = 2 * to_unit_interval(mix(j)) - 1;
  return u + (u < 0 ? -1 : 1);
}

/// Over rows: B times that.
template <class W>
struct LoadProbe {
  using Sums = Total;
  MatrixView<W> B;
  const std::int32_t* positions;
  W* b;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& /*sums*/) const {
    W sum = 0;
    B.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) { sum += known_solution(j) * B.values[k]; });
    sum = team.total(sum);
    if (counts) b[positions[i]] = sum;
  }
};

/// The largest over the rows.
struct ProbeErrors {
  double forward = 0;
  double residual = 0;  ///< over the row's 1-norm

  KRYLITH_PORTABLE void operator+=(const ProbeErrors& other) {
    forward = is_finite(other.forward) ? std::max(forward, other.forward) : HUGE_VAL;
    residual = is_finite(other.residual) ? std::max(residual, other.residual) : HUGE_VAL;
  }
};

/// Over rows.
template <class W>
struct CheckProbe {
  using Sums = ProbeErrors;
  MatrixView<W> B;
  const std::int32_t* positions;
  const W* x;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i, bool counts, Sums& sums) const {
    const auto error = [&](std::int64_t j) { return x[positions[j]] - W{known_solution(j)}; };
    W residual = 0;
    double norm = 0;
    B.for_each_in(team, i, [&](std::int32_t k, std::int32_t j) {
      residual += B.values[k] * error(j);
      norm += size_of(B.values[k]);
    });
    residual = team.total(residual);
    norm = team.sum(norm);
    if (counts) sums += {size_of(error(i)), norm > 0 ? size_of(residual) / norm : 0};
  }
};

/// Over rows: b is the scales times random signs, or a copy of x, perhaps conjugated.
template <class W>
struct LoadEstimate {
  const double* scales;
  const std::int32_t* positions;
  const W* x;
  W* b;
  bool conjugates = false;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    b[positions[i]] = x != nullptr ? (conjugates ? conj(x[positions[i]]) : x[positions[i]])
                                   : W{mix(i) % 2 == 0 ? scales[i] : -scales[i]};
  }
};

/// Over a list. With scales, x is in the order of the positions.
template <class W>
struct MeasureScaled {
  using Sums = SafeNorm;
  const W* x;
  const double* scales = nullptr;
  const std::int32_t* positions = nullptr;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    sums.add(scales == nullptr ? x[i] : scales[i] * x[positions[i]]);
  }
};

}  // namespace krylith::detail::multifrontal
