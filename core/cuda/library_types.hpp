#pragma once

#include <library_types.h>

#include <cstdint>
#include <string>

#include "core/numbers/number.hpp"
#include "krylith/error.hpp"

// Our scalars as cuSPARSE knows them.

namespace krylith::detail::cuda {

template <class T>
inline constexpr cudaDataType data_type = std::is_same_v<Real<T>, float> ? (is_complex<T> ? CUDA_C_32F : CUDA_R_32F)
                                                                         : (is_complex<T> ? CUDA_C_64F : CUDA_R_64F);

/// Its complex types are aligned to their whole size, which std::complex doesn't promise.
template <class T>
T* aligned(T* pointer) {
  if (reinterpret_cast<std::uintptr_t>(pointer) % sizeof(T) != 0) {
    throw InvalidArgument("cuSPARSE needs these complex numbers aligned to " + std::to_string(sizeof(T)) +
                          " bytes; view aligned memory, or pass a copy");
  }
  return pointer;
}

/// A scalar that is passed by its address.
template <class T>
struct alignas(sizeof(T)) Aligned {
  T value;
};

}  // namespace krylith::detail::cuda
