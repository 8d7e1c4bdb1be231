#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "core/operator/contiguous.hpp"
#include "distributed/schwarz/coarse_space.hpp"
#include "distributed/schwarz/subdomain.hpp"
#include "preconditioners/amg/input.hpp"
#include "preconditioners/preconditioner.hpp"

namespace krylith::detail::distributed {
namespace {

using multigrid::near_null_count;

constexpr const char* in_subdomain = "with its subdomain for A, ";

/// For each rank. Smooth vectors say little about a matrix that isn't elliptic, and can make its coarse one singular.
std::int64_t usual_aggregates(const Profile& profile, int ranks, std::int64_t vectors) {
  if (profile.diagonal_sign == 0 || !(profile.hermitian || profile.diffusive > 0.9)) return 0;
  const int coarse_rows = std::min(128, 4096 / ranks);  // every rank factorises those of all
  return std::clamp<std::int64_t>(coarse_rows / std::max<std::int64_t>(vectors, 1), 1, 64);
}

/// Weighted additive Schwarz, between two coarse corrections, which keep it Hermitian (Mandel's balancing, 1993).
template <class T>
class Schwarz final : public Preconditioner<T> {
 public:
  Schwarz(std::shared_ptr<SplitCsr<T>> A, const SplitMatrix<T>::MakeLocal& make_local, SolveOptions options)
      : Preconditioner<T>(*A),
        A_(std::move(A)),
        subdomain_(*A_, Overlap::of(A_->ranks(), A_->partition(), A_->pattern(), options.schwarz.overlap,
                                    std::max(options.amg.block_size, 1))),
        residual_(Array<T>::uninitialized(this->executor(), this->rows())) {
    A_->refresh();
    auto& near_null = options.amg.near_null_space;
    const std::int64_t aggregates =
        options.schwarz.aggregates ? *options.schwarz.aggregates
                                   : usual_aggregates(A_->profile(), A_->ranks().size(), near_null_count(options.amg));
    if (aggregates > 0 && A_->partition().total() > 0)
      coarse_.emplace(*A_, Aggregates::of(A_->pattern(), A_->routes(), aggregates, near_null));

    if (near_null) near_null = subdomain_.extended(*near_null);
    if (this->rows() > 0) set_up_local(make_local, options);
    name_ = std::ranges::max(A_->ranks().collect(local_ ? local_->name() : ""));
  }

  std::string_view name() const override { return name_.empty() ? std::string_view("none") : name_; }
  RowDistribution distribution() const override { return A_->distribution(); }

  OperatorTraits traits() const override {
    OperatorTraits traits = local_ ? impl(*local_).traits() : OperatorTraits{.suits_cg = true};
    traits.is_costly |= static_cast<bool>(coarse_);
    // A singular subdomain says nothing of A, unless it is all of it.
    if (!has_all_rows()) traits.magnification = 0;
    if (!has_all_rows() && !std::isfinite(traits.hidden_condition)) traits.hidden_condition = 1;
    for (std::string& warning : traits.warnings) warning.insert(0, in_subdomain);
    return traits;
  }

  void multiply(const Product<T>& product) const override { apply(product, false); }
  void multiply_adjoint(const Product<T>& product) const override { apply(product, true); }

  void refresh() override {
    A_->refresh();
    subdomain_.refresh();
    if (coarse_) coarse_->refresh();
    if (local_) local_->refresh();
  }

 private:
  bool has_all_rows() const { return local_ && local_->rows() == A_->partition().total(); }

  void set_up_local(const SplitMatrix<T>::MakeLocal& make_local, const SolveOptions& options) {
    try {
      local_ = make_local(subdomain_.matrix(), options);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(in_subdomain + std::string(error.what()));
    }
    const Operator<Public<T>>& local = *local_;
    const std::int64_t order = subdomain_.matrix().rows();
    check_same_executor("the local preconditioner", local.executor(), "A", this->executor());
    if (local.rows() != order || local.cols() != order) {
      throw InvalidArgument(fmt::format(
          "the local preconditioner is {0} x {1}, but the subdomain, with its overlap, is {2} x {2}; make it from that",
          local.rows(), local.cols(), order));
    }
  }

  /// The steps read the same backwards, so the adjoint takes the same ones.
  void apply(const Product<T>& product, bool adjoint) const {
    const std::int64_t n = this->rows();
    multiply_contiguously(this->executor(), n, n, product, [&](const T* x, T* y) {
      const OperatorImpl<T>* M = local_ ? &impl(*local_) : nullptr;
      fill_adjacent(this->executor(), y, n, 0);
      if (!coarse_) return subdomain_.add_solution(M, x, y, adjoint);
      coarse_->add_correction(x, y, adjoint);
      subdomain_.add_solution(M, residual(x, y, adjoint), y, adjoint);
      coarse_->add_correction(residual(x, y, adjoint), y, adjoint);
    });
  }

  /// x - A y, or x - A^H y.
  const T* residual(const T* x, const T* y, bool adjoint) const {
    for_each(this->executor(), this->rows(), Copy<T>{this->rows(), {x, {}}, {residual_.data(), {}}});
    const Product<T> product{.x = {y}, .y = {residual_.data()}, .alpha = -1, .beta = 1};
    adjoint ? A_->multiply_adjoint(product) : A_->multiply(product);
    return residual_.data();
  }

  std::shared_ptr<SplitCsr<T>> A_;
  mutable Subdomain<T> subdomain_;
  mutable Array<T> residual_;
  mutable std::optional<CoarseSpace<T>> coarse_;
  std::optional<Operator<Public<T>>> local_;  ///< none on a rank without rows
  std::string name_;
};

}  // namespace

template <class T>
auto SplitCsr<T>::schwarz(const SplitMatrix<T>::MakeLocal& make_local, const SolveOptions& options) const -> Handle {
  const auto text = [](std::optional<int> count) { return count ? std::to_string(*count) : "not given"; };
  distribution().require_same({{"schwarz.overlap", text(options.schwarz.overlap)},
                               {"schwarz.aggregates", text(options.schwarz.aggregates)},
                               {"the number of near-null vectors", std::to_string(near_null_count(options.amg))}});
  const auto A = std::const_pointer_cast<SplitCsr>(this->shared_from_this());
  return Access::make<Handle>(std::make_shared<Schwarz<T>>(A, make_local, options));
}

#define KRYLITH_INSTANTIATE(T)                                                                                     \
  template Operator<T> SplitCsr<Native<T>>::schwarz(const SplitMatrix<Native<T>>::MakeLocal&, const SolveOptions&) \
      const;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::distributed
