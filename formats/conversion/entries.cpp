#include "formats/conversion/entries.hpp"

#include "core/instantiate.hpp"
#include "formats/conversion/canonical.hpp"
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
  const CanonicalPattern distinct(entry_pattern<std::int32_t>(A));
  return {distinct.pattern(), row_indices(distinct.pattern()), distinct.values_in_order(A.values())};
}

#define KRYLITH_INSTANTIATE(T)                                       \
  template CsrPattern<std::int32_t> entry_pattern(const Sparse<T>&); \
  template CsrPattern<std::int64_t> entry_pattern(const Sparse<T>&); \
  template EntryList<T> list_entries(const Sparse<T>&);              \
  template EntryList<T> list_distinct_entries(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
