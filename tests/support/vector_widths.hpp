#pragma once

#include <algorithm>

#include "core/cpu/vector_width.hpp"

namespace krylith::test {

/// Calls `check` with the library held to SSE2, and then to AVX2 if the processor has it.
template <class Check>
void at_narrower_widths(const Check& check) {
  using detail::cpu::vector_width;
  using detail::cpu::VectorWidth;
  const VectorWidth widest = vector_width();
  for (const VectorWidth width : {VectorWidth::baseline, VectorWidth::avx2}) {
    vector_width() = std::min(width, widest);
    check();
  }
  vector_width() = widest;
}

}  // namespace krylith::test
