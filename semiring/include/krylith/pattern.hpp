#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "krylith/array.hpp"
#include "krylith/csr.hpp"

namespace krylith {

/// What a pattern's offsets and columns may be.
template <class I>
concept PatternIndex = Index<I> || std::same_as<I, std::uint32_t> || std::same_as<I, std::uint64_t>;

namespace detail {

using AnyIndices = std::variant<Array<std::int32_t>, Array<std::uint32_t>, Array<std::int64_t>, Array<std::uint64_t>>;

/// A Pattern of any index types, as the compiled library takes it.
struct AnyPattern {
  std::int64_t rows;
  std::int64_t cols;
  AnyIndices offsets;
  AnyIndices columns;

  const Executor& executor() const;
  std::int64_t nnz() const;
};

/// The last of the caller's offsets.
template <PatternIndex I>
std::int64_t count_entries(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                           Validate validate);

void check_pattern(const AnyPattern& A, Validate validate);

/// Fills the arrays of `result`, which have the right sizes.
void transpose_into(const AnyPattern& A, AnyPattern result);

template <class I>
using Narrow = std::conditional_t<std::is_signed_v<I>, std::int32_t, std::uint32_t>;

}  // namespace detail

/// Where a matrix's entries are, without values: row i has the columns from row_offsets[i] up to row_offsets[i + 1].
/// Indices start at 0. A row's columns may be in any order, and a repeated one counts each time.
/// There are fewer than 2^31 - 1 rows and columns. krylith/semiring.hpp has the products.
template <PatternIndex Offset = std::int32_t, PatternIndex Column = detail::Narrow<Offset>>
class Pattern {
 public:
  /// The caller's arrays, in the executor's memory. They must outlive the pattern and whatever shares them.
  static Pattern view(const Executor& exec, std::int64_t rows, std::int64_t cols, const Offset* row_offsets,
                      const Column* columns, Validate validate = Validate::yes) {
    const std::int64_t nnz = detail::count_entries(exec, rows, cols, row_offsets, validate);
    return from_arrays(rows, cols, Array<Offset>::view(exec, row_offsets, rows + 1, Validate::no),
                       Array<Column>::view(exec, columns, nnz, Validate::no), validate);
  }

  /// The same, for columns that differ from Column only in having a sign or not.
  template <PatternIndex Other>
    requires(sizeof(Other) == sizeof(Column))
  static Pattern view(const Executor& exec, std::int64_t rows, std::int64_t cols, const Offset* row_offsets,
                      const Other* columns, Validate validate = Validate::yes) {
    return view(exec, rows, cols, row_offsets, reinterpret_cast<const Column*>(columns), validate);
  }

  /// Takes over the vectors on the host, and uploads them to a GPU.
  static Pattern from_vectors(const Executor& exec, std::int64_t rows, std::int64_t cols,
                              std::vector<Offset> row_offsets, std::vector<Column> columns) {
    return from_arrays(rows, cols, Array<Offset>::from_vector(exec, std::move(row_offsets)),
                       Array<Column>::from_vector(exec, std::move(columns)));
  }

  /// Shares two arrays that are on one executor.
  static Pattern from_arrays(std::int64_t rows, std::int64_t cols, Array<Offset> row_offsets, Array<Column> columns,
                             Validate validate = Validate::yes) {
    Pattern A({rows, cols, std::move(row_offsets), std::move(columns)});
    detail::check_pattern(A.any_, validate);
    return A;
  }

  const Executor& executor() const { return any_.executor(); }
  std::int64_t rows() const { return any_.rows; }
  std::int64_t cols() const { return any_.cols; }
  std::int64_t nnz() const { return any_.nnz(); }

  /// The size of its two arrays.
  std::int64_t bytes() const { return (rows() + 1) * sizeof(Offset) + nnz() * sizeof(Column); }

  const Array<Offset>& row_offsets() const { return std::get<Array<Offset>>(any_.offsets); }
  const Array<Column>& columns() const { return std::get<Array<Column>>(any_.columns); }

  /// A copy on `exec`.
  Pattern to(const Executor& exec) const {
    return Pattern({rows(), cols(), row_offsets().to(exec), columns().to(exec)});
  }

 private:
  explicit Pattern(detail::AnyPattern any) : any_(std::move(any)) {}

  detail::AnyPattern any_;
};

/// Shares A's indices. Entries that are stored as zeros are in it too.
template <Scalar T, Index I>
Pattern<I, I> pattern_of(const Csr<T, I>& A) {
  return Pattern<I, I>::from_arrays(A.rows(), A.cols(), A.row_offsets(), A.columns(), Validate::no);
}

namespace detail {
template <class Offset, class Column>
AnyPattern as_any(const Pattern<Offset, Column>& A) {
  return {A.rows(), A.cols(), A.row_offsets(), A.columns()};
}
}  // namespace detail

/// A new pattern on A's executor, whose rows are sorted by column.
template <PatternIndex Offset, PatternIndex Column>
Pattern<Offset, Column> transpose(const Pattern<Offset, Column>& A) {
  const auto offsets = Array<Offset>::uninitialized(A.executor(), A.cols() + 1);
  const auto columns = Array<Column>::uninitialized(A.executor(), A.nnz());
  detail::transpose_into(detail::as_any(A), {A.cols(), A.rows(), offsets, columns});
  return Pattern<Offset, Column>::from_arrays(A.cols(), A.rows(), offsets, columns, Validate::no);
}

}  // namespace krylith
