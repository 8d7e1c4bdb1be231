#include "formats/conversion/entries.hpp"

#include "core/instantiate.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith::detail {

template <Index I, Scalar T>
CsrPattern<I> entry_pattern(const Sparse<T>& A) {
  AnyCsrPattern pattern = sparse_impl(A).pattern();
  if (const auto& entry_bits = sparse_impl(A).structure().entry_bits) {
    const CsrPattern32& slots = std::get<CsrPattern32>(pattern);
    auto flags = Indices::uninitialized(A.executor(), slots.nnz());
    for_each(
        A.executor(), slots.nnz(),
        FlagEntries<Native<T>>{slots.sources->data(), entry_bits->data(), as_native(A.values().data()), flags.data()});
    pattern = filtered(slots, flags);
  }
  return with_index_type<I>(pattern);
}

template <Scalar T>
EntryList<T> list_entries(const Sparse<T>& A) {
  CsrPattern32 pattern = entry_pattern<std::int32_t>(A);
  const Array<T> values = pattern.sources ? gathered(A.values(), *pattern.sources) : A.values();
  pattern.sources.reset();
  return {pattern, row_indices(pattern), values};
}

template <Scalar T>
EntryList<T> list_distinct_entries(const Sparse<T>& A) {
  EntryList<T> list = list_entries(A);
  if (is_canonical(list.pattern, list.rows)) return list;

  const CsrPattern32 sorted = sorted_by_column(list.pattern, list.rows);
  const Indices flags = run_starts(sorted, list.rows);
  CsrPattern32 distinct = filtered({sorted.rows, sorted.cols, sorted.offsets, sorted.columns}, flags);
  Array<T> values = sorted.sources ? gathered(list.values, *sorted.sources) : list.values;
  if (distinct.sources) {
    auto sums = Array<T>::uninitialized(A.executor(), distinct.nnz());
    for_each(A.executor(), sums.size(),
             SumRuns<Native<T>>{as_native(std::as_const(values).data()), sorted.nnz(), distinct.sources->data(),
                                sums.size(), as_native(sums.data())});
    values = sums;
    distinct.sources.reset();
  }
  return {distinct, row_indices(distinct), values};
}

#define KRYLITH_INSTANTIATE(T)                                       \
  template CsrPattern<std::int32_t> entry_pattern(const Sparse<T>&); \
  template CsrPattern<std::int64_t> entry_pattern(const Sparse<T>&); \
  template EntryList<T> list_entries(const Sparse<T>&);              \
  template EntryList<T> list_distinct_entries(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
