#pragma once

#include <cstdint>

#include "krylith/csr.hpp"

namespace krylith {

struct SellOptions {
  /// The rows in a slice.
  int slice = 32;

  /// 1, 2, 4, 8, 16 or 32 GPU threads share a row, and widths are multiples of it. 0 chooses from the row lengths.
  int threads_per_row = 0;

  /// Within each run of so many rows, the longer ones go first, which saves padding. 1 keeps the order.
  std::int64_t sort_window = 1;
};

/// A matrix in padded slices: SELL-P of Anzt, Tomov and Dongarra (2014). With h = options().slice, entry j of the row
/// at position p is at slice_offsets[p / h] + j * h + p % h of `columns` and `values`. The last slice is h rows high
/// too. Padding follows a row's entries, has the column -1, and is never multiplied.
template <Scalar T>
class Sell : public Sparse<T> {
 public:
  /// With `threads_per_row` as chosen.
  const SellOptions& options() const { return options_; }

  const Array<std::int32_t>& slice_offsets() const { return slice_offsets_; }
  const Array<std::int32_t>& columns() const { return columns_; }

  /// The row at each position. Empty without a sorting window, when position p holds row p.
  const Array<std::int32_t>& row_order() const { return row_order_; }

  /// A copy on `exec`.
  Sell to(const Executor& exec) const;

 private:
  friend struct detail::Access;
  Sell(Sparse<T>::Impl impl, SellOptions options, Array<std::int32_t> slice_offsets, Array<std::int32_t> columns,
       Array<std::int32_t> row_order)
      : Sparse<T>(std::move(impl)),
        options_(options),
        slice_offsets_(std::move(slice_offsets)),
        columns_(std::move(columns)),
        row_order_(std::move(row_order)) {}

  SellOptions options_;
  Array<std::int32_t> slice_offsets_;
  Array<std::int32_t> columns_;
  Array<std::int32_t> row_order_;
};

/// A copy of any matrix.
template <Scalar T>
Sell<T> to_sell(const Sparse<T>& A, SellOptions options = {});

template <Scalar T>
Sell<T> transpose(const Sell<T>& A) {
  return to_sell(transpose(to_csr(A)), A.options());
}

template <Scalar T>
Sell<T> conjugate_transpose(const Sell<T>& A) {
  return to_sell(conjugate_transpose(to_csr(A)), A.options());
}

}  // namespace krylith
