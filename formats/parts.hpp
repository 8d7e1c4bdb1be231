#pragma once

#include "formats/conversion/pattern.hpp"
#include "formats/layouts/padded.hpp"
#include "krylith/coo.hpp"
#include "krylith/ell.hpp"

// ELL and COO matrices around finished arrays, which is how HYB makes its parts.

namespace krylith::detail {

/// Where ELL keeps things, before it has any columns.
struct EllShape {
  EllShape(const Executor& exec, std::int64_t its_rows, std::int64_t width);

  SlicedLayout layout(const std::int32_t* columns = nullptr) const;

  std::int64_t rows;
  Indices offsets;  ///< of its single slice
};

template <Scalar T>
Ell<T> make_ell(const EllShape& shape, std::int64_t cols, std::int64_t nnz, const Indices& columns,
                const Array<T>& values);

/// `by_row` is the list, grouped by row.
template <Scalar T>
Coo<T> make_coo(const CsrPattern32& by_row, const Indices& row_indices, const Indices& columns, const Array<T>& values);

}  // namespace krylith::detail
