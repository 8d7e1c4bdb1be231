#pragma once

#include <utility>

#include "core/checks.hpp"
#include "core/operator/contiguous.hpp"
#include "core/operator/operator_impl.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

/// The caller's functions as an operator.
template <class T>
class Callable final : public OperatorImpl<T> {
 public:
  using Vector = Dense<Public<T>>;
  using Function = Operator<Public<T>>::Function;
  using Hooks = Operator<Public<T>>::Hooks;

  Callable(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function, Hooks hooks)
      : OperatorImpl<T>(exec, rows, cols), function_(std::move(function)), hooks_(std::move(hooks)) {
    check_dimensions(rows, cols);
    if (!function_) throw InvalidArgument("an operator's function is empty; pass one that writes y = A x");
  }

  std::string_view name() const override { return "callable"; }
  OperatorTraits traits() const override { return {.calls_user = true}; }

  void multiply(const Product<T>& product) const override { call(function_, this->rows(), this->cols(), product); }

  void multiply_adjoint(const Product<T>& product) const override {
    if (!hooks_.adjoint) refuse_transpose(name());
    call(hooks_.adjoint, this->cols(), this->rows(), product);
  }

  void refresh() override {
    const DeviceScope scope(this->executor().device());
    if (hooks_.refresh) hooks_.refresh();
  }

 private:
  void call(const Function& function, std::int64_t rows, std::int64_t cols, const Product<T>& product) const {
    const DeviceScope scope(this->executor().device());
    multiply_contiguously(this->executor(), rows, cols, product, [&](const T* x, T* y) {
      Vector result = Vector::view(this->executor(), as_public(y), rows, 1, {}, Validate::no);
      function(Vector::view(this->executor(), as_public(x), cols, 1, {}, Validate::no), result);
      if (std::as_const(result).data() != as_public(y)) {
        throw InvalidArgument(
            "an operator's function assigned to y, which only rebinds the handle; write into y, "
            "for instance with copy(result, y)");
      }
    });
  }

  Function function_;
  Hooks hooks_;
};

}  // namespace krylith::detail
