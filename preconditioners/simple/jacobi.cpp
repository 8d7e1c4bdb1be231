#include "krylith/jacobi.hpp"

#include <fmt/format.h>

#include "algebra/canonical_rows.hpp"
#include "preconditioners/simple/diagonal_operator.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
class Jacobi final : public DiagonalOperator<T> {
 public:
  explicit Jacobi(const Operator<Public<T>>& A)
      : DiagonalOperator<T>(A.executor(), A.rows(), "jacobi", Array<T>::uninitialized(A.executor(), A.rows())), A_(A) {
    require_square(impl(A));
    set_up();
  }

  OperatorTraits traits() const override {
    return {.suits_cg = true, .hidden_condition = found_.spread.condition(), .warnings = warnings()};
  }

  void refresh() override {
    refresh_entries(impl(A_));
    set_up();
  }

  void set_up() {
    impl(A_).entries()->copy_diagonal(this->factors_->data());
    found_ = reduce(this->executor(), this->rows(), InvertDiagonal<T>{this->factors_->data()});
    if (found_.unscaled.count == 0 || !CanonicalRows<T>::takes(impl(A_))) return;
    if (!rows_) rows_.emplace(A_, this->name());
    found_.spread = reduce(this->executor(), this->rows(), MeasureDiagonal<T>{rows_->rows(), rows_->values()});
  }

  std::vector<std::string> warnings() const {
    const auto [count, first] = found_.unscaled;
    if (count == 0) return {};
    return {
        fmt::format("jacobi leaves {} {} unscaled for a zero or non-invertible diagonal; the first is row {}, "
                    "counting from 0",
                    count, count == 1 ? "row" : "rows", first)};
  }

 private:
  Operator<Public<T>> A_;
  InvertedDiagonal found_;
  std::optional<CanonicalRows<T>> rows_;  ///< only if the diagonal has zeros, which say nothing of their rows' sizes
};

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> jacobi(const Operator<T>& A) {
  if (detail::impl(A).entries() == nullptr) {
    throw InvalidArgument(
        fmt::format("jacobi needs the diagonal of a matrix, but A is a {} operator; pass a "
                    "preconditioner of your own, or none",
                    A.name()));
  }
  return detail::make_operator<detail::Jacobi>("setting up jacobi", A);
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> jacobi(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
