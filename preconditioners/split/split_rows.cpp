#include "preconditioners/split/split_rows.hpp"

#include <fmt/format.h>

#include "core/instantiate.hpp"
#include "core/ranks/halo.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

bool has_few_enough_rows(const Ghosts& ghosts) {
  return ghosts.owners().total() < std::numeric_limits<std::int32_t>::max();
}

/// It need not be square.
template <class T>
class RowsWithHalo final : public OperatorImpl<T>, public SplitRows<T> {
 public:
  explicit RowsWithHalo(const structure::Matrix<Public<T>>& A)
      : OperatorImpl<T>(A.executor(), A.rows(), A.ghosts.owners().count()),
        rows_(A.csr()),
        ghosts_(A.ghosts),
        halo_(A.executor(), A.ghosts.routes()),
        x_(Array<T>::uninitialized(A.executor(), A.cols())) {}

  std::string_view name() const override { return "csr"; }
  RowDistribution distribution() const override { return ghosts_.owners().distribution(); }
  Operator<Public<T>> own_rows() const override { return rows_; }
  const Ghosts& ghosts() const override { return ghosts_; }

  void multiply(const Product<T>& product) const override {
    for_each(this->executor(), this->cols(), Scale<T>{{}, {product.x, {x_.data()}}});
    halo_.extend(x_.data(), this->cols());
    if (this->rows() > 0) impl(rows_).multiply({{x_.data()}, product.y, product.alpha, product.beta, product.control});
  }

  void multiply_adjoint(const Product<T>& product) const override {
    const Executor& exec = this->executor();
    if (x_.size() > 0) impl(rows_).multiply_adjoint({.x = product.x, .y = {x_.data()}});
    copy_bytes(exec, x_.data() + this->cols(), exec, halo_.ghosts(), ghosts_.size() * sizeof(T));
    halo_.add_back(x_.data());
    for_each(exec, this->cols(), Scale<T>{{}, {{x_.data()}, product.y, product.alpha, product.beta}});
  }

 private:
  Csr<Public<T>> rows_;
  Ghosts ghosts_;
  mutable Halo<T> halo_;
  mutable Array<T> x_;  ///< with its ghosts
};

}  // namespace

template <Scalar T>
bool has_rows_here(const Operator<T>& A) {
  const auto* split = SplitRows<Native<T>>::behind(A);
  return split != nullptr ? has_few_enough_rows(split->ghosts()) : CanonicalRows<Native<T>>::takes(impl(A));
}

template <Scalar T>
CanonicalRows<Native<T>> rows_here(const Operator<T>& A, std::string_view user) {
  const auto* split = SplitRows<Native<T>>::behind(A);
  if (split == nullptr) return {A, user};
  if (!has_few_enough_rows(split->ghosts())) {
    throw InvalidArgument(fmt::format("{} takes fewer than 2^31 rows on all ranks together, but A has {}", user,
                                      split->ghosts().owners().total()));
  }
  return split->canonical_rows(user);
}

template <Scalar T>
Operator<T> as_operator(const structure::Matrix<T>& A) {
  if (!A.ghosts.is_split()) return A.csr();
  return Access::make<Operator<T>>(std::make_shared<RowsWithHalo<Native<T>>>(A));
}

#define KRYLITH_INSTANTIATE(T)                                                       \
  template bool has_rows_here(const Operator<T>&);                                   \
  template CanonicalRows<Native<T>> rows_here(const Operator<T>&, std::string_view); \
  template Operator<T> as_operator(const structure::Matrix<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
