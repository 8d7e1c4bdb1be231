#pragma once

#include <optional>

#include "core/ranks/routes.hpp"
#include "distributed/matrix/split_pattern.hpp"
#include "krylith/amg.hpp"

namespace krylith::detail::distributed {

/// Patches of each rank's rows, with a few orthonormal vectors on each. The ghosts' follow the rank's own.
struct Aggregates {
  /// Up to `count` on this rank. The vectors span the near-null vectors there, or else the constants.
  static Aggregates of(const SplitPattern& split, const Routes& routes, std::int64_t count,
                       const std::optional<AmgOptions::Vectors>& near_null_space);

  Partition partition;

  /// Each row's, counting over all ranks, or -1.
  std::vector<std::int64_t> of_row;

  /// Each has a value for each row. One is zero on an aggregate where it depends on those before it.
  std::vector<std::vector<double>> vectors;

  std::int64_t width() const { return std::ssize(vectors); }
};

}  // namespace krylith::detail::distributed
