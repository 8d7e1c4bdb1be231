#pragma once

#include <cstdint>

#include "core/memory/strided.hpp"
#include "core/numbers/safe_norm.hpp"
#include "core/portable.hpp"

// The loop bodies of scale, axpy, dot and norm. cuBLAS could do them, but a process holds only one cuBLAS, so loading
// ours would force it on PyTorch.

namespace krylith::detail::blas {

template <class T>
struct Scale {
  T alpha;
  Column<T> x;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { x[i] = alpha * x[i]; }
};

template <class T>
struct Axpy {
  T alpha;
  Column<const T> x;
  Column<T> y;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { y[i] += alpha * x[i]; }
};

template <class T>
struct Dot {
  using Sums = Wide<T>;

  Column<const T> x;
  Column<const T> y;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sum) const { sum += inner(x[i], y[i]); }
};

template <class T>
struct Norm {
  using Sums = SafeNorm;

  Column<const T> x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sum) const { sum.add(x[i]); }
};

}  // namespace krylith::detail::blas
