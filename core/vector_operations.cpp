#include <cmath>

#include "core/checks.hpp"
#include "core/cpu/blas.hpp"
#include "core/cuda/blas.hpp"
#include "core/elementwise.hpp"
#include "core/fill.hpp"
#include "core/instantiate.hpp"
#include "core/loops.hpp"
#include "krylith/dense.hpp"

namespace krylith {
namespace {

using namespace detail;

/// Calls work(blas, j) for each column j of x, with the vector operations of its executor.
template <class T, class Work>
void for_each_column(const Dense<T>& x, const Work& work) {
  const auto run = [&](auto blas) {
    for (std::int64_t j = 0; j < x.cols() && x.rows() > 0; ++j) work(blas, j);
  };
  if constexpr (has_cuda) {
    if (x.executor().is_gpu()) return run(cuda::Blas<Native<T>>{});
  }
  run(cpu::Blas<Native<T>>{});
}

/// An update entry by entry may be in place, but its operands may not be shifted against each other.
template <class T>
void check_update(const Dense<T>& x, const Dense<T>& y) {
  check_alike({"x", x}, {"y", y});
  check_writable({"y", y});
  if (x.data() != y.data() || x.strides() != y.strides()) check_apart({"x", x}, {"y", y});
}

}  // namespace

template <Scalar T>
void fill(Dense<T> x, std::type_identity_t<T> value) {
  check_writable({"x", x});
  const std::int64_t size = x.rows() * x.cols();
  if (is_contiguous(x)) return fill_adjacent(x.executor(), as_native(x.data()), size, to_native(value));
  for_each(x.executor(), size, Fill<Native<T>>{x.rows(), output(x), to_native(value)});
}

template <Scalar T>
void copy(const Dense<T>& x, Dense<T> y) {
  check_update(x, y);
  for_each(x.executor(), x.rows() * x.cols(), Copy<Native<T>>{x.rows(), input(x), output(y)});
}

template <Scalar T>
void scale(std::type_identity_t<T> alpha, Dense<T> x) {
  check_writable({"x", x});
  for_each_column(
      x, [&](auto blas, std::int64_t j) { blas.scale(x.executor(), x.rows(), to_native(alpha), output(x).column(j)); });
}

template <Scalar T>
void axpy(std::type_identity_t<T> alpha, const Dense<T>& x, Dense<T> y) {
  check_update(x, y);
  for_each_column(x, [&](auto blas, std::int64_t j) {
    blas.axpy(x.executor(), x.rows(), to_native(alpha), input(x).column(j), output(y).column(j));
  });
}

template <Scalar T>
T dot(const Dense<T>& x, const Dense<T>& y) {
  check_alike({"x", x}, {"y", y});
  Wide<Native<T>> sum = 0;
  for_each_column(x, [&](auto blas, std::int64_t j) {
    sum += wide(blas.dot(x.executor(), x.rows(), input(x).column(j), input(y).column(j)));
  });
  return to_public(static_cast<Native<T>>(sum));
}

template <Scalar T>
Real<T> norm(const Dense<T>& x) {
  long double total = 0;
  for_each_column(x, [&](auto blas, std::int64_t j) {
    total = std::hypot(total, blas.norm(x.executor(), x.rows(), input(x).column(j)));
  });
  return static_cast<Real<T>>(total);
}

#define KRYLITH_INSTANTIATE(T)                         \
  template void fill<T>(Dense<T>, T);                  \
  template void copy<T>(const Dense<T>&, Dense<T>);    \
  template void scale<T>(T, Dense<T>);                 \
  template void axpy<T>(T, const Dense<T>&, Dense<T>); \
  template T dot<T>(const Dense<T>&, const Dense<T>&); \
  template Real<T> norm<T>(const Dense<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
