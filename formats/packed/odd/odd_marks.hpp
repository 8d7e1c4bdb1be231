#pragma once

#include <bit>
#include <cstdint>

#include "core/loops/indices.hpp"
#include "core/portable.hpp"

namespace krylith::detail::packed {

/// Which of 32 neighbouring rows have odd entries. It lets a GPU's thread find its row in their list without a search.
struct alignas(8) OddMarks {
  static constexpr int span = 32;

  std::uint32_t bits;
  std::int32_t before;  ///< how many earlier rows have any

  /// Row i's place in the list, or -1.
  KRYLITH_PORTABLE int place_of(std::int64_t i) const {
    const std::uint32_t own = 1U << (static_cast<std::uint32_t>(i) % span);
#ifdef __CUDA_ARCH__
    const int below = __popc(bits & (own - 1));
#else
    const int below = std::popcount(bits & (own - 1));
#endif
    return (bits & own) == 0 ? -1 : before + below;
  }
};

/// Over the marks, given that list.
struct MarkOddRows {
  const std::int32_t* rows;
  std::int32_t count;
  OddMarks* marks;

  constexpr void operator()(std::int64_t m) const {
    OddMarks own{0, lower_bound(rows, 0, count, m * OddMarks::span)};
    for (std::int32_t r = own.before; r < count && rows[r] / OddMarks::span == m; ++r) {
      own.bits |= 1U << (rows[r] % OddMarks::span);
    }
    marks[m] = own;
  }
};

}  // namespace krylith::detail::packed
