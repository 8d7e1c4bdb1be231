#pragma once

#include <cstddef>

#include "formats/conversion/pattern.hpp"

// Each takes a canonical pattern and its row_indices.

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

}  // namespace krylith::detail
