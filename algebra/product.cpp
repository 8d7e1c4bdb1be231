#include "algebra/product.hpp"

#include <fmt/format.h>

#include "algebra/derived.hpp"
#include "core/checks.hpp"

namespace krylith {
namespace detail {
namespace {

CsrPattern32 product_pattern(const CsrPattern32& A, const CsrPattern32& B) {
  if constexpr (has_cuda) {
    if (A.executor().is_gpu()) return cuda::product_pattern(A, B);
  }
  return cpu::product_pattern(A, B);
}

}  // namespace
}  // namespace detail

template <Scalar T>
Csr<T> multiply(const Sparse<T>& A, const Sparse<T>& B) {
  using namespace detail;
  check_same_executor("B", B.executor(), "A", A.executor());
  if (A.cols() != B.rows()) {
    throw InvalidArgument(
        fmt::format("multiply needs as many rows in B as columns in A, but A is {} x {} and B is {} x {}", A.rows(),
                    A.cols(), B.rows(), B.cols()));
  }
  return with_host_memory("multiplying matrices", [&] {
    const CanonicalRows<Native<T>> left(A, "multiply");
    const CanonicalRows<Native<T>> right(B, "multiply");
    const CsrPattern32 pattern = product_pattern(left.pattern(), right.pattern());
    const RowLengths lengths = row_lengths(pattern);
    return derived<T>(pattern, {A, B}, [=](Array<T> sums) {
      if (lengths.total == 0) return;
      const Array<T> of_left = left.values_in_order();
      const Array<T> of_right = right.values_in_order();
      const ProductValues<Native<T>> values{as_native(of_left.data()), as_native(of_right.data()),
                                            as_native(sums.data())};
      if constexpr (has_cuda) {
        if (sums.executor().is_gpu())
          return cuda::sum_product(left.pattern(), right.pattern(), pattern, lengths, values);
      }
      cpu::sum_product(left.pattern(), right.pattern(), pattern, values);
    });
  });
}

#define KRYLITH_INSTANTIATE(T) template Csr<T> multiply(const Sparse<T>&, const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
