#include "solvers/operands/adjoint.hpp"

#include <algorithm>
#include <limits>

#include "core/instantiate.hpp"
#include "preconditioners/simple/diagonal_operator.hpp"
#include "solvers/operands/matrix_steps.hpp"

namespace krylith::detail {
namespace {

template <class T>
class ColumnScaling final : public DiagonalOperator<T> {
 public:
  ColumnScaling(const Executor& exec, std::int64_t order, std::optional<Array<T>> factors)
      : DiagonalOperator<T>(exec, order), factors_(std::move(factors)) {}

  std::string_view name() const override { return factors_ ? "jacobi" : "none"; }

 private:
  Scaling<T> scaling() const override { return {factors_ ? factors_->data() : nullptr}; }

  std::optional<Array<T>> factors_;
};

}  // namespace

template <Scalar T>
Adjoint<T>::Adjoint(const Operator<T>& A)
    : A_(A, "lsmr"),
      pattern_(transposed(A_.pattern())),
      values_(Array<T>::uninitialized(A.executor(), pattern_.nnz())),
      matrix_(csr_around(pattern_, values_)) {}

template <Scalar T>
void Adjoint<T>::follow_values() {
  Native<T>* const values = as_native(values_.data());
  const std::int32_t* const sources = pattern_.sources ? pattern_.sources->data() : nullptr;
  for_each(A_.executor(), pattern_.nnz(), TakeAdjointValues<Native<T>>{A_.values(), sources, values});
  // Beside an infinite norm, any gradient would pass for zero.
  norm_ = static_cast<double>(std::min<long double>(detail::frobenius_norm(A_), std::numeric_limits<double>::max()));
  const auto spread = [&](const CsrPattern32& rows, SortedValues<Native<T>> entries) {
    return reduce(A_.executor(), rows.rows, MeasureLengths<Native<T>>{rows.offsets.data(), entries}).condition();
  };
  spread_ = std::max(spread(A_.pattern(), A_.values()), spread(pattern_, {values, nullptr, nullptr}));
  if (!factors_) return;
  const double usual = norm_ / std::sqrt(static_cast<double>(pattern_.rows));
  for_each(A_.executor(), pattern_.rows,
           InvertSquaredLengths<Native<T>>{pattern_.offsets.data(), values, usual, factors_->data()});
}

template <Scalar T>
Operator<T> Adjoint<T>::preconditioner(bool scales) {
  if (scales) factors_ = Array<Native<T>>::uninitialized(A_.executor(), pattern_.rows);
  return Access::make<Operator<T>>(std::make_shared<ColumnScaling<Native<T>>>(A_.executor(), pattern_.rows, factors_));
}

#define KRYLITH_INSTANTIATE(T) template class Adjoint<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
