#pragma once

#include <cstdint>

// It is compiled once for each instruction set, so it must define nothing that the linker could share between them.

namespace krylith::detail::multifrontal {

/// C -= A B^T, for column-major matrices of one of the public scalar types.
template <class T>
struct DenseProduct {
  std::int32_t rows;
  std::int32_t columns;
  std::int32_t depth;
  const T* A;
  std::int32_t pitch_of_A;
  const T* B;
  std::int32_t pitch_of_B;
  T* C;
  std::int32_t pitch_of_C;
  bool is_lower = false;  ///< nothing above C's diagonal is touched
};

/// On the calling thread, for vectors of so many bits.
template <int Bits, class T>
void subtract_product(const DenseProduct<T>& product);

}  // namespace krylith::detail::multifrontal
