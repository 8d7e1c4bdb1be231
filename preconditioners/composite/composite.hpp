#pragma once

#include <functional>

#include "krylith/algebra.hpp"
#include "preconditioners/split/repartitioned.hpp"

// What the preconditioners share that are put together from others and from the algebra's matrices.

namespace krylith::detail {

/// Each correction is applied to the residual that those before it leave: x += M (b - A x), from x = 0.
/// Once it is packed, it no longer follows A's values.
template <Scalar T>
Operator<T> in_turn(const structure::Matrix<T>& A, const std::vector<Operator<T>>& corrections);

/// M, and what a solver should know of it.
template <Scalar T>
struct Assembled {
  Operator<T> M;
  OperatorTraits traits;
};

/// With the traits of a costly M. Its parts' warnings are about matrices that the user has never seen, and are dropped.
template <Scalar T>
Assembled<T> assembled(const Operator<T>& M, bool suits_cg, std::vector<std::string> warnings = {}) {
  const OperatorTraits parts = impl(M).traits();
  return {M,
          {.calls_user = parts.calls_user,
           .suits_cg = suits_cg,
           .is_variable = parts.is_variable,
           .is_costly = true,
           .warnings = std::move(warnings)}};
}

/// What `assemble` makes of A's present values, now and at each refresh. `name` must be a literal.
template <Scalar T>
Operator<T> reassembled(std::string_view name, const CanonicalRows<Native<T>>& A,
                        std::function<Assembled<T>(const CanonicalRows<Native<T>>&)> assemble);

/// The same for one that is made of A's `real_matrix`. A complex vector goes through it part by part.
template <Scalar T>
Operator<T> reassembled_in_double(std::string_view name, const CanonicalRows<Native<T>>& A,
                                  std::function<Assembled<double>(const structure::Matrix<double>&)> assemble);

/// Over entries.
template <class T>
struct DropNonFinite {
  T* values;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const { values[k] = is_finite(values[k]) ? values[k] : T{0}; }
};

/// A copy of a product, with zeros where it has overflowed. A part may then be poor, but it doesn't blame a finite A.
template <Scalar T>
structure::Matrix<T> without_overflow(structure::Matrix<T> product) {
  product.values = product.values.to(product.executor());
  for_each(product.executor(), product.nnz(), DropNonFinite<Native<T>>{as_native(product.values.data())});
  return product;
}

/// Over rows: the real parts, and after them any imaginary ones.
template <class T>
struct SplitParts {
  Column<const T> x;
  Block<double> parts;

  constexpr void operator()(std::int64_t i) const {
    parts(i, 0) = real(x[i]);
    if constexpr (is_complex<T>) parts(i, 1) = imag(x[i]);
  }
};

template <class T>
struct JoinParts {
  Block<const double> parts;
  Product<T> product;

  constexpr void operator()(std::int64_t i) const {
    if constexpr (is_complex<T>) {
      product.store(i, T{static_cast<Real<T>>(parts(i, 0)), static_cast<Real<T>>(parts(i, 1))});
    } else {
      product.store(i, static_cast<T>(parts(i, 0)));
    }
  }
};

}  // namespace krylith::detail
