#include "algebra/canonical_rows.hpp"

#include <fmt/format.h>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

template <class T>
const SparseImpl<T>& matrix_behind(const OperatorImpl<T>& A, std::string_view user) {
  const auto* matrix = dynamic_cast<const SparseImpl<T>*>(A.entries());
  if (A.entries() != nullptr && A.distribution().is_split()) {
    throw InvalidArgument(
        fmt::format("{} works within one rank, but A is distributed; for a preconditioner, name it in SolveOptions, or "
                    "make it inside mpi::schwarz",
                    user));
  }
  if (matrix == nullptr) {
    throw InvalidArgument(fmt::format("{} needs the entries of a matrix, but A is a {} operator", user, A.name()));
  }
  if (!CanonicalRows<T>::takes(A)) {
    throw InvalidArgument(fmt::format("{} takes fewer than 2^31 rows and entries, but A has {} and {}", user, A.rows(),
                                      matrix->structure().nnz));
  }
  return *matrix;
}

}  // namespace

template <class T>
CanonicalRows<T>::CanonicalRows(const Operator<Public<T>>& A, std::string_view user, Ghosts ghosts)
    : owner_(A),
      matrix_(matrix_behind(impl(A), user)),
      source_(with_index_type<std::int32_t>(matrix_.pattern())),
      ghosts_(std::move(ghosts)) {}

template <class T>
bool CanonicalRows<T>::takes(const OperatorImpl<T>& A) {
  const auto* matrix = dynamic_cast<const SparseImpl<T>*>(A.entries());
  return matrix != nullptr &&
         std::max({matrix->structure().nnz, A.rows(), A.cols()}) < std::numeric_limits<std::int32_t>::max();
}

#define KRYLITH_INSTANTIATE(T) template class CanonicalRows<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
