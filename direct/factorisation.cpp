#include "direct/factorisation.hpp"

#include <fmt/format.h>

#include <mutex>

#include "algebra/derived.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/option_table.hpp"
#include "direct/inverse.hpp"

namespace krylith::detail::factor {
namespace {

using namespace multifrontal;

/// For an A with so many columns, the matrix [D A^H; A -I] up to scale, whose inverse begins with (A^H A + D)^-1. It
/// is as sparse as A, and can be eliminated in any order without pivoting (Vanderbei, 1995).
///
/// The diagonal D is `damping`^2 times each column's squared length. Unless A is tall, all columns take the longest,
/// since only a multiple of I keeps the solution of least norm.
template <class W>
HostRows<W> augmented(const HostRows<W>& A, std::int32_t cols, double damping) {
  std::vector<double> lengths(cols);
  for (std::int32_t i = 0; i < A.rows(); ++i)
    A.for_each_in(i, [&](std::int32_t j, W a) { lengths[j] = std::hypot(lengths[j], magnitude(a)); });
  double longest = 0;
  for (const double length : lengths) longest = std::max(longest, length);
  if (longest == 0) longest = 1;

  HostRows<W> lower;
  for (std::int32_t j = 0; j < cols; ++j) {
    const double damped = damping * (A.rows() > cols && lengths[j] > 0 ? lengths[j] : longest);
    lower.add(j, damped * (damped / longest));
    lower.end_row();
  }
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    A.for_each_in(i, [&](std::int32_t j, W a) { lower.add(j, 2.0 * a); });  // the Hermitian part halves it
    lower.add(cols + i, -longest);
    lower.end_row();
  }
  return hermitian_part(lower);
}

template <class T>
Source<Wide<T>> source_of(const CanonicalRows<T>& A) {
  using W = Wide<T>;
  const CsrPattern32& pattern = A.pattern();
  if (pattern.rows == pattern.cols) {
    const auto values = [&A] {
      auto copy = Array<W>::uninitialized(A.executor(), A.pattern().nnz());
      A.copy_values(copy.data());
      return copy;
    };
    // An assembly may have added a_ij and a_ji in different orders.
    return {pattern, values, std::max(1e-13, 2 * epsilon<T>)};
  }
  const auto whole = [&A] {
    return augmented(download(A, "direct"), static_cast<std::int32_t>(A.pattern().cols), damping<T>());
  };
  HostRows<W> rows = whole();
  check_result_fits(rows.nnz(), "direct");
  return {rows.finish(A.executor(), rows.rows()),
          [=, &A] { return Array<W>::from_vector(A.executor(), whole().values); }, 0, true};
}

template <class T>
class CompleteFactors final : public OperatorImpl<T> {
 public:
  CompleteFactors(const Operator<Public<T>>& A, const FactorOptions& options, const Limits& limits, bool in_float)
      : OperatorImpl<T>(A.executor(), A.cols(), A.cols()),
        A_(A, "direct"),
        inverse_(source_of(A_), options, limits, in_float) {}

  std::string_view name() const override { return "direct"; }
  const FactorSummary& summary() const { return inverse_.summary(); }

  OperatorTraits traits() const override {
    return {.suits_cg = inverse_.is_hermitian_and_definite(),
            .is_costly = true,
            .hidden_condition = inverse_.condition(),
            .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override { multiply_one(product, false); }
  void multiply_adjoint(const Product<T>& product) const override { multiply_one(product, true); }

  const OperatorImpl<T>* for_columns(std::int64_t columns) const override { return columns > 2 ? this : nullptr; }

  void multiply_block(const BlockProduct<T>& product) const override {
    for (std::int64_t first = 0; first < product.columns; first += wide_solve) {
      const BlockProduct<T> some = product.some_columns(first, wide_solve);
      const std::lock_guard lock(mutex_);
      inverse_.multiply(InverseProduct<T>{some, this->rows(), some.columns > 1 ? wide_solve : 1, false, nullptr});
    }
  }

  void refresh() override {
    A_.refresh();
    with_host_memory("factorising", [&] { inverse_.refresh(); });
  }

 private:
  void multiply_one(const Product<T>& product, bool is_adjoint) const {
    const BlockProduct<T> block{{product.x.data, {.row = product.x.stride}},
                                {product.y.data, {.row = product.y.stride}},
                                1,
                                product.alpha,
                                product.beta};
    const std::lock_guard lock(mutex_);
    inverse_.multiply(InverseProduct<T>{block, this->rows(), 1, is_adjoint, product.control});
  }

  std::vector<std::string> warnings() const {
    if (inverse_.unmatched().count > 0) return {warning_of_unmatched(inverse_.unmatched(), this->rows())};
    if (!summary().is_singular || A_.pattern().rows != A_.pattern().cols) return {};
    return {"direct has met a zero pivot, so A is singular to rounding"};
  }

  CanonicalRows<T> A_;
  mutable Inverse<Wide<T>> inverse_;
  mutable std::mutex mutex_;  ///< guards its work vectors
};

}  // namespace

template <Scalar T>
Operator<T> factorise(const Operator<T>& A, const FactorOptions& options, const Limits& limits, bool in_float) {
  check_ranges(options);
  return with_host_memory("factorising", [&] {
    return Access::make<Operator<T>>(std::make_shared<CompleteFactors<Native<T>>>(A, options, limits, in_float));
  });
}

template <Scalar T>
const FactorSummary* summary_of(const Operator<T>& M) {
  const auto* factors = dynamic_cast<const CompleteFactors<Native<T>>*>(&impl(M));
  return factors != nullptr ? &factors->summary() : nullptr;
}

#define KRYLITH_INSTANTIATE(T)                                                                   \
  template Operator<T> factorise(const Operator<T>&, const FactorOptions&, const Limits&, bool); \
  template const FactorSummary* summary_of(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
