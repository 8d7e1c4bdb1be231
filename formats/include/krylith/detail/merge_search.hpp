#pragma once

// Merrill and Garland's merge path (2016) lists a CSR matrix as one sequence of items: each row's entries, then that
// row's end. Equal lengths of it are equal work, however uneven the rows.

namespace krylith::detail {

/// How many rows have ended within the first `items` items. row_ends[i] is the number of entries in rows 0 to i.
template <class N, class Ends>
constexpr N rows_ended_within(N items, Ends row_ends, N rows) {
  N low = 0;
  N high = rows < items ? rows : items;
  while (low < high) {
    const N middle = low + (high - low) / 2;
    if (row_ends[middle] + middle < items) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace krylith::detail
