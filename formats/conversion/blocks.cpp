#include "formats/conversion/blocks.hpp"

#include <ranges>

#include "formats/conversion/canonical.hpp"
#include "formats/conversion/tabulate.hpp"

namespace krylith::detail {

BlockChoice choose_block_size(const CsrPattern32& pattern, const Indices& rows, std::size_t value_bytes,
                              std::int64_t samples) {
  const std::int64_t spacing = std::max<std::int64_t>(pattern.nnz() / samples, 1);
  const BlockCounts blocks =
      reduce(rows.executor(), pattern.nnz() / spacing,
             SampleBlocks{{pattern.offsets.data(), rows.data(), pattern.columns.data(), 0}, spacing});
  const auto bytes = [&](int b) {
    return blocks.of_size[b - least_tried_block] * (value_bytes * b * b + sizeof(std::int32_t));
  };
  const int best = std::ranges::min(std::views::iota(least_tried_block, most_tried_block + 1), {}, bytes);
  return {best, static_cast<double>(bytes(best) * spacing) / static_cast<double>(pattern.nnz())};
}

CsrPattern32 find_blocks(const CsrPattern32& pattern, const Indices& rows, int b) {
  const Executor& exec = pattern.executor();
  const LeadsBlock leads{pattern.offsets.data(), rows.data(), pattern.columns.data(), b};
  const Indices leaders = flagged_places(prefix_sums(tabulated(exec, pattern.nnz(), leads)));
  const auto blocks_of = [&](const Indices& indices) {
    return tabulated(exec, leaders.size(), BlockOf{indices.data(), leaders.data(), Divisor(b)});
  };
  const CsrPattern32 blocks =
      grouped_by_row(ceil_div<std::int64_t>(pattern.rows, b), ceil_div<std::int64_t>(pattern.cols, b), blocks_of(rows),
                     blocks_of(pattern.columns));
  return CanonicalPattern(blocks).pattern();
}

}  // namespace krylith::detail
