#pragma once

#include "algebra/host_rows.hpp"
#include "core/ranks/ghosts.hpp"
#include "formats/host_csr.hpp"

namespace krylith::detail::distributed {

/// A rank's rows, with local columns: its own first, and then its ghosts.
struct SplitPattern {
  /// From rows on the host whose columns count over all ranks. The patterns come out on `exec`.
  static SplitPattern of(const HostIndices& offsets, const HostIndices& columns, const Partition& rows,
                         const Executor& exec);

  /// From sorted rows that have local columns already. It shares them.
  static SplitPattern of(const CsrPattern32& all, const Ghosts& ghosts);

  std::vector<std::int64_t> ghosts;  ///< their numbers over all ranks, sorted
  CsrPattern32 all;                  ///< every entry, in the caller's order
  CsrPattern32 own;                  ///< those in this rank's columns
  CsrPattern32 halo;                 ///< the rest, in the rows that have any, with the ghosts as its columns
  Array<std::int32_t> halo_rows;
};

}  // namespace krylith::detail::distributed
