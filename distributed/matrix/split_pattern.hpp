#pragma once

#include "distributed/matrix/partition.hpp"
#include "formats/conversion/pattern.hpp"
#include "formats/host_csr.hpp"

namespace krylith::detail::distributed {

/// Built on the host, row by row.
struct GrowingPattern {
  std::vector<std::int32_t> offsets = {0};
  std::vector<std::int32_t> columns;

  void add(std::int64_t column) { columns.push_back(static_cast<std::int32_t>(column)); }
  void end_row() { offsets.push_back(static_cast<std::int32_t>(columns.size())); }

  CsrPattern32 finish(const Executor& exec, std::int64_t cols) {
    const std::int64_t rows = std::ssize(offsets) - 1;
    return {rows, cols, Array<std::int32_t>::from_vector(exec, std::move(offsets)),
            Array<std::int32_t>::from_vector(exec, std::move(columns))};
  }
};

/// The array itself, or a copy.
template <class X>
Array<X> host_array(const Array<X>& array) {
  return array.executor().is_gpu() ? array.to(Executor::cpu()) : array;
}

/// A rank's rows, with local columns: its own first, and then its ghosts.
struct SplitPattern {
  /// From rows on the host whose columns count over all ranks. The patterns come out on `exec`.
  static SplitPattern of(const HostIndices& offsets, const HostIndices& columns, const Partition& rows,
                         const Executor& exec);

  std::vector<std::int64_t> ghosts;  ///< their numbers over all ranks, sorted
  CsrPattern32 all;                  ///< every entry, in the caller's order
  CsrPattern32 own;                  ///< those in this rank's columns
  CsrPattern32 halo;                 ///< the rest, in the rows that have any, with the ghosts as its columns
  Array<std::int32_t> halo_rows;
};

}  // namespace krylith::detail::distributed
