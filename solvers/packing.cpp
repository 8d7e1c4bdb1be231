#include "solvers/packing.hpp"

#include <algorithm>
#include <ranges>

#include "core/backend.hpp"
#include "core/hash.hpp"
#include "core/host_capacity.hpp"
#include "core/instantiate.hpp"
#include "formats/csr_impl.hpp"

namespace krylith::detail {
namespace {

// Packing costs some 20 products in CSR. Diagonals then save over half of each product. The other encodings save a
// tenth to a third, which only a matrix that outgrows the cache, and takes hundreds of iterations, wins back.
constexpr std::int64_t fewest_iterations = 50;
constexpr std::int64_t fewest_entries = 50'000;
constexpr std::int64_t fewest_entries_off_diagonals = 4'000'000;

/// Whether, in a sample of rows, the diagonal so outweighs the rest that a solve should end within 30 iterations.
template <class T, class I>
bool is_strongly_dominant(const CsrView<T, I>& A) {
  constexpr int samples = 256;
  return std::ranges::all_of(std::views::iota(0, samples), [&](int s) {
    const auto i = static_cast<std::int64_t>(mix(s) % A.rows);
    T diagonal = 0;
    double rest = 0;
    for_each_in_row(A, i, [&](I j, T a) {
      if (j == i) diagonal += a;
      if (j != i) rest += magnitude(a);
    });
    return rest <= 0.8 * magnitude(diagonal);
  });
}

/// A caller who has chosen a format or a kernel gets it.
template <class T, class I>
bool should_pay(const OperatorImpl<T>& A) {
  const auto* csr = dynamic_cast<const CsrImpl<T, I>*>(&A);
  if (csr == nullptr || !csr->choice().automatic || csr->structure().nnz < fewest_entries) return false;
  // Linux would grant the memory and then kill the process. The matrix, its copy and the vectors must all fit.
  return 4 * static_cast<double>(csr->bytes()) <= host_capacity() && !is_strongly_dominant(csr->view());
}

/// Null unless packing A should pay. On a GPU it doesn't: the packed product there is not a tuned one.
template <class T>
PackedPtr<T> pack_if_it_pays(const Operator<Public<T>>& A, const SolveOptions& options) {
  if (!options.pack || options.max_iterations < fewest_iterations) return nullptr;
  if (A.executor().is_gpu() || is_reference(A.executor())) return nullptr;
  if (!should_pay<T, std::int32_t>(impl(A)) && !should_pay<T, std::int64_t>(impl(A))) return nullptr;
  const auto matrix = Access::make<Sparse<Public<T>>>(std::static_pointer_cast<SparseImpl<T>>(Access::shared_impl(A)));
  try {
    return pack_for_solver(matrix, /*only_diagonals=*/matrix.nnz() < fewest_entries_off_diagonals);
  } catch (const OutOfMemory&) {
    return nullptr;
  }
}

}  // namespace

template <class T>
Packing<T>::Packing(const Operator<Public<T>>& A, const SolveOptions& options)
    : A_(A), own_(pack_if_it_pays<T>(A, options)) {}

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
