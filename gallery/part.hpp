#pragma once

#include <cstdint>
#include <string_view>

#include "krylith/csr.hpp"

namespace krylith::detail {

/// Some consecutive rows of a square matrix.
struct RowRange {
  std::int64_t first;
  std::int64_t end;
  std::int64_t order;

  std::int64_t count() const { return end - first; }
  bool contains(std::int64_t row) const { return row >= first && row < end; }
  RowRange times(std::int64_t factor) const { return {factor * first, factor * end, factor * order}; }
};

/// One of so many equal stretches of rows.
struct Part {
  int index = 0;
  int count = 1;

  RowRange of(std::int64_t order) const { return {order * index / count, order * (index + 1) / count, order}; }
};

/// Those rows of a gallery matrix, with all its columns.
template <Scalar T, Index I>
Csr<T, I> gallery_part(std::string_view name, std::int64_t size, Part part, const Executor& exec);

/// The unknowns of each node.
int gallery_block_size(std::string_view name);

}  // namespace krylith::detail
