#pragma once

#include "core/loops/loops.hpp"
#include "formats/conversion/pattern.hpp"

namespace krylith::detail {

/// Over runs of entries. Each run searches for its first row, so the work is even however uneven the rows.
template <class I, class Body>
struct OverEntries {
  const I* offsets;
  std::int64_t rows;
  std::int64_t nnz;
  std::int64_t run_length;
  Body body;

  KRYLITH_PORTABLE void operator()(std::int64_t run) const {
    const std::int64_t end = std::min(nnz, (run + 1) * run_length);
    std::int64_t row = 0;
    for (std::int64_t k = run * run_length; k < end; ++k) {
      if (offsets[row + 1] <= k) ++row;
      if (offsets[row + 1] <= k) row = lower_bound(offsets + 1, row, rows, k + 1);
      body(static_cast<I>(row), static_cast<I>(k));
    }
  }
};

/// Enqueues body(row, k) for each entry k of the rows that `offsets` delimit.
template <class I, class Body>
void for_each_entry(const Array<I>& offsets, std::int64_t nnz, const Body& body) {
  // On a GPU, neighbouring threads must stay close in memory.
  const std::int64_t run_length = offsets.executor().is_gpu() ? 4 : 64;
  for_each(offsets.executor(), ceil_div(nnz, run_length),
           OverEntries<I, Body>{offsets.data(), offsets.size() - 1, nnz, run_length, body});
}

}  // namespace krylith::detail

/// Compiles a body for the GPU, as the macros of core/cuda/loops.cuh do.
#define KRYLITH_COMPILE_FOR_EACH_ENTRY(I, ...) KRYLITH_COMPILE_FOR_EACH(OverEntries<I, __VA_ARGS__>)
