#include "formats/conversion/canonical.hpp"

#include <utility>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "formats/conversion/tabulate.hpp"

namespace krylith::detail {
namespace {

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
  const bool was_canonical = is_canonical(stored);
  if (!was_canonical) pattern_ = sorted(stored);
  places_ = std::exchange(pattern_.sources, std::nullopt);
  if (was_canonical || is_canonical(pattern_)) return;

  const Executor exec = executor();
  const Indices rows = row_indices(pattern_);
  pattern_ = filtered(pattern_, tabulated(exec, rows.size(), StartsRun{rows.data(), pattern_.columns.data()}));
  const Indices starts = *std::exchange(pattern_.sources, std::nullopt);
  runs_ = filled(exec, starts.size() + 1, static_cast<std::int32_t>(stored.nnz()));
  copy_bytes(exec, starts.data(), exec, runs_->data(), starts.size() * sizeof(std::int32_t));
}

template <Scalar T>
Array<T> CanonicalPattern::values_in_order(const Array<T>& stored) const {
  if (!places_ && !runs_) return stored;
  auto copy = Array<T>::uninitialized(executor(), pattern_.nnz());
  for_each(executor(), copy.size(), ReadValues<Native<T>>{values(as_native(stored.data())), as_native(copy.data())});
  return copy;
}

#define KRYLITH_INSTANTIATE(T) template Array<T> CanonicalPattern::values_in_order(const Array<T>&) const;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
