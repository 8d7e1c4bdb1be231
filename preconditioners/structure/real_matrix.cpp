#include "preconditioners/structure/real_matrix.hpp"

#include "core/instantiate.hpp"

namespace krylith::detail::structure {

template <class T>
Matrix<double> real_matrix(const CanonicalRows<T>& A, double of_imaginary) {
  const CsrPattern32& pattern = A.pattern();
  const SortedValues<T> from = A.values();
  const bool has_hubs = A.ghosts().any(row_lengths(pattern).has_hubs());
  if constexpr (std::is_same_v<T, double>) {
    if (from.places == nullptr && from.runs == nullptr)
      return {pattern, A.matrix().values().slice(0, pattern.nnz()), has_hubs, A.ghosts()};
  }
  if constexpr (is_complex<T>) {
    const std::int64_t agreeing =
        A.ghosts().sum(reduce(A.executor(), pattern.rows, CompareParts<T>{A.rows(), from}).value);
    if (agreeing != 0) of_imaginary = agreeing > 0 ? 1 : -1;
  }
  auto values = Array<double>::uninitialized(A.executor(), pattern.nnz());
  for_each(A.executor(), pattern.nnz(), TakeRealValues<T>{from, of_imaginary, values.data()});
  return {pattern, values, has_hubs, A.ghosts()};
}

template <class T>
Matrix<double> signed_magnitudes(const CanonicalRows<T>& A) {
  if constexpr (is_complex<T>) {
    auto values = Array<double>::uninitialized(A.executor(), A.pattern().nnz());
    for_each(A.executor(), values.size(), TakeSignedMagnitudes<T>{A.values(), values.data()});
    return {A.pattern(), values, A.ghosts().any(row_lengths(A.pattern()).has_hubs()), A.ghosts()};
  } else {
    return real_matrix(A);
  }
}

#define KRYLITH_INSTANTIATE(T)                                                  \
  template Matrix<double> real_matrix(const CanonicalRows<Native<T>>&, double); \
  template Matrix<double> signed_magnitudes(const CanonicalRows<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::structure
