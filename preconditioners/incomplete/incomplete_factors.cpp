#include "preconditioners/incomplete/incomplete_factors.hpp"

#include <cmath>
#include <optional>

#include "core/loops/indices.hpp"
#include "krylith/ilu.hpp"
#include "preconditioners/incomplete/elimination.hpp"
#include "preconditioners/preconditioner.hpp"

namespace krylith {
namespace detail::factor {
namespace {

/// Elimination row by row, within B's pattern (Meijerink and van der Vorst, 1977). accept(i, pivot) gives the pivot to
/// use, or nothing to give up.
template <class W, class Accept>
std::optional<Factors<W>> eliminate_in_pattern(const HostRows<W>& B, const Accept& accept) {
  Factors<W> factors{.L = {}, .U = {}, .inverse_pivots = {}, .columns = unpermuted(B.rows()), .replaced = {}};
  const HostRows<W>& U = factors.U;
  std::vector<W> w(B.rows());  // outside the row's pattern it gathers what is dropped
  for (std::int32_t i = 0; i < B.rows(); ++i) {
    const auto subtract = [&](W l, std::int32_t k) {
      if (U.end(k) - U.begin(k) <= 16 * (B.end(i) - B.begin(i)))
        return U.for_each_in(k, [&](std::int32_t j, W u) { w[j] -= l * u; });
      // Walking a dense row of U for every row would take quadratic time.
      B.for_each_in(i, [&](std::int32_t j, W /*b*/) {
        const std::int64_t place = lower_bound(U.columns.data(), U.begin(k), U.end(k), j);
        if (place < U.end(k) && U.columns[place] == j) w[j] -= l * U.values[place];
      });
    };
    B.for_each_in(i, [&](std::int32_t j, W b) { w[j] = b; });
    B.for_each_in(i, [&](std::int32_t j, W /*b*/) {
      if (j > i) factors.U.add(j, w[j]);
      if (j >= i) return;
      factors.L.add(j, w[j] * factors.inverse_pivots[j]);
      subtract(factors.L.values.back(), j);
    });
    factors.L.end_row();
    factors.U.end_row();
    const std::optional<W> pivot = accept(i, w[i]);
    if (!pivot) return std::nullopt;
    factors.inverse_pivots.push_back(W{1} / *pivot);
  }
  return factors;
}

template <class W>
Factors<W> zero_fill_lu(const HostRows<W>& B, const FactorOptions& /*options*/, const Monitor& /*monitor*/) {
  Flagged replaced;
  Factors<W> factors = *eliminate_in_pattern(B, [&](std::int32_t i, W pivot) -> std::optional<W> {
    const double size = row_size(B, i);
    if (size_of(pivot) > 1e-13 * size) return pivot;
    replaced.add(i);
    return size;
  });
  factors.replaced = replaced;
  return factors;
}

/// Of a Hermitian B. Its diagonal takes the sign that most of it has, and is enlarged until the elimination succeeds
/// (Manteuffel, 1980), which it does at the latest when the diagonal dominates.
template <class W>
Factors<W> zero_fill_cholesky(HostRows<W> B, const FactorOptions& /*options*/, const Monitor& /*monitor*/) {
  const auto diagonal = [&](std::int32_t i) -> W& {
    return B.values[lower_bound(B.columns.data(), B.begin(i), B.end(i), i)];
  };
  std::int64_t signs = 0;
  std::vector<double> sizes(B.rows());
  for (std::int32_t i = 0; i < B.rows(); ++i) {
    signs += (real(diagonal(i)) > 0) - (real(diagonal(i)) < 0);
    sizes[i] = size_of(diagonal(i)) > 1e-13 * row_size(B, i) ? size_of(diagonal(i)) : row_size(B, i);
  }
  const double sign = signs < 0 ? -1 : 1;
  double shift = 0;
  while (std::isfinite(shift)) {
    interruption_point();
    for (std::int32_t i = 0; i < B.rows(); ++i) diagonal(i) = sign * (1 + shift) * sizes[i];
    auto factors = eliminate_in_pattern(B, [&](std::int32_t i, W pivot) -> std::optional<W> {
      return sign * real(pivot) > 1e-8 * sizes[i] ? std::optional<W>(real(pivot)) : std::nullopt;
    });
    if (factors) return *std::move(factors);
    shift = std::max(2 * shift, 1e-3);
  }
  throw InvalidArgument("ic0 overflows on the entries of A; turn factor.equilibration on, or scale A down");
}

}  // namespace

template <Scalar T>
Operator<T> limited_ilut(const Operator<T>& A, const FactorOptions& options, const Limits& limits) {
  require_square(impl(A));
  return factorise_by({.name = "ilut"}, A, options, limits);
}

template <Scalar T>
Operator<T> ic0_on_host(const Operator<T>& A, const FactorOptions& options) {
  return factorise_by({"ic0", zero_fill_cholesky<Wide<Native<T>>>, Ordering::natural, true}, A, options);
}

template <Scalar T>
Operator<T> ilu0_on_host(const Operator<T>& A, const FactorOptions& options) {
  return factorise_by({"ilu0", zero_fill_lu<Wide<Native<T>>>, Ordering::natural}, A, options);
}

}  // namespace detail::factor

template <Scalar T>
Operator<T> ilut(const Operator<T>& A, const FactorOptions& options) {
  return detail::factor::limited_ilut(A, options, {});
}

#define KRYLITH_INSTANTIATE(T)                                                                                \
  template Operator<T> detail::factor::limited_ilut(const Operator<T>&, const FactorOptions&, const Limits&); \
  template Operator<T> detail::factor::ic0_on_host(const Operator<T>&, const FactorOptions&);                 \
  template Operator<T> detail::factor::ilu0_on_host(const Operator<T>&, const FactorOptions&);                \
  template Operator<T> ilut(const Operator<T>&, const FactorOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
