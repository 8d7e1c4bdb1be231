#include "krylith/jacobi.hpp"

#include <fmt/core.h>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "preconditioners/diagonal_operator.hpp"
#include "preconditioners/invert_diagonal.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
class Jacobi final : public DiagonalOperator<T> {
 public:
  explicit Jacobi(const Operator<Public<T>>& A)
      : DiagonalOperator<T>(impl(A)), A_(A), inverse_(Array<T>::uninitialized(A.executor(), A.rows())) {
    refresh();
  }

  std::string_view name() const override { return "jacobi"; }

  void refresh() override {
    impl(A_).entries()->copy_diagonal(inverse_.data());
    unscaled_ = reduce(this->executor(), this->rows(), InvertDiagonal<T>{inverse_.data()});
  }

  std::vector<std::string> warnings() const override {
    if (unscaled_.count == 0) return {};
    return {
        fmt::format("jacobi leaves {} {} unscaled for a zero or non-invertible diagonal; the first is row {}, "
                    "counting from 0",
                    unscaled_.count, unscaled_.count == 1 ? "row" : "rows", unscaled_.first)};
  }

 private:
  Scaling<T> scaling() const override { return {inverse_.data()}; }

  Operator<Public<T>> A_;
  Array<T> inverse_;
  Flagged unscaled_;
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
  return detail::Access::make<Operator<T>>(std::make_shared<detail::Jacobi<detail::Native<T>>>(A));
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> jacobi(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
