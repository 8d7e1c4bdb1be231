#include "preconditioners/incomplete/numerical_factors.hpp"

#include "core/numbers/hash.hpp"
#include "core/numbers/safe_norm.hpp"

namespace krylith::detail::factor {
namespace {

using ScaledPermutation = std::vector<ScaledIndex>;

ScaledPermutation transposed(const ScaledPermutation& permutation) {
  ScaledPermutation transpose(permutation.size());
  for (std::int32_t p = 0; const auto [i, scale] : permutation) transpose[i] = {p++, scale};
  return transpose;
}

template <class W>
double estimate_condition(const HostRows<W>& A, const ScaledPermutation& input, const Factors<W>& factors,
                          const ScaledPermutation& output) {
  if (A.rows() == 0) return 1;
  std::vector<W> w;
  for (const auto [i, scale] : input) w.push_back(mix(i) % 2 == 0 ? scale : -scale);
  const auto solve = [&](const HostRows<W>& part, const W* inverse_pivots, Triangle triangle) {
    solve_on_host<W>({A.rows(), part.offsets.data(), part.columns.data(), part.values.data(), inverse_pivots}, triangle,
                     w.data());
  };
  solve(factors.L, nullptr, Triangle::lower);
  solve(factors.U, factors.inverse_pivots.data(), Triangle::upper);
  SafeNorm of_inverse;
  for (const auto [p, scale] : output) of_inverse.add(scale * w[p]);
  SafeNorm of_matrix;
  for (const W a : A.values) of_matrix.add(a);
  return static_cast<double>(of_matrix.value() * of_inverse.value() / A.rows());
}

}  // namespace

template <class W>
NumericalFactors<W> NumericalFactors<W>::upload(const Executor& exec, const HostRows<W>& A, const Analysis& analysis,
                                                Factors<W> factors) {
  ScaledPermutation rows(A.rows());
  ScaledPermutation columns(A.rows());
  for (std::int32_t p = 0; p < A.rows(); ++p) {
    const std::int32_t i = analysis.rows()[p];
    const std::int32_t j = analysis.columns()[factors.columns[p]];
    rows[p] = {i, analysis.scales().of_rows[i]};
    columns[j] = {p, analysis.scales().of_columns[j]};
  }
  return {factors.replaced,
          estimate_condition(A, rows, factors, columns),
          Array<ScaledIndex>::from_vector(exec, std::move(rows)),
          Array<ScaledIndex>::from_vector(exec, std::move(columns)),
          {exec, Triangle::lower, std::move(factors.L), {}},
          {exec, Triangle::upper, std::move(factors.U), std::move(factors.inverse_pivots)},
          Array<W>::uninitialized(exec, A.rows())};
}

template <class W>
NumericalFactors<W> NumericalFactors<W>::adjoint() const {
  const auto transpose = [](const Array<ScaledIndex>& permutation) {
    return Array<ScaledIndex>::from_vector(permutation.executor(), transposed(permutation.to_vector()));
  };
  return {replaced_pivots, condition, transpose(output), transpose(input), U.adjoint(), L.adjoint(), b};
}

#define KRYLITH_INSTANTIATE(W) template struct NumericalFactors<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
