#include "krylith/chebyshev.hpp"

#include <fmt/format.h>

#include <mutex>

#include "core/loops/fill.hpp"
#include "core/operator/conjugate.hpp"
#include "core/option_table.hpp"
#include "formats/packed/packed_impl.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"
#include "preconditioners/simple/lanczos.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
class Chebyshev final : public Preconditioner<T> {
 public:
  Chebyshev(const Operator<Public<T>>& A, const ChebyshevOptions& options)
      : Preconditioner<T>(impl(A)),
        A_(A),
        options_(options),
        vectors_(Array<T>::uninitialized(A.executor(), 5 * A.rows())) {
    // Packed and distributed matrices multiply by copies. Other threads may be using a packed one that is current.
    const auto* packed = PackedImpl<T>::behind(impl(A));
    if (packed != nullptr ? !packed->is_current() : distribution().is_split() && impl(A).entries() != nullptr)
      A_.refresh();
    set_up();
  }

  std::string_view name() const override { return "chebyshev"; }
  RowDistribution distribution() const override { return impl(A_).distribution(); }
  OperatorTraits traits() const override {
    return {.calls_user = impl(A_).traits().calls_user,
            .suits_cg = true,
            .is_variable = impl(A_).traits().is_variable,
            .hidden_condition = spread_.condition() * options_.steps * options_.steps,
            .warnings = warnings_};
  }

  void multiply(const Product<T>& product) const override { iterate(product, /*adjoint=*/false); }
  void multiply_adjoint(const Product<T>& product) const override { iterate(product, /*adjoint=*/true); }

  void refresh() override {
    A_.refresh();
    set_up();
  }

 private:
  /// M is p(W A) W for a real polynomial p, so M^H is the same iteration with W^H and A^H.
  void iterate(const Product<T>& product, bool adjoint) const {
    const Executor& exec = this->executor();
    const std::int64_t n = this->rows();
    const std::lock_guard lock(vectors_mutex_);
    const T* const w = adjoint ? conjugated_weights() : vectors_.data();
    T* const b = vectors_.data() + n;
    T* const y = b + n;
    T* x = y + n;
    T* next = x + n;
    for_each(exec, n, Scale<T>{{}, {.x = product.x, .y = {b}}});
    for_each(exec, n, Scale<T>{{w}, {.x = {b}, .y = {x}, .alpha = static_cast<Real<T>>(steps_[0].weight)}});
    for (std::size_t k = 1; k < steps_.size(); ++k, std::swap(x, next)) {
      const Product<T> Ax{.x = {x}, .y = {y}, .control = product.control};
      adjoint ? impl(A_).multiply_adjoint(Ax) : impl(A_).multiply(Ax);
      const Relax<T> relax{
          w, b, x, next, static_cast<Real<T>>(steps_[k].weight), static_cast<Real<T>>(steps_[k].momentum), k == 1};
      for_each(exec, n, UseProduct<T, Relax<T>>{y, relax});
    }
    for_each(exec, n, Scale<T>{{}, {{x}, product.y, product.alpha, product.beta}});
  }

  const T* conjugated_weights() const {
    if constexpr (is_complex<T>) {
      if (!conjugated_) conjugated_ = Array<T>::uninitialized(this->executor(), this->rows());
      for_each(this->executor(), this->rows(), Conjugate<T>{{{vectors_.data()}, {conjugated_->data()}}});
    }
    return conjugated_ ? conjugated_->data() : vectors_.data();
  }

  void set_up() {
    warnings_.clear();
    invert_diagonal();
    const Interval eigenvalues = bounds();
    if (eigenvalues.lower > eigenvalues.upper) {
      throw InvalidArgument(fmt::format("smallest_eigenvalue is {}, but must be at most the largest, {:.3g}",
                                        eigenvalues.lower, eigenvalues.upper));
    }
    steps_ = chebyshev_steps(eigenvalues, options_.steps);
  }

  void invert_diagonal() {
    const std::int64_t n = this->rows();
    const Entries<T>* entries = impl(A_).entries();
    if (entries == nullptr) return fill_adjacent(this->executor(), vectors_.data(), n, 1);
    entries->copy_diagonal(vectors_.data());
    const auto [zeros, spread] = reduce(this->executor(), n, InvertDiagonal<T>{vectors_.data()});
    spread_ = spread;
    const bool is_hermitian = entries->profile().hermitian;
    if (zeros.count > 0) {
      warnings_.push_back(
          fmt::format("chebyshev suits definite matrices, but row {} has no diagonal to divide by", zeros.first));
    } else if (!is_hermitian) {
      warnings_.emplace_back("chebyshev suits Hermitian matrices, and A isn't one");
    }
  }

  Interval bounds() {
    if (options_.smallest_eigenvalue && options_.largest_eigenvalue)
      return {*options_.smallest_eigenvalue, *options_.largest_eigenvalue};
    const Interval ritz = estimate_eigenvalues(impl(A_), vectors_.data(), 20);
    if (ritz.lower < -1e-3 * ritz.upper && warnings_.empty()) {
      warnings_.emplace_back("chebyshev suits definite matrices, but D^-1 A has a negative eigenvalue");
    }
    const double largest = std::max(ritz.upper, -ritz.lower);
    const double upper = options_.largest_eigenvalue.value_or(largest > 0 ? lanczos_margin * largest : 1);
    // Reaching lower than the steps can resolve would only fold large eigenvalues down to near zero.
    const double resolved = upper / (4.0 * options_.steps * options_.steps);
    const double lower = options_.smallest_eigenvalue.value_or(std::clamp(ritz.lower, resolved, upper));
    return {lower, upper};
  }

  Operator<Public<T>> A_;
  ChebyshevOptions options_;
  std::vector<RelaxationStep> steps_;
  DiagonalSpread spread_;
  std::vector<std::string> warnings_;
  mutable Array<T> vectors_;  ///< W = D^-1, then four work vectors
  mutable std::optional<Array<T>> conjugated_;
  mutable std::mutex vectors_mutex_;
};

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> chebyshev(const Operator<T>& A, const ChebyshevOptions& options) {
  const detail::RowDistribution distribution = detail::impl(A).distribution();
  return distribution.together([&] {
    detail::check_ranges(options);
    const auto text = [](std::optional<double> bound) { return bound ? fmt::format("{}", *bound) : "not given"; };
    distribution.require_same({{"steps", std::to_string(options.steps)},
                               {"smallest_eigenvalue", text(options.smallest_eigenvalue)},
                               {"largest_eigenvalue", text(options.largest_eigenvalue)}});
    return detail::make_operator<detail::Chebyshev>("setting up chebyshev", A, options);
  });
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> chebyshev(const Operator<T>&, const ChebyshevOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
