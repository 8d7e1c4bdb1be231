#include "distributed/matrix/split_pattern.hpp"

#include <fmt/format.h>

#include <limits>

#include "algebra/selection.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::distributed {

SplitPattern SplitPattern::of(const HostIndices& offsets, const HostIndices& columns, const Partition& rows,
                              const Executor& exec) {
  const std::int64_t n = rows.count();
  if (n + columns.size() > std::numeric_limits<std::int32_t>::max()) {
    throw InvalidArgument(
        fmt::format("a rank takes fewer than 2^31 rows and entries together, but has {} and {}; use more ranks", n,
                    columns.size()));
  }
  std::vector<std::int64_t> ghosts;
  for (std::int64_t k = 0; k < columns.size(); ++k) {
    if (!rows.owns(columns[k])) ghosts.push_back(columns[k]);
  }
  GrowingPattern all;
  GrowingPattern own;
  GrowingPattern halo;
  all.columns.reserve(columns.size());
  own.columns.reserve(columns.size() - ghosts.size());
  halo.columns.reserve(ghosts.size());
  sort_without_repeats(ghosts);
  const PlaceFinder place_of(ghosts);

  std::vector<std::int32_t> halo_rows;
  for (std::int32_t i = 0; i < n; ++i) {
    for (std::int64_t k = offsets[i]; k < offsets[i + 1]; ++k) {
      const bool is_own = rows.owns(columns[k]);
      const std::int64_t column = is_own ? columns[k] - rows.first() : place_of(ghosts, columns[k]);
      (is_own ? own : halo).add(column);
      all.add(is_own ? column : n + column);
    }
    all.end_row();
    own.end_row();
    if (std::ssize(halo.columns) == halo.offsets.back()) continue;
    halo.end_row();
    halo_rows.push_back(i);
  }
  return {ghosts, all.finish(exec, n + std::ssize(ghosts)), own.finish(exec, n), halo.finish(exec, std::ssize(ghosts)),
          Array<std::int32_t>::from_vector(exec, std::move(halo_rows))};
}

SplitPattern SplitPattern::of(const CsrPattern32& all, const Ghosts& ghosts) {
  const Executor& exec = all.executor();
  CsrPattern32 own = block_of(all, nullptr, {0, all.rows}, {0, all.rows});
  CsrPattern32 halo = block_of(all, nullptr, {0, all.rows}, {all.rows, all.cols});
  own.sources.reset();
  std::vector<std::int32_t> offsets = halo.offsets.to_vector();
  std::vector<std::int32_t> halo_rows;
  for (std::int32_t i = 0; i < all.rows; ++i) {
    if (offsets[i + 1] > offsets[i]) halo_rows.push_back(i);
  }
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
  halo = {std::ssize(halo_rows), halo.cols, Indices::from_vector(exec, std::move(offsets)), halo.columns};
  return {ghosts.numbers(), all, own, halo, Indices::from_vector(exec, std::move(halo_rows))};
}

}  // namespace krylith::detail::distributed
