#include <fmt/format.h>

#include <mutex>

#include "algebra/canonical_rows.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/option_table.hpp"
#include "ordering/matching.hpp"
#include "preconditioners/incomplete/incomplete_factors.hpp"
#include "preconditioners/incomplete/numerical_factors.hpp"

namespace krylith::detail::factor {
namespace {

template <class T>
HostRows<Wide<T>> target_of(const CanonicalRows<T>& A, const Elimination<Wide<T>>& elimination) {
  HostRows<Wide<T>> rows = download(A, elimination.name);
  return elimination.is_hermitian ? hermitian_part(rows) : std::move(rows);
}

template <class T>
class Factorisation final : public OperatorImpl<T> {
 public:
  using W = Wide<T>;

  /// `rows` is what is factorised, downloaded from A.
  Factorisation(CanonicalRows<T> A, const HostRows<W>& rows, const Elimination<W>& elimination,
                const FactorOptions& options, const Limits& limits)
      : OperatorImpl<T>(A.executor(), A.pattern().cols, A.pattern().cols),
        A_(std::move(A)),
        elimination_(elimination),
        options_(options),
        analysis_(magnitudes(rows), options),
        factors_(eliminate(rows, limits)) {}

  std::string_view name() const override { return elimination_.name; }

  OperatorTraits traits() const override {
    return {.suits_cg = elimination_.is_hermitian,
            .is_costly = true,
            .hidden_condition = analysis_.unmatched().count > 0 ? HUGE_VAL : factors_.condition,
            .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override {
    const std::lock_guard lock(mutex_);
    factors_.solve(product);
  }

  void multiply_adjoint(const Product<T>& product) const override {
    if (elimination_.is_hermitian) return multiply(product);
    const std::lock_guard lock(mutex_);
    if (!adjoint_) adjoint_ = with_host_memory("transposing factors", [&] { return factors_.adjoint(); });
    adjoint_->solve(product);
  }

  void refresh() override {
    A_.refresh();
    adjoint_.reset();
    with_host_memory("factorising", [&] {
      const HostRows<W> rows = target_of(A_, elimination_);
      analysis_.update(magnitudes(rows));
      factors_ = eliminate(rows, {});
    });
  }

 private:
  /// A growing array briefly takes three times its size, and the machine has more to hold than the factors.
  static constexpr double bytes_an_entry = 4 * (sizeof(W) + sizeof(std::int32_t));

  NumericalFactors<W> eliminate(const HostRows<W>& rows, const Limits& limits) const {
    const Monitor monitor = [&](const Cost& cost) {
      check_host_capacity("the factorisation", bytes_an_entry * cost.entries);
      if (cost.multiplications > limits.multiplications) throw Abandoned{};
      interruption_point();
    };
    monitor({.entries = static_cast<double>(rows.nnz())});
    Factors<W> factors = elimination_.run(analysis_.transformed(rows), options_, monitor);
    return NumericalFactors<W>::upload(A_.executor(), rows, analysis_, std::move(factors));
  }

  std::vector<std::string> warnings() const {
    if (analysis_.unmatched().count > 0) return {warning_of_unmatched(analysis_.unmatched(), this->rows())};
    const auto [count, first] = factors_.replaced_pivots;
    if (count == 0) return {};
    return {warning_of_replaced(name(), count, analysis_.rows()[first])};
  }

  CanonicalRows<T> A_;
  Elimination<W> elimination_;
  FactorOptions options_;
  Analysis analysis_;
  mutable NumericalFactors<W> factors_;
  mutable std::optional<NumericalFactors<W>> adjoint_;  ///< made at its first use
  mutable std::mutex mutex_;                            ///< guards that, and the work vectors
};

}  // namespace

std::string warning_of_replaced(std::string_view name, std::int64_t pivots, std::int64_t first_row) {
  return fmt::format("{} replaced {} zero pivot{}; the first was in row {}, counting from 0", name, pivots,
                     pivots == 1 ? "" : "s", first_row);
}

template <Scalar T>
Operator<T> factorise_by(const Elimination<Wide<Native<T>>>& elimination, const Operator<T>& A, FactorOptions options,
                         const Limits& limits) {
  check_ranges(options);
  if (options.ordering == Ordering::automatic) options.ordering = elimination.default_ordering;
  if (elimination.is_hermitian) options.matching = false;  // it would break the symmetry
  return with_host_memory("factorising", [&] {
    const CanonicalRows<Native<T>> rows(A, elimination.name);
    return Access::make<Operator<T>>(
        std::make_shared<Factorisation<Native<T>>>(rows, target_of(rows, elimination), elimination, options, limits));
  });
}

#define KRYLITH_INSTANTIATE(T)                                                                              \
  template Operator<T> factorise_by(const Elimination<Wide<Native<T>>>&, const Operator<T>&, FactorOptions, \
                                    const Limits&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
