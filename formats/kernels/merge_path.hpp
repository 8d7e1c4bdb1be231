#pragma once

#include <cstdint>

#include "core/loops/loops.hpp"
#include "krylith/array.hpp"
#include "krylith/detail/merge_search.hpp"

namespace krylith::detail {

template <class I>
struct FindFirstRows {
  const I* offsets;
  std::int64_t rows;
  std::int64_t length;
  std::int64_t* first_rows;

  constexpr void operator()(std::int64_t piece) const {
    first_rows[piece] = rows_ended_within(piece * length, offsets + 1, rows);
  }
};

/// The merge path cut into pieces of equal length, as kernels see it.
struct Pieces {
  std::int64_t count;
  std::int64_t length;
  std::int64_t items;
  const std::int64_t* first_rows;

  /// Where a piece begins. The piece after the last begins at the end of the matrix.
  constexpr std::int64_t first_row(std::int64_t piece) const { return first_rows[piece]; }
  constexpr std::int64_t first_entry(std::int64_t piece) const {
    return (piece < count ? piece * length : items) - first_rows[piece];
  }
};

class MergePath {
 public:
  template <class I>
  MergePath(const Executor& exec, const I* offsets, std::int64_t rows, std::int64_t nnz, std::int64_t piece_length)
      : length_(piece_length),
        items_(rows + nnz),
        first_rows_(Array<std::int64_t>::uninitialized(exec, ceil_div(items_, length_) + 1)) {
    for_each(exec, first_rows_.size(), FindFirstRows<I>{offsets, rows, length_, first_rows_.data()});
  }

  Pieces pieces() const { return {first_rows_.size() - 1, length_, items_, first_rows_.data()}; }

 private:
  std::int64_t length_;
  std::int64_t items_;
  Array<std::int64_t> first_rows_;
};

}  // namespace krylith::detail
