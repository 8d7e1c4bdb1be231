#pragma once

#include <algorithm>
#include <array>

#include "core/numbers/divisor.hpp"
#include "core/numbers/hash.hpp"
#include "core/numbers/sums.hpp"
#include "formats/conversion/pattern.hpp"

// The blocks of a canonical pattern. `rows` are its row_indices.

namespace krylith::detail {

struct BlockChoice {
  int size;
  double bytes_an_entry;
};

/// The block size that takes the least memory, judged from a fixed sample of the entries.
BlockChoice choose_block_size(const CsrPattern32& pattern, const Indices& rows, std::size_t value_bytes,
                              std::int64_t samples = 1 << 15);

/// The canonical pattern of the b x b blocks that hold an entry.
CsrPattern32 find_blocks(const CsrPattern32& pattern, const Indices& rows, int b);

/// The sizes that are tried when the caller names none.
inline constexpr int least_tried_block = 2;
inline constexpr int most_tried_block = 8;

/// Of entries: whether each is the first of its block. In a block that is larger than any tried, a few others pass too.
struct LeadsBlock {
  const std::int32_t* offsets;
  const std::int32_t* rows;
  const std::int32_t* columns;
  std::int32_t b;

  constexpr bool operator()(std::int32_t k) const {
    const std::int32_t i = rows[k];
    const std::int32_t left = columns[k] - columns[k] % b;
    if (k > offsets[i] && columns[k - 1] >= left) return false;
    for (std::int32_t above = i - 1; above >= i - std::min(i % b, most_tried_block - 1); --above) {
      const std::int32_t other = lower_bound(columns, offsets[above], offsets[above + 1], left);
      if (other < offsets[above + 1] && columns[other] - left < b) return false;
    }
    return true;
  }
};

/// By block size, from the least tried.
struct BlockCounts {
  std::array<std::int32_t, most_tried_block - least_tried_block + 1> of_size{};

  constexpr void operator+=(const BlockCounts& other) {
    for (std::size_t s = 0; s < of_size.size(); ++s) of_size[s] += other.of_size[s];
  }
};

/// Over samples: one entry at random from each `spacing`.
struct SampleBlocks {
  using Sums = BlockCounts;
  LeadsBlock leads;
  std::int64_t spacing;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto k = static_cast<std::int32_t>(sample * spacing + mix(sample) % spacing);
    LeadsBlock tried = leads;
    for (tried.b = least_tried_block; tried.b <= most_tried_block; ++tried.b) {
      sums.of_size[tried.b - least_tried_block] += tried(k);
    }
  }
};

/// Of a list of entries: the block row or the block column of each.
struct BlockOf {
  const std::int32_t* indices;
  const std::int32_t* entries;
  Divisor b;

  constexpr std::int32_t operator()(std::int32_t k) const { return b.quotient(indices[entries[k]]); }
};

/// Over block rows.
struct CountSlotsWithin {
  using Sums = Total;
  const std::int32_t* offsets;
  const std::int32_t* block_columns;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t b;

  constexpr void operator()(std::int64_t i, Sums& sums) const {
    for (std::int32_t k = offsets[i]; k < offsets[i + 1]; ++k) {
      sums.value += std::min(b, rows - i * b) * std::min(b, cols - block_columns[k] * b);
    }
  }
};

}  // namespace krylith::detail
