#pragma once

#include <optional>

#include "core/ranks/routes.hpp"
#include "distributed/matrix/split_pattern.hpp"

namespace krylith::detail::distributed {

/// A rank's rows and some layers of their neighbours, in the order of the whole matrix, so that a band stays a band.
struct Overlap {
  /// Without `layers`, it takes as many as are cheap. A layer holds whole nodes of `block_size` rows.
  static Overlap of(Ranks& comm, const Partition& rows, const SplitPattern& split, std::optional<int> layers,
                    int block_size);

  Routes rows;
  Routes entries;
  std::int64_t below;  ///< the ghost rows that come before this rank's
  CsrPattern32 pattern;

  /// For each entry, its place among the rank's values, or beyond those among the ghost entries.
  Indices sources;
};

/// How much each row of a subdomain counts. The squares of a row's weights on all ranks add up to 1.
///
/// They decay harmonically across the overlap, with A's entries as conductances. Rows that are tightly coupled thus get
/// equal weights; a decay by distance alone can cost five times the iterations where coefficients jump.
std::vector<double> subdomain_weights(const Overlap& overlap, const HostCsr& own_rows, const HostCsr& subdomain,
                                      const Executor& exec);

}  // namespace krylith::detail::distributed
