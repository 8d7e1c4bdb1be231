#pragma once

#include <cstdint>

#include "core/strided.hpp"

namespace krylith::detail::cuda {

/// cuBLAS on columns of n entries.
template <class T>
struct Blas {
  static void scale(const Executor& exec, std::int64_t n, T alpha, Column<T> x);
  static void axpy(const Executor& exec, std::int64_t n, T alpha, Column<const T> x, Column<T> y);
  static T dot(const Executor& exec, std::int64_t n, Column<const T> x, Column<const T> y);
  static Real<T> norm(const Executor& exec, std::int64_t n, Column<const T> x);
};

}  // namespace krylith::detail::cuda
