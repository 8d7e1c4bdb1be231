#include "solvers/packing.hpp"

#include "core/backend.hpp"
#include "core/host_capacity.hpp"
#include "core/instantiate.hpp"
#include "formats/csr_impl.hpp"

namespace krylith::detail {
namespace {

/// Packing costs what some 30 iterations gain from it, and a smaller matrix is seldom given that many to win back.
constexpr std::int64_t fewest_iterations = 50;
constexpr std::int64_t fewest_entries = 20'000;

/// A caller who has chosen a format or a kernel gets it.
template <class T, class I>
bool is_csr_by_default(const OperatorImpl<T>& A) {
  const auto* csr = dynamic_cast<const CsrImpl<T, I>*>(&A);
  return csr != nullptr && csr->choice().automatic;
}

/// Null unless packing A should pay. On a GPU it doesn't: the packed product there is not a tuned one.
template <class T>
SparsePtr<T> worth_packing(const Operator<Public<T>>& A, const SolveOptions& options) {
  if (!options.pack || options.max_iterations < fewest_iterations) return nullptr;
  if (A.executor().is_gpu() || is_reference(A.executor())) return nullptr;
  if (!is_csr_by_default<T, std::int32_t>(impl(A)) && !is_csr_by_default<T, std::int64_t>(impl(A))) return nullptr;
  const auto matrix = std::static_pointer_cast<SparseImpl<T>>(Access::shared_impl(A));
  // Linux would grant the memory and then kill the process. The matrix, its copy and the vectors must all fit.
  const bool fits = 4 * static_cast<double>(matrix->bytes()) <= host_capacity();
  return fits && matrix->structure().nnz >= fewest_entries ? matrix : nullptr;
}

}  // namespace

template <class T>
Packing<T>::Packing(const Operator<Public<T>>& A, const SolveOptions& options) : A_(A) {
  try {
    if (const SparsePtr<T> matrix = worth_packing<T>(A, options)) {
      own_ = pack_for_solver(Access::make<Sparse<Public<T>>>(matrix));
    }
  } catch (const OutOfMemory&) {
    own_ = nullptr;  // A itself will do
  }
}

template <class T>
const OperatorImpl<T>& Packing<T>::current() {
  if (own_) {
    if (!own_->is_current()) own_->refresh();
    return *own_;
  }
  const auto* callers = dynamic_cast<const PackedImpl<T>*>(&impl(A_));
  found_stale_ = callers != nullptr && !callers->is_current();
  if (found_stale_) return callers->original();
  return impl(A_);
}

template <class T>
bool Packing<T>::give_up() {
  return std::exchange(own_, nullptr) != nullptr;
}

#define KRYLITH_INSTANTIATE(T) template class Packing<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
