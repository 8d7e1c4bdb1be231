#pragma once

#include "krylith/scalar.hpp"

// The library is compiled for any machine of its architecture. On x86-64, the loops that gain from wider vectors are
// compiled again for AVX2 and AVX-512. Sums have fixed lanes and nothing is contracted, so all give the same bits.

namespace krylith::detail::cpu {

enum class VectorWidth { baseline, avx2, avx512 };

/// The widest that this processor has. Tests lower it, to run the other copies too.
VectorWidth& vector_width();

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(const Work& work) {
  return work();
}

template <class Work>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2_alone(const Work& work) {
  return work();
}

template <class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] auto with_avx512(const Work& work) {
  return work();
}
#endif

/// Calls `work` on scalars T, compiled with all that it calls for `vector_width()`. It must start no threads itself.
template <class T, class Work>
auto vectorised(const Work& work) {
#ifdef __x86_64__
  // GCC 12 fuses a vectorised complex multiplication even when told not to contract, which would change the bits. So it
  // gets no instructions that could, and AVX-512 has them.
  if constexpr (is_complex<T>) {
    if (vector_width() != VectorWidth::baseline) return with_avx2_alone(work);
  } else {
    if (vector_width() == VectorWidth::avx512) return with_avx512(work);
    if (vector_width() == VectorWidth::avx2) return with_avx2(work);
  }
#endif
  return work();
}

}  // namespace krylith::detail::cpu
