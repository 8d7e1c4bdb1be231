#pragma once

#include <functional>

#include "krylith/detail/refuse.hpp"
#include "krylith/pattern.hpp"
#include "krylith/semiring/cpu_kernels.hpp"
#include "krylith/semiring/operations.hpp"
#include "krylith/semiring/product.hpp"

// Products on the caller's own element type and operation, on the CPU. krylith/semiring.cuh adds the GPU.

namespace krylith {
namespace detail::semiring {

/// Defined by semiring.cuh.
template <class Algebra>
class GpuKernels;

template <class Algebra>
concept HasGpuKernels = requires { sizeof(GpuKernels<Algebra>); };

template <bool has_gpu_kernels, class Algebra>
Engine<Algebra> engine_for(const Executor& exec) {
  if (!exec.is_gpu()) return {CpuKernels<Algebra>::prepare(exec), enqueue<CpuKernels<Algebra>, Algebra>};
  if constexpr (has_gpu_kernels) {
    return {GpuKernels<Algebra>::prepare(exec), enqueue<GpuKernels<Algebra>, Algebra>};
  } else {
    refuse("A is on ", exec.name(),
           ", but this product was compiled for the CPU alone; make it in a file that includes <krylith/semiring.cuh> "
           "and is compiled by nvcc");
  }
}

}  // namespace detail::semiring

// Files with and without the GPU's kernels may use the same types, and the linker must not take the code of one for the
// other's. The namespace tells the compilers apart, and `gpu` the files of nvcc's that lack semiring.cuh.
#ifdef __CUDACC__
inline namespace with_cuda {
#else
inline namespace cpu_only {
#endif

/// The product of a matrix of zeros and ones: y[i] is the sum of x[j] over the columns j of row i, and the identity if
/// there are none. Add is associative and commutative. The product shares A's arrays, and `pack` gives it its own.
template <class T, class Add = std::plus<>>
class PatternProduct : public detail::semiring::Product<detail::semiring::Algebra<T, Add>> {
  using Algebra = detail::semiring::Algebra<T, Add>;

 public:
  template <class Offset, class Column, bool gpu = detail::semiring::HasGpuKernels<Algebra>>
  explicit PatternProduct(const Pattern<Offset, Column>& A,
                          const T& identity = detail::semiring::default_identity<T, Add>(), const Add& add = {})
      : detail::semiring::Product<Algebra>(detail::as_any(A), {}, {identity, add, {}},
                                           detail::semiring::engine_for<gpu, Algebra>(A.executor())) {}
};

/// The product of a matrix with values: y[i] is the sum of multiply(a_ij, x[j]) over the entries of row i.
template <class T, class Add, class Multiply, class Value = T>
class SemiringProduct : public detail::semiring::Product<detail::semiring::Algebra<T, Add, Multiply, Value>> {
  using Algebra = detail::semiring::Algebra<T, Add, Multiply, Value>;

 public:
  /// Entry k of A has values[k]. The product shares them, and so sees them change.
  template <class Offset, class Column, bool gpu = detail::semiring::HasGpuKernels<Algebra>>
  SemiringProduct(const Pattern<Offset, Column>& A, const Array<Value>& values,
                  const T& identity = detail::semiring::default_identity<T, Add>(), const Add& add = {},
                  const Multiply& multiply = {})
      : detail::semiring::Product<Algebra>(detail::as_any(A), detail::semiring::share_values(values),
                                           {identity, add, multiply},
                                           detail::semiring::engine_for<gpu, Algebra>(A.executor())) {}

  template <std::same_as<Value> V, class I, bool gpu = detail::semiring::HasGpuKernels<Algebra>>
  explicit SemiringProduct(const Csr<V, I>& A, const T& identity = detail::semiring::default_identity<T, Add>(),
                           const Add& add = {}, const Multiply& multiply = {})
      : detail::semiring::Product<Algebra>(detail::as_any(pattern_of(A)), detail::semiring::share_values(A.values()),
                                           {identity, add, multiply},
                                           detail::semiring::engine_for<gpu, Algebra>(A.executor())) {}
};

}  // namespace

/// The same product in storage of its own, ordered so that x is read through the cache. It holds on to nothing of the
/// matrix, whose arrays can then be freed, and it doesn't see values change.
template <class Product>
  requires requires(Product product) { detail::semiring::Packer::pack(product); }
Product pack(Product product) {
  detail::semiring::Packer::pack(product);
  return product;
}

}  // namespace krylith
