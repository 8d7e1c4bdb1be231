#pragma once

#include "core/loops/loops.hpp"
#include "direct/elimination.hpp"
#include "direct/factorisation.hpp"
#include "direct/permute_steps.hpp"
#include "direct/preparation.hpp"
#include "direct/triangle.hpp"

namespace krylith::detail::factor {

/// The factors of one set of values, on an executor, between their scalings and permutations.
template <class W>
class Inverse {
 public:
  Inverse(const Executor& exec, const HostRows<W>& A, const Preparation& preparation, Kind kind,
          const FactorOptions& options, const Limits& limits);

  /// By the inverse's leading block of this order.
  template <class T>
  void multiply(const Product<T>& product, std::int64_t order) {
    for_each(b_.executor(), b_.size(), Enter<T>{entrances_.data(), product.x, order, b_.data()});
    const W* solution = U_.solve(L_.solve(b_.data(), product.control), product.control);
    for_each(b_.executor(), order, Leave<T>{exits_.data(), solution, product});
  }

  /// See Factors.
  const Flagged& replaced() const { return replaced_; }

  /// |A| |M|, each as it stretches a random vector.
  double condition() const { return condition_; }

 private:
  Inverse(const Executor& exec, const HostRows<W>& A, const Preparation& preparation, Factors<W> factors);

  Flagged replaced_;
  double condition_;
  Array<Origin> entrances_;
  Array<Origin> exits_;
  Triangle<W> L_;
  Triangle<W> U_;
  Array<W> b_;
};

}  // namespace krylith::detail::factor
