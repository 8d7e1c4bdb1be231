#pragma once

#include "formats/conversion/canonical.hpp"

// C = A B row by row (Gustavson, 1978), for canonical A and B. One pass counts each row's columns, a second lists them
// in order, and a third, which is all that a refresh needs, sums the values. An entry's terms are added in the order of
// A's columns, so the bits repeat.

namespace krylith::detail {

template <class T>
struct ProductValues {
  const T* A;
  const T* B;
  T* C;
};

namespace cpu {
CsrPattern32 product_pattern(const CsrPattern32& A, const CsrPattern32& B);

template <class T>
void sum_product(const CsrPattern32& A, const CsrPattern32& B, const CsrPattern32& C, ProductValues<T> values);
}  // namespace cpu

namespace cuda {
CsrPattern32 product_pattern(const CsrPattern32& A, const CsrPattern32& B);

/// `lengths` are those of C's rows.
template <class T>
void sum_product(const CsrPattern32& A, const CsrPattern32& B, const CsrPattern32& C, const RowLengths& lengths,
                 ProductValues<T> values);
}  // namespace cuda

}  // namespace krylith::detail
