#pragma once

#include <fmt/format.h>

#include <complex>
#include <limits>
#include <string>
#include <vector>

#include "core/numbers/hash.hpp"
#include "core/numbers/number.hpp"
#include "formats/conversion/pattern.hpp"
#include "krylith/csr.hpp"

namespace krylith::detail {

/// A random x, and how far each entry of A x may lie from its exact value, whatever the order of its additions.
template <Scalar T>
class KnownProduct {
 public:
  /// A is on the host. About one entry of x in `spacing` is not zero.
  template <Index I>
  KnownProduct(const Csr<T, I>& A, std::int64_t spacing) : x_(A.cols()), y_(A.rows()), tolerances_(A.rows()) {
    // Between 1/2 and 1 in size, so that every entry of A counts.
    const auto random = [](std::uint64_t stream, std::int64_t j) {
      const std::uint64_t bits = hash(stream, j);
      return (bits % 2 == 0 ? 0.5 : -0.5) * (1 + to_unit_interval(bits));
    };
    for (std::int64_t j = 0; j < A.cols(); ++j) {
      if (hash(2, j) % spacing != 0) continue;
      x_[j] = static_cast<Real<T>>(random(0, j));
      if constexpr (is_complex<T>) x_[j].imag(static_cast<Real<T>>(random(1, j)));
    }

    const I* offsets = A.row_offsets().data();
    const I* columns = A.columns().data();
    const T* values = A.values().data();
    for (std::int64_t i = 0; i < std::ssize(y_); ++i) {
      double size = 0;
      double terms = 0;
      for (I k = offsets[i]; k < offsets[i + 1]; ++k) {
        const Wide<N> term = wide(to_native(values[k])) * wide(to_native(x_[columns[k]]));
        y_[i] += term;
        if (x_[columns[k]] != T{0}) ++terms;
        size += std::abs(real(term)) + std::abs(imag(term));
      }
      // The textbook bound for a sum, with room for complex products, for underflow and for the rounding of y_ itself.
      const double steps = terms + 4;
      const bool may_overflow = !(size < std::numeric_limits<Real<T>>::max());
      tolerances_[i] = may_overflow ? unchecked : steps * (epsilon<T> * size + std::numeric_limits<Real<T>>::min());
    }
  }

  const std::vector<T>& x() const { return x_; }

  /// Names the first wrong entry, if there is one.
  std::string fault_in(const std::vector<T>& y) const {
    for (std::size_t i = 0; i < y_.size(); ++i) {
      const Wide<N> found = wide(to_native(y[i]));
      if (tolerances_[i] == unchecked || magnitude(found - y_[i]) <= tolerances_[i]) continue;
      return fmt::format("y[{}] is {}, but should be {}", i, text(found), text(y_[i]));
    }
    return "";
  }

 private:
  using N = Native<T>;
  static constexpr double unchecked = -1;

  static std::string text(Wide<N> z) {
    return is_complex<T> ? fmt::format("{}{:+}i", real(z), imag(z)) : fmt::format("{}", real(z));
  }

  std::vector<T> x_;
  std::vector<Wide<N>> y_;
  std::vector<double> tolerances_;
};

/// A full x, then ever sparser ones. The bound grows with the square of a row's terms, and would pass y = 0 in a long
/// row of floats. Adding a zero is exact, so under one of these each row has few terms, and a tight bound.
template <Scalar T, Index I>
std::vector<KnownProduct<T>> known_products(const Csr<T, I>& A) {
  constexpr std::int64_t few_terms = 256;
  const std::int64_t longest = row_lengths(CsrPattern<I>{A.rows(), A.cols(), A.row_offsets(), A.columns()}).longest;

  std::vector<KnownProduct<T>> products;
  products.emplace_back(A, 1);
  for (std::int64_t spacing = 1; spacing * few_terms < longest;) products.emplace_back(A, spacing *= 16);
  return products;
}

}  // namespace krylith::detail
