#pragma once

#include "formats/conversion/pattern.hpp"
#include "krylith/sparse.hpp"

// Where every conversion starts: the entries of a matrix in any format, row by row.

namespace krylith::detail {

/// It may share the arrays of a matrix.
template <Scalar T>
struct EntryList {
  CsrPattern32 pattern;  ///< has no sources
  Indices rows;
  Array<T> values;
};

template <Scalar T>
EntryList<T> list_entries(const Sparse<T>& A);

/// With each row sorted by column, and repeats added up in the order that they are stored.
template <Scalar T>
EntryList<T> list_distinct_entries(const Sparse<T>& A);

}  // namespace krylith::detail
