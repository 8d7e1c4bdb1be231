#pragma once

#include <atomic>
#include <cstdint>

#include "core/portable.hpp"

namespace krylith::detail {

/// Over entries. Diagonals count from the bottom left corner.
struct FlagDiagonals {
  const std::int32_t* rows;
  const std::int32_t* columns;
  std::int64_t main_diagonal;
  std::int32_t* flags;

  /// Many threads raise the same flag. Looking first keeps its cache line shared.
  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
#ifdef __CUDA_ARCH__
    std::int32_t& flag = flags[main_diagonal + columns[k] - rows[k]];
    if (flag == 0) flag = 1;
#else
    const std::atomic_ref flag(flags[main_diagonal + columns[k] - rows[k]]);
    if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
#endif
  }
};

}  // namespace krylith::detail
