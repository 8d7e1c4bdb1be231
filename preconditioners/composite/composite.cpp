#include "preconditioners/composite/composite.hpp"

#include <fmt/format.h>

#include <mutex>

#include "formats/packed/packed_impl.hpp"

namespace krylith::detail {
namespace {

template <class T>
void apply_form(const OperatorImpl<T>& A, const Product<T>& product, bool adjoint) {
  adjoint ? A.multiply_adjoint(product) : A.multiply(product);
}

/// An operator that needs two blocks of work vectors. They start as zeros, as a stopped solver may skip any product.
template <class T, Scalar Work>
class WithWork : public Preconditioner<T> {
 public:
  WithWork(const Executor& exec, std::int64_t order, int columns)
      : Preconditioner<T>(exec, order),
        first_(Dense<Work>::zeros(exec, order, columns)),
        second_(Dense<Work>::zeros(exec, order, columns)) {}

  void multiply(const Product<T>& product) const final { lock_and_apply(product, false); }
  void multiply_adjoint(const Product<T>& product) const final { lock_and_apply(product, true); }

 private:
  using Vectors = Block<Native<Work>>;

  virtual void apply(const Product<T>& product, bool adjoint, Vectors first, Vectors second) const = 0;

  void lock_and_apply(const Product<T>& product, bool adjoint) const {
    const std::lock_guard lock(mutex_);
    apply(product, adjoint, output(first_), output(second_));
  }

  mutable Dense<Work> first_;
  mutable Dense<Work> second_;
  mutable std::mutex mutex_;
};

template <class T>
class InTurn final : public WithWork<T, Public<T>> {
 public:
  InTurn(const structure::Matrix<Public<T>>& A, const std::vector<Operator<Public<T>>>& corrections)
      : WithWork<T, Public<T>>(A.executor(), A.rows(), 1),
        whole_(A.ghosts.is_split() ? std::nullopt : std::optional(A.csr())),
        A_(whole_ ? *whole_ : as_operator(A)),
        corrections_(corrections) {}

  std::string_view name() const override { return "corrections"; }
  RowDistribution distribution() const override { return impl(A_).distribution(); }

  OperatorTraits traits() const override {
    OperatorTraits all;
    for (const auto& correction : corrections_) {
      all.calls_user |= impl(correction).traits().calls_user;
      all.is_variable |= impl(correction).traits().is_variable;
    }
    return all;
  }

  void keep_packed(bool wanted) override {
    for (const auto& correction : corrections_) impl(correction).keep_packed(wanted);
    if (!wanted || !packed_) packed_ = wanted && whole_ ? pack_for_many_products(*whole_) : nullptr;
  }

 private:
  void apply(const Product<T>& product, bool adjoint, Block<T> iterate, Block<T> residual) const override {
    const Column<T> x = iterate.column(0);
    const Column<T> r = residual.column(0);
    const std::size_t count = corrections_.size();
    const auto correction = [&](std::size_t k) -> auto& { return impl(corrections_[adjoint ? count - 1 - k : k]); };
    apply_form<T>(correction(0), {.x = product.x, .y = x, .control = product.control}, adjoint);
    for (std::size_t k = 1; k < count; ++k) {
      for_each(this->executor(), this->rows(), Scale<T>{{}, {product.x, r}});
      apply_form<T>(packed_ ? *packed_ : impl(A_), {{x.data}, r, -1, 1, product.control}, adjoint);
      apply_form<T>(correction(k), {{r.data}, x, 1, 1, product.control}, adjoint);
    }
    for_each(this->executor(), this->rows(), Scale<T>{{}, {{x.data}, product.y, product.alpha, product.beta}});
  }

  std::optional<Csr<Public<T>>> whole_;  ///< unless its rows are split
  Operator<Public<T>> A_;
  PackedPtr<T> packed_;
  std::vector<Operator<Public<T>>> corrections_;
};

template <class T>
class PartByPart final : public WithWork<T, double> {
 public:
  explicit PartByPart(const Operator<double>& M) : WithWork<T, double>(M.executor(), M.rows(), parts), M_(M) {}

  std::string_view name() const override { return impl(M_).name(); }
  void keep_packed(bool wanted) override { impl(M_).keep_packed(wanted); }

 private:
  static constexpr int parts = is_complex<T> ? 2 : 1;

  void apply(const Product<T>& product, bool adjoint, Block<double> b, Block<double> x) const override {
    for_each(this->executor(), this->rows(), SplitParts<T>{product.x, b});
    for (int part = 0; part < parts; ++part)
      apply_form<double>(impl(M_), {.x = {b.column(part).data}, .y = x.column(part), .control = product.control},
                         adjoint);
    for_each(this->executor(), this->rows(), JoinParts<T>{{x.data, x.strides}, product});
  }

  Operator<double> M_;
};

template <class T>
class Reassembled final : public Preconditioner<T> {
 public:
  using Assemble = std::function<Assembled<Public<T>>(const CanonicalRows<T>&)>;

  Reassembled(const CanonicalRows<T>& A, std::string_view name, Assemble assemble)
      : Preconditioner<T>(A.executor(), A.pattern().rows),
        name_(name),
        A_(A),
        assemble_(std::move(assemble)),
        made_(make()) {}

  std::string_view name() const override { return name_; }
  RowDistribution distribution() const override { return A_.ghosts().distribution(this->rows()); }
  OperatorTraits traits() const override { return made_ ? made_->traits : OperatorTraits{}; }
  void multiply(const Product<T>& product) const override { present().multiply(product); }
  void multiply_adjoint(const Product<T>& product) const override { present().multiply_adjoint(product); }

  void keep_packed(bool wanted) override {
    if (made_) impl(made_->M).keep_packed(wanted);
  }

  void refresh() override {
    made_.reset();
    A_.refresh();
    made_ = with_host_memory("refreshing a preconditioner", [&] { return make(); });
  }

 private:
  Assembled<Public<T>> make() const {
    require_finite(A_, name_);
    return assemble_(A_);
  }

  const OperatorImpl<T>& present() const {
    if (made_) return impl(made_->M);
    throw InvalidArgument(fmt::format("the last refresh of this {} failed; refresh it again before using it", name_));
  }

  std::string_view name_;
  CanonicalRows<T> A_;
  Assemble assemble_;
  std::optional<Assembled<Public<T>>> made_;
};

}  // namespace

template <Scalar T>
Operator<T> in_turn(const structure::Matrix<T>& A, const std::vector<Operator<T>>& corrections) {
  return Access::make<Operator<T>>(std::make_shared<InTurn<Native<T>>>(A, corrections));
}

template <Scalar T>
Operator<T> reassembled(std::string_view name, const CanonicalRows<Native<T>>& A,
                        std::function<Assembled<T>(const CanonicalRows<Native<T>>&)> assemble) {
  return Access::make<Operator<T>>(with_host_memory(
      "setting up a preconditioner", [&] { return std::make_shared<Reassembled<Native<T>>>(A, name, assemble); }));
}

template <Scalar T>
Operator<T> reassembled_in_double(std::string_view name, const CanonicalRows<Native<T>>& A,
                                  std::function<Assembled<double>(const structure::Matrix<double>&)> assemble) {
  return reassembled<T>(name, A, [assemble](const CanonicalRows<Native<T>>& rows) -> Assembled<T> {
    Assembled<double> made = assemble(structure::real_matrix(rows));
    if constexpr (std::is_same_v<T, double>) {
      return made;
    } else {
      return {Access::make<Operator<T>>(std::make_shared<PartByPart<Native<T>>>(made.M)), made.traits};
    }
  });
}

#define KRYLITH_INSTANTIATE(T)                                                                    \
  template Operator<T> in_turn(const structure::Matrix<T>&, const std::vector<Operator<T>>&);     \
  template Operator<T> reassembled(std::string_view, const CanonicalRows<Native<T>>&,             \
                                   std::function<Assembled<T>(const CanonicalRows<Native<T>>&)>); \
  template Operator<T> reassembled_in_double(std::string_view, const CanonicalRows<Native<T>>&,   \
                                             std::function<Assembled<double>(const structure::Matrix<double>&)>);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
