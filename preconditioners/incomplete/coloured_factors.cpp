#include "preconditioners/incomplete/coloured_factors.hpp"

#include "core/instantiate.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"
#include "krylith/algebra.hpp"

namespace krylith::detail::factor {

template <class W>
template <Scalar T>
ColouredFactors<W>::ColouredFactors(const Sparse<T>& A, const Colouring& colouring, PivotRule rule)
    : colouring_(colouring),
      own_(copy_of(CanonicalRows<Native<T>>(permuted(A, colouring.order), "a multicolour factorisation"))),
      y_(Array<W>::uninitialized(A.executor(), A.rows())) {
  const std::vector<std::int32_t>& starts = colouring.starts;
  for (std::size_t c = 0; c + 1 < starts.size(); ++c)
    pivots_ +=
        reduce(A.executor(), starts[c + 1] - starts[c], EliminateClass<W>{own_.view(colouring), starts[c], rule});
}

template <class W>
template <class T>
auto ColouredFactors<W>::copy_of(const CanonicalRows<T>& A) -> Arrays {
  const Executor& exec = A.executor();
  const CsrPattern32& pattern = A.pattern();
  Arrays arrays{{pattern.rows, pattern.cols, pattern.offsets, pattern.columns},
                Indices::uninitialized(exec, pattern.rows),
                Array<Public<W>>::uninitialized(exec, pattern.nnz()),
                Array<Public<W>>::uninitialized(exec, pattern.rows)};
  A.copy_values(as_native(arrays.values.data()));
  return arrays;
}

template <class W>
auto ColouredFactors<W>::adjoint_arrays() -> Arrays& {
  if (adjoint_) return *adjoint_;
  const Executor& exec = y_.executor();
  const CsrPattern32 pattern = transposed(own_.pattern);
  Arrays arrays{pattern, tabulated(exec, pattern.rows, StartOfUpperPart{rows_of(pattern)}),
                Array<Public<W>>::uninitialized(exec, pattern.nnz()),
                Array<Public<W>>::uninitialized(exec, pattern.rows)};
  gather_into(own_.values, pattern.sources, arrays.values, /*conjugate=*/true);
  gather_into(own_.inverse_pivots, std::optional<Indices>(), arrays.inverse_pivots, /*conjugate=*/true);
  return adjoint_.emplace(std::move(arrays));
}

template <class W>
std::int64_t ColouredFactors<W>::bytes() const {
  constexpr std::int64_t index = sizeof(std::int32_t);
  constexpr std::int64_t value = sizeof(W);
  return own_.pattern.nnz() * (index + value) + y_.size() * (3 * index + 2 * value);
}

template class ColouredFactors<double>;
template class ColouredFactors<Complex<double>>;

#define KRYLITH_INSTANTIATE(T) \
  template ColouredFactors<Wide<Native<T>>>::ColouredFactors(const Sparse<T>&, const Colouring&, PivotRule);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
