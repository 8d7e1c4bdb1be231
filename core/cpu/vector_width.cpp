#include "core/cpu/vector_width.hpp"

namespace krylith::detail::cpu {
namespace {

VectorWidth widest() {
#ifdef __x86_64__
  __builtin_cpu_init();  // a caller's static initialiser may get here before the compiler's own
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return has_avx512 ? VectorWidth::avx512 : VectorWidth::avx2;
  }
#endif
  return VectorWidth::baseline;
}

}  // namespace

VectorWidth& vector_width() {
  static VectorWidth width = widest();
  return width;
}

}  // namespace krylith::detail::cpu
