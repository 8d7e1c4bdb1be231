#pragma once

#include <functional>
#include <type_traits>

#include "krylith/semiring/share.hpp"

namespace krylith::detail::semiring::gpu {

/// nvcc doesn't check what constexpr code calls, and std::plus is such code: it drops a host operator from a kernel
/// without a word. Called directly, as here, that operator is a compile error. This kernel is never launched.
template <class Op, class A, class B>
__global__ void operator_must_exist_on_the_device([[maybe_unused]] Op op, [[maybe_unused]] A a, [[maybe_unused]] B b) {
  if constexpr (is_a<Op, std::plus> && requires { a + b; }) {
    static_cast<void>(a + b);
  } else if constexpr (is_a<Op, std::multiplies> && requires { a * b; }) {
    static_cast<void>(a * b);
  } else if constexpr (is_a<Op, std::bit_xor> && requires { a ^ b; }) {
    static_cast<void>(a ^ b);
  } else if constexpr (is_a<Op, std::bit_or> && requires { a | b; }) {
    static_cast<void>(a | b);
  } else if constexpr (is_a<Op, std::bit_and> && requires { a & b; }) {
    static_cast<void>(a & b);
  } else if constexpr (is_a<Op, std::logical_or> && requires { a || b; }) {
    static_cast<void>(a || b);
  } else if constexpr (is_a<Op, std::logical_and> && requires { a && b; }) {
    static_cast<void>(a && b);
  } else if constexpr (std::is_same_v<Op, minimum> || std::is_same_v<Op, maximum>) {
    static_cast<void>(a < b);
  } else if constexpr (!std::is_same_v<Op, None>) {
    static_assert(std::is_class_v<Op>, "a GPU needs a function object, not a pointer");
    static_cast<void>(op(a, b));
  }
}

template <class Op, class A, class B>
void require_callable() {
  [[maybe_unused]] const auto kernel = &operator_must_exist_on_the_device<Op, A, B>;
}

}  // namespace krylith::detail::semiring::gpu
