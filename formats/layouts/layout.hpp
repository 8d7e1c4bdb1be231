#pragma once

#include <cstdint>

#include "core/memory/strided.hpp"

// A layout says where a format keeps each row. Products, inspections and conversions are written once against it.
//
//   struct Layout {
//     std::int64_t rows;
//     Row row(std::int64_t position) const;
//     std::int64_t target(std::int64_t position) const;  // which row of the matrix that is
//   };
//
//   struct Row {
//     I length;            // padding included
//     I column(I j) const;  // negative for padding
//     I slot(I j) const;    // where its value is; padding has one too
//   };

namespace krylith::detail {

/// A matrix as kernels see it.
template <class T, class Layout>
struct MatrixView : Layout {
  const T* values;
};

/// For a layout that keeps the rows in their order.
struct InOrder {
  constexpr std::int64_t target(std::int64_t position) const { return position; }
};

/// Calls visit(column, value) for each entry of the row at `position`.
template <class View, class Visit>
KRYLITH_PORTABLE void for_each_in_row(const View& A, std::int64_t position, const Visit& visit) {
  const auto row = A.row(position);
  for (auto j = decltype(row.length){0}; j < row.length; ++j) {
    if (const auto column = row.column(j); column >= 0) visit(column, A.values[row.slot(j)]);
  }
}

}  // namespace krylith::detail
