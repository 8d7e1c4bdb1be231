#pragma once

#include <functional>

#include "core/ranks/halo.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/split/split_rows.hpp"

namespace krylith::detail {

/// A preconditioner that is made from a repartitioned copy of A. Each product moves a vector there and back.
template <class T>
class Repartitioned : public Preconditioner<T> {
 public:
  using Make = std::function<Operator<Public<T>>(const CanonicalRows<T>& moved)>;

  /// `user` must be a literal.
  Repartitioned(CanonicalRows<T> A, std::shared_ptr<const structure::Repartition> repartition, std::string_view user,
                const Make& make);

  const Operator<Public<T>>& inner() const { return M_; }

  std::string_view name() const override { return impl(M_).name(); }
  RowDistribution distribution() const override { return A_.ghosts().owners().distribution(); }
  OperatorTraits traits() const override { return impl(M_).traits(); }
  void multiply(const Product<T>& product) const override { apply(product, /*adjoint=*/false); }
  void multiply_adjoint(const Product<T>& product) const override { apply(product, /*adjoint=*/true); }
  void keep_packed(bool wanted) override { impl(M_).keep_packed(wanted); }
  void refresh() override;

 private:
  Array<Public<T>> finite_values() const;
  void apply(const Product<T>& product, bool adjoint) const;

  CanonicalRows<T> A_;
  std::shared_ptr<const structure::Repartition> repartition_;
  std::string_view user_;
  structure::Matrix<Public<T>> moved_;
  Operator<Public<T>> M_;
  mutable Halo<T> halo_;
  mutable Array<T> vectors_;  ///< M's input, its output, and that in the caller's split
};

/// Throws, in the name of `user`, unless A's values are finite.
template <class T>
void require_finite(const CanonicalRows<T>& A, std::string_view user);

/// Over entries.
template <class T>
struct FindNonFinite {
  using Sums = Flagged;
  SortedValues<T> values;

  KRYLITH_PORTABLE void operator()(std::int64_t k, Sums& sums) const {
    if (!is_finite(values[static_cast<std::int32_t>(k)])) sums.add(k);
  }
};

/// What `make` makes of A's rows, repartitioned if there is a `repartition`.
template <class T>
Operator<Public<T>> make_repartitioned(const CanonicalRows<T>& A,
                                       const std::shared_ptr<const structure::Repartition>& repartition,
                                       std::string_view user, const typename Repartitioned<T>::Make& make) {
  if (!repartition) return make(A);
  return Access::make<Operator<Public<T>>>(std::make_shared<Repartitioned<T>>(A, repartition, user, make));
}

}  // namespace krylith::detail
