#include "solvers/operands/equilibration.hpp"

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "solvers/operands/equilibration_steps.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith::detail {
namespace {

/// How much A M stretches a random vector. Its eigenvalues are the same in any norm, so the norm in which it
/// stretches less is the one in which it is nearer to normal.
template <class T>
long double stretch(const OperatorImpl<T>& A, const OperatorImpl<T>& M) {
  const std::int64_t n = A.rows();
  auto x = Array<T>::uninitialized(A.executor(), n);
  auto y = Array<T>::uninitialized(A.executor(), n);
  for_each(A.executor(), n, FillAtRandom<T>{A.distribution().first_row, x.data()});
  M.multiply({.x = {x.data()}, .y = {y.data()}});
  A.multiply({.x = {y.data()}, .y = {x.data()}});
  return A.distribution().total(reduce(A.executor(), n, MeasureVector<T>{x.data()})).value();
}

}  // namespace

template <class T>
RowStatistics estimate_weights(const OperatorImpl<T>& A, double* weights) {
  constexpr int count = WeighProducts<T>::count;
  const RowDistribution distribution = A.distribution();
  auto x = Array<T>::uninitialized(A.executor(), A.cols());
  auto y = Array<T>::uninitialized(A.executor(), count * A.rows());
  for (int k = 0; k < count; ++k) {
    for_each(A.executor(), A.cols(), FillAtRandom<T>{(std::int64_t{k} << 48) + distribution.first_row, x.data()});
    A.multiply({.x = {x.data()}, .y = {y.data() + k * A.rows()}});
  }
  return distribution.total(reduce(A.executor(), A.rows(), WeighProducts<T>{{y.data(), {.col = A.rows()}}, weights}));
}

/// W A, for a solver's own products, which are plain and contiguous.
template <class T>
class Equilibration<T>::WeightedMatrix final : public OperatorImpl<T> {
 public:
  explicit WeightedMatrix(const OperatorImpl<T>& A) : OperatorImpl<T>(A.executor(), A.rows(), A.cols()), A_(A) {}

  void follow_values(WeightsView weights, double factor) {
    weights_ = weights;
    factor_ = factor;
  }

  std::string_view name() const override { return A_.name(); }
  RowDistribution distribution() const override { return A_.distribution(); }
  void multiply(const Product<T>& product) const override {
    A_.multiply(product);
    for_each(this->executor(), this->rows(), ApplyWeights<T>{weights_, factor_, false, product.y.data, product.y.data});
  }

 private:
  const OperatorImpl<T>& A_;
  WeightsView weights_;
  double factor_ = 1;
};

/// M W^-1, or without `inverts` M W, for the same products.
template <class T>
class Equilibration<T>::WeightedPreconditioner final : public OperatorImpl<T> {
 public:
  WeightedPreconditioner(const OperatorImpl<T>& M, bool inverts, bool is_identity)
      : OperatorImpl<T>(M.executor(), M.rows(), M.cols()),
        M_(M),
        inverts_(inverts),
        is_identity_(is_identity),
        vector_(Array<T>::uninitialized(M.executor(), is_identity ? 0 : M.rows())) {}

  void follow_values(WeightsView weights, double factor) {
    weights_ = weights;
    factor_ = factor;
    if (M_.as_scaling() && !is_identity_) weigh(M_.as_scaling()->factors);
  }

  std::string_view name() const override { return M_.name(); }
  OperatorTraits traits() const override { return M_.traits(); }

  std::optional<Scaling<T>> as_scaling() const override {
    return M_.as_scaling() ? std::optional(Scaling<T>{is_identity_ ? nullptr : vector_.data()}) : std::nullopt;
  }

  void multiply(const Product<T>& product) const override {
    if (const auto scaling = as_scaling()) return for_each(this->executor(), this->rows(), Scale<T>{*scaling, product});
    weigh(product.x.data);
    M_.multiply({.x = {vector_.data()}, .y = product.y, .control = product.control});
  }

 private:
  void weigh(const T* x) const {
    for_each(this->executor(), this->rows(), ApplyWeights<T>{weights_, factor_, inverts_, x, vector_.data()});
  }

  const OperatorImpl<T>& M_;
  bool inverts_;
  bool is_identity_;
  WeightsView weights_;
  double factor_ = 1;
  mutable Array<T> vector_;  ///< the diagonal if M is one, and otherwise M's input
};

template <class T>
Equilibration<T>::Equilibration(const OperatorImpl<T>& A, const OperatorImpl<T>& M, const RowWeights& weights,
                                double scale, bool keeps_rows)
    : A_(A), M_(M), need_(need(weights)) {
  const bool preconditions = need_ == Need::preconditioner;
  if (keeps_rows) {
    if (preconditions) weighted_M_ = std::make_unique<WeightedPreconditioner>(M, false, false);
    follow_values(weights, scale);
    return;
  }
  weighted_A_ = std::make_unique<WeightedMatrix>(A);
  weighted_M_ = std::make_unique<WeightedPreconditioner>(M, true, preconditions);
  follow_values(weights, scale);
  // If it is the columns that are uneven, weights on the rows only skew the norm.
  if (preconditions || stretch<T>(*weighted_A_, *weighted_M_) <= 100 * stretch(A, M)) return;
  weighted_A_.reset();
  weighted_M_.reset();
}

template <class T>
Equilibration<T>::~Equilibration() = default;

template <class T>
bool Equilibration<T>::follow_values(const RowWeights& weights, double scale) {
  if (weighted_A_) weighted_A_->follow_values(weights.view(), 1 / scale);
  if (weighted_M_) weighted_M_->follow_values(weights.view(), 1 / scale);
  return need_ == need(weights);
}

template <class T>
auto Equilibration<T>::need(const RowWeights& weights) const -> Need {
  if (!weights.are_uneven()) return Need::nothing;
  // No method gets through such rows unaided.
  return preconditioner_named(M_.name()) == preconditioners::none && weights.spread() > 1e6 ? Need::preconditioner
                                                                                            : Need::norm;
}

template <class T>
const OperatorImpl<T>& Equilibration<T>::A() const {
  return weighted_A_ ? *weighted_A_ : A_;
}

template <class T>
const OperatorImpl<T>& Equilibration<T>::M() const {
  return weighted_M_ ? *weighted_M_ : M_;
}

#define KRYLITH_INSTANTIATE(T)             \
  template class Equilibration<Native<T>>; \
  template RowStatistics estimate_weights(const OperatorImpl<Native<T>>&, double*);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
