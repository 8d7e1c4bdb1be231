#include "formats/packed/hot/hot_columns.hpp"

#include "core/loops/loops.hpp"
#include "formats/conversion/pattern.hpp"

namespace krylith::detail::packed {

std::optional<HotColumns> find_hot_columns(const CsrPattern32& pattern, std::int64_t count) {
  constexpr std::int64_t samples = 1 << 20;
  constexpr std::int64_t fewest_hot_entries = 2'000'000;
  // A short x stays in the nearest cache by itself.
  if (count == 0 || pattern.cols < 8 * count || pattern.nnz() < fewest_hot_entries) return std::nullopt;

  const Executor& exec = pattern.executor();
  Indices of_column = filled(exec, pattern.cols, 0);
  for_each(exec, samples, CountUses{pattern.columns.data(), pattern.nnz(), of_column.data()});
  for_each(exec, pattern.cols, GradeColumns{of_column.data()});
  const Indices list = stable_sort(of_column, GradeColumns::grades).order.slice(0, count).to(exec);

  of_column = filled(exec, pattern.cols, 0);
  for_each(exec, count, MarkHot{list.data(), of_column.data()});
  auto coded = Indices::uninitialized(exec, pattern.nnz());
  const std::int64_t hot =
      reduce(exec, pattern.nnz(), CodeColumns{pattern.columns.data(), of_column.data(), coded.data()}).value;
  if (hot < std::max(fewest_hot_entries, pattern.nnz() / 5)) return std::nullopt;
  return HotColumns{list, coded, static_cast<double>(hot) / static_cast<double>(pattern.nnz())};
}

}  // namespace krylith::detail::packed
