#pragma once

#include <cstdint>

#include "krylith/csr.hpp"

namespace krylith {

/// How the entries of a block follow one another.
enum class BlockOrder { row_major, column_major };

struct BsrOptions {
  /// The rows and the columns of a block. For `to_bsr`, 0 chooses the size from 2 to 8 that takes the least memory.
  int block_size = 0;
  BlockOrder order = BlockOrder::row_major;
};

/// A matrix in compressed rows of b x b blocks. Block row i holds blocks block_offsets[i] up to block_offsets[i + 1].
/// Block k starts at column b * block_columns[k], and its entry (r, c) is values[k * b * b + r * b + c], with r and c
/// swapped if it is column-major. Where b doesn't divide the size, what lies beyond the edge is ignored, and vectors
/// keep their own length. The zeros that fill a block are multiplied like entries, so an infinite x gives NaNs there.
template <Scalar T>
class Bsr : public Sparse<T> {
 public:
  /// Shares three arrays that are on one executor. `rows` and `cols` count entries, not blocks.
  static Bsr from_arrays(std::int64_t rows, std::int64_t cols, Array<std::int32_t> block_offsets,
                         Array<std::int32_t> block_columns, Array<T> values, BsrOptions options,
                         Validate validate = Validate::yes);

  /// The caller's arrays, in the executor's memory. They must outlive the matrix and whatever shares them.
  static Bsr view(const Executor& exec, std::int64_t rows, std::int64_t cols, const std::int32_t* block_offsets,
                  const std::int32_t* block_columns, T* values, BsrOptions options, IndexBase base = IndexBase::zero,
                  Validate validate = Validate::yes);

  /// The same, read-only.
  static Bsr view(const Executor& exec, std::int64_t rows, std::int64_t cols, const std::int32_t* block_offsets,
                  const std::int32_t* block_columns, const T* values, BsrOptions options,
                  IndexBase base = IndexBase::zero, Validate validate = Validate::yes);

  /// With `block_size` as chosen.
  const BsrOptions& options() const { return options_; }

  const Array<std::int32_t>& block_offsets() const { return block_offsets_; }
  const Array<std::int32_t>& block_columns() const { return block_columns_; }

  /// A copy on `exec`.
  Bsr to(const Executor& exec) const;

 private:
  friend struct detail::Access;
  Bsr(Sparse<T>::Impl impl, BsrOptions options, Array<std::int32_t> block_offsets, Array<std::int32_t> block_columns)
      : Sparse<T>(std::move(impl)),
        options_(options),
        block_offsets_(std::move(block_offsets)),
        block_columns_(std::move(block_columns)) {}

  BsrOptions options_;
  Array<std::int32_t> block_offsets_;
  Array<std::int32_t> block_columns_;
};

/// A copy of any matrix, with repeats added up.
template <Scalar T>
Bsr<T> to_bsr(const Sparse<T>& A, BsrOptions options = {});

template <Scalar T>
Bsr<T> transpose(const Bsr<T>& A) {
  return to_bsr(transpose(to_csr(A)), A.options());
}

template <Scalar T>
Bsr<T> conjugate_transpose(const Bsr<T>& A) {
  return to_bsr(conjugate_transpose(to_csr(A)), A.options());
}

}  // namespace krylith
