#include "core/operator/callable.hpp"

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/operator/contiguous.hpp"
#include "core/operator/operator_impl.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

template <class T>
class Callable final : public OperatorImpl<T> {
 public:
  using Vector = Dense<Public<T>>;
  using Function = Operator<Public<T>>::Function;

  Callable(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function)
      : OperatorImpl<T>(exec, rows, cols), function_(std::move(function)) {}

  std::string_view name() const override { return "callable"; }
  OperatorTraits traits() const override { return {.calls_user = true}; }

  void multiply(const Product<T>& product) const override {
    const DeviceScope scope(this->executor().device());
    multiply_contiguously(this->executor(), this->rows(), this->cols(), product, [this](const T* x, T* y) {
      Vector result = Vector::view(this->executor(), as_public(y), this->rows(), 1, {}, Validate::no);
      function_(Vector::view(this->executor(), as_public(x), this->cols(), 1, {}, Validate::no), result);
      if (std::as_const(result).data() != as_public(y)) {
        throw InvalidArgument(
            "an operator's function assigned to y, which only rebinds the handle; write into y, "
            "for instance with copy(result, y)");
      }
    });
  }

 private:
  Function function_;
};

}  // namespace

template <Scalar T>
std::shared_ptr<OperatorImpl<Native<T>>> make_callable(const Executor& exec, std::int64_t rows, std::int64_t cols,
                                                       typename Operator<T>::Function function) {
  check_dimensions(rows, cols);
  if (!function) throw InvalidArgument("an operator's function is empty; pass one that writes y = A x");
  return std::make_shared<Callable<Native<T>>>(exec, rows, cols, std::move(function));
}

#define KRYLITH_INSTANTIATE(T)                                                                                    \
  template std::shared_ptr<OperatorImpl<Native<T>>> make_callable<T>(const Executor&, std::int64_t, std::int64_t, \
                                                                     Operator<T>::Function);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
