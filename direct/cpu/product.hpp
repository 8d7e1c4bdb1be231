#pragma once

#include "core/cpu/vector_width.hpp"
#include "core/numbers/number.hpp"
#include "direct/dense/dense_product.hpp"

namespace krylith::detail::multifrontal::on_cpu {

/// For a native scalar, by the widest vectors that the processor has.
template <class F>
void subtract_product(const DenseProduct<F>& native) {
  const auto& [rows, columns, depth, A, pitch_of_A, B, pitch_of_B, C, pitch_of_C, is_lower] = native;
  const DenseProduct<Public<F>> product{rows,         columns,    depth,        as_public(A), pitch_of_A,
                                        as_public(B), pitch_of_B, as_public(C), pitch_of_C,   is_lower};
#ifdef __x86_64__
  if (cpu::vector_width() == cpu::VectorWidth::avx512) return multifrontal::subtract_product<512>(product);
  if (cpu::vector_width() == cpu::VectorWidth::avx2) return multifrontal::subtract_product<256>(product);
#endif
  multifrontal::subtract_product<128>(product);
}

}  // namespace krylith::detail::multifrontal::on_cpu
