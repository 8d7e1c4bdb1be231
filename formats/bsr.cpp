#include "krylith/bsr.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/conversion/blocks.hpp"
#include "formats/padded_matrix.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

using namespace detail;

constexpr Terms block_terms(IndexBase base) {
  return {"block_offsets", "block_columns", "block rows", "block columns", base};
}

/// Returns the block size.
std::int64_t check_shape(std::int64_t rows, std::int64_t cols, const BsrOptions& options) {
  constexpr int largest = 46'340;  // whose square fits 32 bits
  check_fits<std::int32_t>(rows, cols);
  if (options.block_size >= 1 && options.block_size <= largest) return options.block_size;
  throw InvalidArgument(fmt::format("block_size is {}, but must be from 1 to {}", options.block_size, largest));
}

BsrLayout layout_of(std::int64_t rows, std::int64_t cols, const CsrPattern32& blocks, BsrOptions options) {
  const auto [b, order] = options;
  const bool by_row = order == BlockOrder::row_major;
  return {{},
          rows,
          static_cast<std::int32_t>(cols),
          Divisor(b),
          by_row ? b : 1,
          by_row ? 1 : b,
          blocks.offsets.data(),
          blocks.columns.data()};
}

/// Without `entry_bits`, every slot within the matrix is an entry.
template <class T>
Bsr<T> make_bsr(std::int64_t rows, std::int64_t cols, std::int64_t nnz, const CsrPattern32& blocks, BsrOptions options,
                const std::optional<Indices>& entry_bits, const Array<T>& values) {
  Structure structure{
      .format = Format::bsr,
      .description = fmt::format("bsr, {0} x {0} {1}-major blocks, {2} entries in {3} slots", options.block_size,
                                 options.order == BlockOrder::row_major ? "row" : "column", nnz, values.size()),
      .rows = rows,
      .cols = cols,
      .nnz = nnz,
      .indices = {blocks.offsets, blocks.columns},
      .entry_bits = entry_bits};
  const int lanes = lanes_for({.rows = rows, .total = values.size()});
  return Access::make<Bsr<T>>(make_padded(std::move(structure), values, layout_of(rows, cols, blocks, options), lanes),
                              options, blocks.offsets, blocks.columns);
}

template <class T, class Value>
Bsr<T> view_blocks(const Executor& exec, std::int64_t rows, std::int64_t cols, const std::int32_t* block_offsets,
                   const std::int32_t* block_columns, Value* values, BsrOptions options, IndexBase base,
                   Validate validate) {
  const std::int64_t b = check_shape(rows, cols, options);
  const CsrPattern32 blocks = view_pattern(exec, ceil_div(rows, b), ceil_div(cols, b), block_offsets, block_columns,
                                           block_terms(base), validate);
  return Bsr<T>::from_arrays(rows, cols, blocks.offsets, blocks.columns,
                             view_array(exec, "values", values, blocks.nnz() * b * b, validate), options, Validate::no);
}

}  // namespace

template <Scalar T>
Bsr<T> Bsr<T>::from_arrays(std::int64_t rows, std::int64_t cols, Indices block_offsets, Indices block_columns,
                           Array<T> values, BsrOptions options, Validate validate) {
  return with_host_memory("making a matrix", [&] {
    const std::int64_t b = check_shape(rows, cols, options);
    const CsrPattern32 blocks{ceil_div(rows, b), ceil_div(cols, b), std::move(block_offsets), std::move(block_columns)};
    check_fits<std::int32_t>(rows, cols, values.size());
    check_same_executor("values", values.executor(), "block_offsets", blocks.executor());
    check_pattern(blocks, block_terms(IndexBase::zero), validate);
    if (values.size() != blocks.nnz() * b * b) {
      throw InvalidArgument(fmt::format("values has {0} elements, but {1} blocks of {2} x {2} need {3}", values.size(),
                                        blocks.nnz(), b, blocks.nnz() * b * b));
    }
    const Total entries = reduce(blocks.executor(), blocks.rows,
                                 CountSlotsWithin{blocks.offsets.data(), blocks.columns.data(), rows, cols, b});
    return make_bsr(rows, cols, entries.value, blocks, options, std::nullopt, values);
  });
}

template <Scalar T>
Bsr<T> Bsr<T>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, const std::int32_t* block_offsets,
                    const std::int32_t* block_columns, T* values, BsrOptions options, IndexBase base,
                    Validate validate) {
  return view_blocks<T>(exec, rows, cols, block_offsets, block_columns, values, options, base, validate);
}

template <Scalar T>
Bsr<T> Bsr<T>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, const std::int32_t* block_offsets,
                    const std::int32_t* block_columns, const T* values, BsrOptions options, IndexBase base,
                    Validate validate) {
  return view_blocks<T>(exec, rows, cols, block_offsets, block_columns, values, options, base, validate);
}

template <Scalar T>
Bsr<T> Bsr<T>::to(const Executor& exec) const {
  return with_host_memory("copying a matrix", [&] {
    const std::int64_t b = options_.block_size;
    const CsrPattern32 blocks{ceil_div(this->rows(), b), ceil_div(this->cols(), b), block_offsets_.to(exec),
                              block_columns_.to(exec)};
    std::optional<Indices> entry_bits = sparse_impl(*this).structure().entry_bits;
    if (entry_bits) entry_bits = entry_bits->to(exec);
    return make_bsr(this->rows(), this->cols(), this->nnz(), blocks, options_, entry_bits, this->values().to(exec));
  });
}

template <Scalar T>
Bsr<T> to_bsr(const Sparse<T>& A, BsrOptions options) {
  return with_host_memory("converting to bsr", [&] {
    const auto [pattern, rows, values] = list_distinct_entries(A);
    if (options.block_size == 0) options.block_size = choose_block_size(pattern, rows, sizeof(T)).size;
    const std::int64_t b = check_shape(A.rows(), A.cols(), options);
    const CsrPattern32 blocks = find_blocks(pattern, rows, options.block_size);
    const std::int64_t size = blocks.nnz() * b * b;
    check_padding(Format::bsr, pattern, size, sizeof(T));

    const Indices slots = tabulated(
        A.executor(), pattern.nnz(),
        SlotByColumn<BsrLayout>{layout_of(A.rows(), A.cols(), blocks, options), rows.data(), pattern.columns.data()});
    return make_bsr(A.rows(), A.cols(), pattern.nnz(), blocks, options, mark_entries(slots, size),
                    scattered(values, slots, size));
  });
}

#define KRYLITH_INSTANTIATE(T) \
  template class Bsr<T>;       \
  template Bsr<T> to_bsr(const Sparse<T>&, BsrOptions);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
