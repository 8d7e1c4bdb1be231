#include "formats/conversion/canonical.hpp"

#include <utility>

#include "core/loops/loops.hpp"

namespace krylith::detail {
namespace {

bool has_rising_columns(const CsrPattern32& pattern) {
  return reduce(pattern.executor(), pattern.rows, CountUnsorted{rows_of(pattern)}).value == 0;
}

CsrPattern32 sorted(const CsrPattern32& pattern) {
  // Beyond this, sorting row by row loses to sorting the whole matrix, which takes three times the memory.
  constexpr std::int64_t longest_for_insertion = 256;
  if (row_lengths(pattern).longest > longest_for_insertion) return sorted_by_column(pattern, row_indices(pattern));

  const Executor& exec = pattern.executor();
  auto columns = Indices::uninitialized(exec, pattern.nnz());
  auto places = Indices::uninitialized(exec, pattern.nnz());
  const std::int32_t* sources = pattern.sources ? pattern.sources->data() : nullptr;
  for_each(exec, pattern.rows, SortRows{rows_of(pattern), sources, columns.data(), places.data()});
  return {pattern.rows, pattern.cols, pattern.offsets, columns, places};
}

}  // namespace

CanonicalPattern::CanonicalPattern(const CsrPattern32& stored) : pattern_(stored) {
  const bool is_canonical = has_rising_columns(stored);
  if (!is_canonical) pattern_ = sorted(stored);
  places_ = std::exchange(pattern_.sources, std::nullopt);
  if (is_canonical || has_rising_columns(pattern_)) return;

  pattern_ = filtered(pattern_, run_starts(pattern_, row_indices(pattern_)));
  runs_ = appended(*std::exchange(pattern_.sources, std::nullopt), stored.nnz());
}

}  // namespace krylith::detail
