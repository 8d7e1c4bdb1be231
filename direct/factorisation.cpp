#include "direct/factorisation.hpp"

#include <fmt/format.h>

#include <mutex>

#include "algebra/canonical_rows.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/option_table.hpp"
#include "direct/numerical_factors.hpp"

namespace krylith::detail::factor {
namespace {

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
HostRows<Wide<T>> download(const CanonicalRows<T>& A, const Elimination<Wide<T>>& elimination) {
  auto values = Array<Wide<T>>::uninitialized(A.executor(), A.pattern().nnz());
  A.copy_values(values.data());
  const std::vector<std::int32_t> offsets = A.pattern().offsets.to_vector();
  HostRows<Wide<T>> rows{{{offsets.begin(), offsets.end()}, A.pattern().columns.to_vector()}, values.to_vector()};
  for (std::int32_t i = 0; i < rows.rows(); ++i) {
    rows.for_each_in(i, [&](std::int32_t /*j*/, Wide<T> a) {
      if (is_finite(a)) return;
      throw InvalidArgument(fmt::format(
          "{} needs a finite matrix, but row {} of A, counting from 0, has an infinity or a NaN", elimination.name, i));
    });
  }
  if (elimination.target == Target::normal_equations)
    return augmented(rows, static_cast<std::int32_t>(A.pattern().cols), damping<T>());
  return elimination.target == Target::hermitian_part ? hermitian_part(rows) : std::move(rows);
}

template <class T>
class Factorisation final : public OperatorImpl<T> {
 public:
  using W = Wide<T>;

  /// `rows` is the target, downloaded from A.
  Factorisation(CanonicalRows<T> A, const HostRows<W>& rows, const Elimination<W>& elimination,
                const FactorOptions& options, const Limits& limits)
      : OperatorImpl<T>(A.executor(), A.pattern().cols, A.pattern().cols),
        A_(std::move(A)),
        elimination_(elimination),
        options_(options),
        analysis_(magnitudes(rows), options,
                  elimination.is_complete ? std::optional(host_capacity() / bytes_an_entry) : std::nullopt),
        factors_(eliminate(rows, limits)) {}

  std::string_view name() const override { return elimination_.name; }

  OperatorTraits traits() const override {
    const bool is_singular =
        analysis_.unmatched().count > 0 || (inverts_matrix() && factors_.replaced_pivots.count > 0);
    return {.suits_cg = elimination_.target == Target::hermitian_part,
            .is_costly = true,
            .hidden_condition = is_singular ? std::numeric_limits<double>::infinity() : factors_.condition,
            .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override {
    const std::lock_guard lock(mutex_);
    factors_.solve(product, this->rows());
  }

  void multiply_adjoint(const Product<T>& product) const override {
    if (elimination_.target != Target::matrix) return multiply(product);  // the other targets are Hermitian
    const std::lock_guard lock(mutex_);
    if (!adjoint_) adjoint_ = with_host_memory("transposing factors", [&] { return factors_.adjoint(); });
    adjoint_->solve(product, this->rows());
  }

  void refresh() override {
    A_.refresh();
    adjoint_.reset();
    with_host_memory("factorising", [&] {
      const HostRows<W> rows = download(A_, elimination_);
      analysis_.update(magnitudes(rows));
      factors_ = eliminate(rows, {});
    });
  }

 private:
  /// A growing array briefly takes three times its size, and the machine has more to hold than the factors.
  static constexpr double bytes_an_entry = 4 * (sizeof(W) + sizeof(std::int32_t));

  bool inverts_matrix() const { return elimination_.is_complete && elimination_.target == Target::matrix; }

  NumericalFactors<W> eliminate(const HostRows<W>& rows, const Limits& limits) const {
    const Monitor monitor = [&](const Cost& cost) {
      check_host_capacity("the factorisation", bytes_an_entry * cost.entries);
      if (cost.multiplications > limits.multiplications) throw Abandoned{};
      interruption_point();
    };
    const std::optional<EliminationTree>& tree = analysis_.tree();
    monitor(tree ? tree->cost : Cost{.entries = static_cast<double>(rows.nnz())});
    Factors<W> factors = elimination_.run(analysis_.transformed(rows), options_, monitor);
    return NumericalFactors<W>::upload(A_.executor(), rows, analysis_, std::move(factors));
  }

  std::vector<std::string> warnings() const {
    if (const auto [count, first] = analysis_.unmatched(); count > 0) {
      return {
          fmt::format("A is structurally singular: its nonzeros allow a rank of at most {} of {}, and row {}, "
                      "counting from 0, is left without a pivot",
                      this->rows() - count, this->rows(), first)};
    }
    const auto [count, first] = factors_.replaced_pivots;
    if (count == 0 || elimination_.target == Target::normal_equations) return {};
    return {fmt::format("{} replaced {} zero pivot{}{}; the first was in row {}, counting from 0", name(), count,
                        count == 1 ? "" : "s", inverts_matrix() ? ", so A is singular to rounding" : "",
                        analysis_.rows()[first])};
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

template <Scalar T>
Operator<T> factorise_by(const Elimination<Wide<Native<T>>>& elimination, const Operator<T>& A, FactorOptions options,
                         const Limits& limits) {
  check_ranges(options);
  if (options.ordering == Ordering::automatic) options.ordering = elimination.default_ordering;
  if (elimination.target != Target::matrix) options.matching = false;  // it would break the symmetry
  return with_host_memory("factorising", [&] {
    const CanonicalRows<Native<T>> rows(A, elimination.name);
    return Access::make<Operator<T>>(
        std::make_shared<Factorisation<Native<T>>>(rows, download(rows, elimination), elimination, options, limits));
  });
}

template <Scalar T>
Operator<T> factorise(const Operator<T>& A, FactorOptions options, const Limits& limits) {
  const Target target = A.rows() == A.cols() ? Target::matrix : Target::normal_equations;
  if (target == Target::normal_equations) options.pivot_threshold = 0;
  options.drop_tolerance = 0;
  options.fill_limit = std::numeric_limits<double>::infinity();
  return factorise_by({.name = "direct", .target = target, .is_complete = true}, A, options, limits);
}

#define KRYLITH_INSTANTIATE(T)                                                                              \
  template Operator<T> factorise_by(const Elimination<Wide<Native<T>>>&, const Operator<T>&, FactorOptions, \
                                    const Limits&);                                                         \
  template Operator<T> factorise(const Operator<T>&, FactorOptions, const Limits&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
