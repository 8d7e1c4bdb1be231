#pragma once

#include <cstdint>
#include <type_traits>

#include "formats/conversion/pattern.hpp"
#include "krylith/sparse.hpp"

// The checks on a caller's arrays. Each throws an InvalidArgument that names the first fault.

namespace krylith::detail {

/// What the caller calls compressed arrays and their dimensions, so that a message is in the caller's terms.
struct Terms {
  const char* offsets = "row_offsets";
  const char* indices = "columns";
  const char* rows = "rows";
  const char* cols = "columns";
  IndexBase base = IndexBase::zero;
  bool takes_base = true;
};

/// That a matrix of this size can be indexed with I.
template <Index I>
void check_fits(std::int64_t rows, std::int64_t cols, std::int64_t nnz = 0);

void check_same_size(const char* name, std::int64_t size, const char* other_name, std::int64_t other_size);

void check_offset_count(std::int64_t count, std::int64_t rows, const Terms& terms);

/// The last of zero-based offsets, which mustn't be negative.
template <std::integral I>
std::int64_t entries_under(const Array<I>& offsets, const Terms& terms);

/// That zero-based offsets rise from 0 to `nnz`.
template <std::integral I>
void check_offsets(const Array<I>& offsets, std::int64_t nnz, const Terms& terms);

/// That zero-based indices lie below `limit`, a count of `unit`.
template <std::integral I>
void check_indices(const char* name, const Array<I>& indices, std::int64_t limit, const char* unit, IndexBase base);

/// Always checks the arrays' sizes, and with Validate::yes their content too.
template <Index I>
void check_pattern(const CsrPattern<I>& pattern, const Terms& terms, Validate validate);

template <class Element>
auto view_array(const Executor& exec, const char* name, Element* data, std::int64_t size, Validate validate) {
  if (validate == Validate::yes) check_pointer(exec, name, data, size, alignof(Element));
  return Array<std::remove_const_t<Element>>::view(exec, data, size, Validate::no);
}

template <Index I>
Array<I> zero_based(const Array<I>& indices, IndexBase base) {
  return base == IndexBase::zero ? indices : shifted<I>(indices, -1);
}

/// The caller's compressed arrays, checked. They are shared if they are zero-based.
template <Index I>
CsrPattern<I> view_pattern(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* offsets,
                           const I* indices, const Terms& terms, Validate validate);

}  // namespace krylith::detail
