#include <cmath>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/elementwise.hpp"
#include "core/loops/fill.hpp"
#include "core/loops/loops.hpp"
#include "krylith/dense.hpp"

namespace krylith {
namespace {

using namespace detail;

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
  for (std::int64_t j = 0; j < x.cols() && x.rows() > 0; ++j)
    for_each(x.executor(), x.rows(), blas::Scale<Native<T>>{to_native(alpha), output(x).column(j)});
}

template <Scalar T>
void axpy(std::type_identity_t<T> alpha, const Dense<T>& x, Dense<T> y) {
  check_update(x, y);
  for (std::int64_t j = 0; j < x.cols() && x.rows() > 0; ++j)
    for_each(x.executor(), x.rows(), blas::Axpy<Native<T>>{to_native(alpha), input(x).column(j), output(y).column(j)});
}

template <Scalar T>
T dot(const Dense<T>& x, const Dense<T>& y) {
  check_alike({"x", x}, {"y", y});
  Wide<Native<T>> sum = 0;
  for (std::int64_t j = 0; j < x.cols() && x.rows() > 0; ++j)
    sum += reduce(x.executor(), x.rows(), blas::Dot<Native<T>>{input(x).column(j), input(y).column(j)});
  return to_public(static_cast<Native<T>>(sum));
}

template <Scalar T>
Real<T> norm(const Dense<T>& x) {
  long double total = 0;
  for (std::int64_t j = 0; j < x.cols() && x.rows() > 0; ++j)
    total = std::hypot(total, reduce(x.executor(), x.rows(), blas::Norm<Native<T>>{input(x).column(j)}).value());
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
