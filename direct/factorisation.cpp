#include "direct/factorisation.hpp"

#include <fmt/format.h>

#include <mutex>

#include "algebra/derived.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/option_table.hpp"
#include "direct/augmented.hpp"
#include "direct/inverse.hpp"
#include "ordering/matching.hpp"

namespace krylith::detail::factor {
namespace {

using namespace multifrontal;

template <class T>
BlockProduct<T> as_block(const Product<T>& product) {
  return {{product.x.data, {.row = product.x.stride}},
          {product.y.data, {.row = product.y.stride}},
          1,
          product.alpha,
          product.beta};
}

/// The inverse of a square A.
template <class T>
class CompleteFactors final : public OperatorImpl<T> {
 public:
  CompleteFactors(const Operator<Public<T>>& A, const FactorOptions& options, const Limits& limits, bool in_float)
      : OperatorImpl<T>(A.executor(), A.cols(), A.cols()),
        A_(A, "direct"),
        inverse_(source(), options, limits, in_float) {}

  std::string_view name() const override { return "direct"; }
  const FactorSummary& summary() const { return inverse_.summary(); }

  OperatorTraits traits() const override {
    return {.suits_cg = inverse_.is_hermitian_and_definite(),
            .is_costly = true,
            .hidden_condition = inverse_.condition(),
            .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override { apply(as_block(product), false, product.control); }
  void multiply_adjoint(const Product<T>& product) const override { apply(as_block(product), true, product.control); }

  const OperatorImpl<T>* for_columns(std::int64_t columns) const override { return columns > 2 ? this : nullptr; }

  void multiply_block(const BlockProduct<T>& product) const override {
    for (std::int64_t first = 0; first < product.columns; first += wide_solve)
      apply(product.some_columns(first, wide_solve), false, nullptr);
  }

  void refresh() override {
    A_.refresh();
    with_host_memory("factorising", [&] { inverse_.refresh(); });
  }

 private:
  Source<Wide<T>> source() const {
    const auto values = [this] {
      auto copy = Array<Wide<T>>::uninitialized(A_.executor(), A_.pattern().nnz());
      A_.copy_values(copy.data());
      return copy;
    };
    // An assembly may have added a_ij and a_ji in different orders.
    return {A_.pattern(), values, std::max(1e-13, 2 * epsilon<T>)};
  }

  void apply(const BlockProduct<T>& product, bool is_adjoint, const Control* control) const {
    const Window all{0, this->rows()};
    const std::lock_guard lock(mutex_);
    inverse_.multiply(InverseProduct<T>{product, all, all, product.columns > 1 ? wide_solve : 1, is_adjoint, control});
  }

  std::vector<std::string> warnings() const {
    if (inverse_.unmatched().count > 0) return {warning_of_unmatched(inverse_.unmatched(), this->rows())};
    if (summary().is_singular) return {"direct has met a zero pivot, so A is singular to rounding"};
    if (!std::isnan(summary().log_determinant)) return {};
    return {"the factors are in float, which is too coarse for A; factors in double would take twice the memory"};
  }

  CanonicalRows<T> A_;
  mutable Inverse<Wide<T>> inverse_;
  mutable std::mutex mutex_;  ///< guards its work vectors
};

/// About the pseudo-inverse of A^H A, up to scale, for an A that isn't square.
template <class T>
class LeastSquaresFactors final : public OperatorImpl<T> {
 public:
  LeastSquaresFactors(const Operator<Public<T>>& A, const FactorOptions& options, const Limits& limits)
      : OperatorImpl<T>(A.executor(), A.cols(), A.cols()),
        A_(A, "direct"),
        is_wide_(A.rows() < A.cols()),
        between_(Array<T>::uninitialized(A.executor(), is_wide_ ? A.rows() : 0)),
        inverse_(source(), options, limits, /*in_float=*/false) {}

  std::string_view name() const override { return "direct"; }
  const FactorSummary& summary() const { return inverse_.summary(); }
  OperatorTraits traits() const override { return {.is_costly = true, .hidden_condition = inverse_.condition()}; }

  /// For a wide A it is A^H (A A^H)^-2 A. That keeps x the shortest solution, whereas the inverse of a damped A^H A
  /// would magnify the rounding in A's null space.
  void multiply(const Product<T>& product) const override {
    const auto apply = [&](const Product<T>& part, Window of_x, Window of_y) {
      inverse_.multiply(InverseProduct<T>{as_block(part), of_x, of_y, 1, false, nullptr});
    };
    const std::lock_guard lock(mutex_);
    const Window of_columns{between_.size(), this->rows()};
    if (!is_wide_) return apply(product, of_columns, of_columns);
    const Window of_rows{0, between_.size()};
    apply({.x = product.x, .y = {between_.data()}, .alpha = static_cast<Real<T>>(scale_)}, of_columns, of_rows);
    apply({{between_.data()}, product.y, product.alpha, product.beta}, of_rows, of_columns);
  }

  void multiply_adjoint(const Product<T>& product) const override { multiply(product); }

  void refresh() override {
    A_.refresh();
    with_host_memory("factorising", [&] { inverse_.refresh(); });
  }

 private:
  HostRows<Wide<T>> augmented() {
    Augmented<Wide<T>> made(download(A_, name()), static_cast<std::int32_t>(this->cols()),
                            is_wide_ ? damping<double>() : damping<T>());
    scale_ = made.s;
    return std::move(made.K);
  }

  Source<Wide<T>> source() {
    HostRows<Wide<T>> K = augmented();
    check_result_fits(K.nnz(), name());
    return {K.finish(A_.executor(), K.rows()),
            [this] { return Array<Wide<T>>::from_vector(A_.executor(), augmented().values); }, 0};
  }

  CanonicalRows<T> A_;
  bool is_wide_;
  double scale_ = 1;
  mutable Array<T> between_;
  mutable Inverse<Wide<T>> inverse_;
  mutable std::mutex mutex_;  ///< guards the last two
};

}  // namespace

template <Scalar T>
Operator<T> factorise(const Operator<T>& A, const FactorOptions& options, const Limits& limits, bool in_float) {
  check_ranges(options);
  return with_host_memory("factorising", [&] {
    if (A.rows() != A.cols())
      return Access::make<Operator<T>>(std::make_shared<LeastSquaresFactors<Native<T>>>(A, options, limits));
    return Access::make<Operator<T>>(std::make_shared<CompleteFactors<Native<T>>>(A, options, limits, in_float));
  });
}

template <Scalar T>
const FactorSummary* summary_of(const Operator<T>& M) {
  if (const auto* square = dynamic_cast<const CompleteFactors<Native<T>>*>(&impl(M))) return &square->summary();
  const auto* other = dynamic_cast<const LeastSquaresFactors<Native<T>>*>(&impl(M));
  return other != nullptr ? &other->summary() : nullptr;
}

#define KRYLITH_INSTANTIATE(T)                                                                   \
  template Operator<T> factorise(const Operator<T>&, const FactorOptions&, const Limits&, bool); \
  template const FactorSummary* summary_of(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
