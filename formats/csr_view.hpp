#pragma once

#include <cstdint>

namespace krylith::detail {

/// A CSR matrix as kernels see it.
template <class T, class I>
struct CsrView {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  const I* offsets;
  const I* columns;
  const T* values;
};

}  // namespace krylith::detail
