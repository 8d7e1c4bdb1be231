#pragma once

#include <functional>
#include <type_traits>

#include "krylith/semiring/share.hpp"

namespace krylith::detail::semiring::gpu {

#define KRYLITH_STANDS_FOR(name, expression)                       \
  if constexpr (is_a<Op, std::name> && requires { expression; }) { \
    static_cast<void>(expression);                                 \
  }

/// nvcc doesn't check what constexpr code calls, and std::plus is such code: it drops a host operator from a kernel
/// without a word. Called directly, as here, that operator is a compile error. This kernel is never launched.
template <class Op, class A, class B>
__global__ void operator_must_exist_on_the_device([[maybe_unused]] Op op, [[maybe_unused]] A a, [[maybe_unused]] B b) {
  static_assert(std::is_class_v<Op>, "a GPU needs a function object, not a pointer");
  if constexpr (!std::is_same_v<Op, None>) static_cast<void>(op(a, b));
  if constexpr (std::is_same_v<Op, minimum> || std::is_same_v<Op, maximum>) static_cast<void>(a < b);
  KRYLITH_STANDS_FOR(plus, a + b)
  KRYLITH_STANDS_FOR(minus, a - b)
  KRYLITH_STANDS_FOR(multiplies, a * b)
  KRYLITH_STANDS_FOR(divides, a / b)
  KRYLITH_STANDS_FOR(modulus, a % b)
  KRYLITH_STANDS_FOR(bit_xor, a ^ b)
  KRYLITH_STANDS_FOR(bit_or, a | b)
  KRYLITH_STANDS_FOR(bit_and, a & b)
  KRYLITH_STANDS_FOR(logical_or, a || b)
  KRYLITH_STANDS_FOR(logical_and, a && b)
  KRYLITH_STANDS_FOR(equal_to, a == b)
  KRYLITH_STANDS_FOR(not_equal_to, a != b)
  KRYLITH_STANDS_FOR(less, a < b)
  KRYLITH_STANDS_FOR(less_equal, a <= b)
  KRYLITH_STANDS_FOR(greater, a > b)
  KRYLITH_STANDS_FOR(greater_equal, a >= b)
}

#undef KRYLITH_STANDS_FOR

template <class Op, class A, class B>
void require_callable() {
  using Words = ByWord<B, Op>;
  if constexpr (std::is_same_v<typename Words::Op, Op>) {
    [[maybe_unused]] const auto kernel = &operator_must_exist_on_the_device<Op, A, B>;
  } else {
    require_callable<typename Words::Op, typename Words::Word, typename Words::Word>();
  }
}

}  // namespace krylith::detail::semiring::gpu
