#include "formats/packed/source.hpp"

#include "core/loops.hpp"

namespace krylith::detail::packed {

Source::Source(const Pattern32& stored) : pattern_(stored), places_(stored.sources) {
  pattern_.sources.reset();
  if (reduce(executor(), pattern_.rows, CountUnsorted{rows()}).value == 0) return;

  const Indices row_of = row_indices(stored);
  pattern_ = sorted_by_column(stored, row_of);
  places_ = std::exchange(pattern_.sources, std::nullopt);
  pattern_ = filtered(pattern_, run_starts(pattern_, row_of));
  if (pattern_.sources) runs_ = appended(*std::exchange(pattern_.sources, std::nullopt), stored.nnz());
}

}  // namespace krylith::detail::packed
