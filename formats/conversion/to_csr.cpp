#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/conversion/entries.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/sparse_impl.hpp"
#include "krylith/csr.hpp"

namespace krylith {
namespace {

template <class T, class I>
Csr<T, I> with_copied_values(const detail::CsrPattern<I>& pattern, const Array<T>& values, bool conjugate = false) {
  auto copy = Array<T>::uninitialized(values.executor(), pattern.nnz());
  detail::gather_into(values, pattern.sources, copy, conjugate);
  return detail::csr_around(pattern, copy);
}

template <class T, class I>
Csr<T, I> transposed(const Csr<T, I>& A, bool conjugate) {
  return detail::with_host_memory("transposing", [&] {
    const detail::CsrPattern<I> pattern{A.rows(), A.cols(), A.row_offsets(), A.columns()};
    return with_copied_values(detail::transposed(pattern), A.values(), conjugate);
  });
}

}  // namespace

template <Index I, Scalar T>
Csr<T, I> to_csr(const Sparse<T>& A) {
  return detail::with_host_memory("converting to csr", [&] {
    detail::CsrPattern<I> pattern = detail::entry_pattern<I>(A);
    if (!pattern.sources) {  // then the arrays may be the caller's
      pattern.offsets = pattern.offsets.to(A.executor());
      pattern.columns = pattern.columns.to(A.executor());
    }
    return with_copied_values(pattern, A.values());
  });
}

template <Scalar T, Index I>
Csr<T, I> transpose(const Csr<T, I>& A) {
  return transposed(A, false);
}

template <Scalar T, Index I>
Csr<T, I> conjugate_transpose(const Csr<T, I>& A) {
  return transposed(A, true);
}

#define KRYLITH_INSTANTIATE(T, I)                 \
  template Csr<T, I> to_csr<I>(const Sparse<T>&); \
  template Csr<T, I> transpose(const Csr<T, I>&); \
  template Csr<T, I> conjugate_transpose(const Csr<T, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith
