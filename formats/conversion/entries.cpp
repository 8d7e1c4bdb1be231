#include "formats/conversion/entries.hpp"

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/conversion/canonical.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith {
namespace detail {
namespace {

/// Without the zeros that a format has filled in. The sources point into A's values.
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

template <class T, class I>
Csr<T, I> with_copied_values(const CsrPattern<I>& pattern, const Array<T>& values, bool conjugate = false) {
  auto copy = Array<T>::uninitialized(values.executor(), pattern.nnz());
  gather_into(values, pattern.sources, copy, conjugate);
  return csr_around(pattern, copy);
}

template <class T, class I>
Csr<T, I> transposed_copy(const Csr<T, I>& A, bool conjugate) {
  return with_host_memory("transposing", [&] {
    const CsrPattern<I> pattern{A.rows(), A.cols(), A.row_offsets(), A.columns()};
    return with_copied_values(transposed(pattern), A.values(), conjugate);
  });
}

}  // namespace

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

}  // namespace detail

template <Index I, Scalar T>
Csr<T, I> to_csr(const Sparse<T>& A) {
  return detail::with_host_memory("converting to csr", [&] {
    detail::CsrPattern<I> pattern = detail::entry_pattern<I>(A);
    if (!pattern.sources) {  // then the arrays may be the caller's
      pattern.offsets = pattern.offsets.to(A.executor());
      pattern.columns = pattern.columns.to(A.executor());
    }
    return detail::with_copied_values(pattern, A.values());
  });
}

template <Scalar T, Index I>
Csr<T, I> transpose(const Csr<T, I>& A) {
  return detail::transposed_copy(A, false);
}

template <Scalar T, Index I>
Csr<T, I> conjugate_transpose(const Csr<T, I>& A) {
  return detail::transposed_copy(A, true);
}

#define KRYLITH_INSTANTIATE(T, I)                 \
  template Csr<T, I> to_csr<I>(const Sparse<T>&); \
  template Csr<T, I> transpose(const Csr<T, I>&); \
  template Csr<T, I> conjugate_transpose(const Csr<T, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

#define KRYLITH_INSTANTIATE_LISTS(T)                                    \
  template detail::EntryList<T> detail::list_entries(const Sparse<T>&); \
  template detail::EntryList<T> detail::list_distinct_entries(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_LISTS)

}  // namespace krylith
