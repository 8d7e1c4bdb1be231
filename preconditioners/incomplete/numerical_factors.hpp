#pragma once

#include "core/loops/loops.hpp"
#include "core/operator/product.hpp"
#include "preconditioners/incomplete/elimination.hpp"
#include "preconditioners/incomplete/triangular_factor.hpp"

namespace krylith::detail::factor {

/// One row of a scaled permutation: the entry of a vector that it takes, and what it multiplies that by.
struct ScaledIndex {
  std::int32_t index;
  double scale;
};

/// Over the factors' rows: their right-hand side, from the caller's x.
template <class T>
struct PermuteInput {
  const ScaledIndex* permutation;
  Column<const T> x;
  Wide<T>* b;

  constexpr void operator()(std::int64_t p) const {
    const auto [i, scale] = permutation[p];
    b[p] = scale * wide(x[i]);
  }
};

/// Over the caller's unknowns.
template <class T>
struct PermuteOutput {
  const ScaledIndex* permutation;
  const Wide<T>* solution;
  Product<T> product;

  constexpr void operator()(std::int64_t j) const {
    if (!product.unwanted()) product.store(j, static_cast<T>(permutation[j].scale * solution[permutation[j].index]));
  }
};

/// The factors of one set of values, on an executor. They stand for M = output U^-1 L^-1 input.
template <class W>
struct NumericalFactors {
  /// From the factors of analysis.transformed(A).
  static NumericalFactors upload(const Executor& exec, const HostRows<W>& A, const Analysis& analysis,
                                 Factors<W> factors);

  /// Those of M^H. They share the work vector b.
  NumericalFactors adjoint() const;

  template <class T>
  void solve(const Product<T>& product) {
    for_each(b.executor(), b.size(), PermuteInput<T>{input.data(), product.x, b.data()});
    const W* solution = U.solve(L.solve(b.data(), product.control), product.control);
    for_each(b.executor(), b.size(), PermuteOutput<T>{output.data(), solution, product});
  }

  Flagged replaced_pivots;
  double condition;  ///< |A| |M|, each estimated by how much it stretches a random vector
  Array<ScaledIndex> input;
  Array<ScaledIndex> output;
  TriangularFactor<W> L;
  TriangularFactor<W> U;
  Array<W> b;
};

}  // namespace krylith::detail::factor
