#pragma once

#include <cstdint>

#include "formats/layouts/layout.hpp"

namespace krylith::detail {

template <class I>
struct CsrRow {
  const I* columns;
  I first;
  I length;

  constexpr I slot(I j) const { return first + j; }
  constexpr I column(I j) const { return columns[first + j]; }
};

/// A CSR matrix as kernels see it.
template <class T, class I>
struct CsrView : InOrder {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  const I* offsets;
  const I* columns;
  const T* values;

  constexpr CsrRow<I> row(std::int64_t i) const { return {columns, offsets[i], offsets[i + 1] - offsets[i]}; }
};

}  // namespace krylith::detail
