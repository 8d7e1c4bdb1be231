#pragma once

#include <cstdint>

#include "core/cpu/chunks.hpp"
#include "core/safe_norm.hpp"
#include "core/strided.hpp"
#include "core/sums.hpp"

namespace krylith::detail::cpu {

/// Vector operations on columns of n entries.
template <class T>
struct Blas {
  static void scale(const Executor& exec, std::int64_t n, T alpha, Column<T> x) {
    reduce<NoSums>(exec, n, [=](std::int64_t i, NoSums& /*sums*/) { x[i] = alpha * x[i]; });
  }

  static void axpy(const Executor& exec, std::int64_t n, T alpha, Column<const T> x, Column<T> y) {
    reduce<NoSums>(exec, n, [=](std::int64_t i, NoSums& /*sums*/) { y[i] += alpha * x[i]; });
  }

  static Wide<T> dot(const Executor& exec, std::int64_t n, Column<const T> x, Column<const T> y) {
    return reduce<Wide<T>>(exec, n, [=](std::int64_t i, Wide<T>& sum) { sum += inner(x[i], y[i]); });
  }

  static long double norm(const Executor& exec, std::int64_t n, Column<const T> x) {
    return reduce<SafeNorm>(exec, n, [=](std::int64_t i, SafeNorm& sum) { sum.add(x[i]); }).value();
  }
};

}  // namespace krylith::detail::cpu
