#include "solvers/operands/packing.hpp"

#include "core/backend.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_capacity.hpp"
#include "formats/csr_impl.hpp"

namespace krylith::detail {
namespace {

// Packing costs up to some 30 products in CSR. Diagonals then save over half of each product. The other encodings save
// a tenth to a third, which only a matrix that outgrows the cache, and takes hundreds of iterations, wins back.
constexpr std::int64_t fewest_iterations = 50;

struct FewestEntries {
  std::int64_t on_diagonals;
  std::int64_t otherwise;
};

/// On a GPU, a small system spends its time at barriers, and only CSR and diagonals run in one kernel.
FewestEntries fewest_entries(const Executor& exec) {
  return exec.is_gpu() ? FewestEntries{500'000, 10'000'000} : FewestEntries{50'000, 4'000'000};
}

/// Whether, in a sample of rows, the diagonal so outweighs the rest that a solve should end within 30 iterations.
template <class T, class I>
bool is_strongly_dominant(const CsrImpl<T, I>& A) {
  constexpr int samples = 256;
  return reduce(A.executor(), samples, CountWeakDiagonals<T, I>{A.view()}).value == 0;
}

/// A caller who has chosen a format or a kernel gets it.
template <class T, class I>
bool should_pay(const OperatorImpl<T>& A) {
  const auto* csr = dynamic_cast<const CsrImpl<T, I>*>(&A);
  if (csr == nullptr || !csr->choice().automatic || csr->structure().nnz < fewest_entries(A.executor()).on_diagonals)
    return false;
  // A packed row has one thread, and a GPU needs many.
  if (A.executor().is_gpu() && A.rows() < 50'000) return false;
  // Linux would grant the memory and then kill the process. The matrix, its copy and the vectors must all fit.
  if (!A.executor().is_gpu() && 4 * static_cast<double>(csr->bytes()) > host_capacity()) return false;
  return !is_strongly_dominant(*csr);
}

/// Null unless packing A should pay.
template <class T>
PackedPtr<T> pack_if_it_pays(const Operator<Public<T>>& A, const SolveOptions& options) {
  if (!options.pack || A.rows() != A.cols() || options.max_iterations < fewest_iterations) return nullptr;
  if (is_reference(A.executor())) return nullptr;
  if (!should_pay<T, std::int32_t>(impl(A)) && !should_pay<T, std::int64_t>(impl(A))) return nullptr;
  const auto matrix = Access::make<Sparse<Public<T>>>(std::static_pointer_cast<SparseImpl<T>>(Access::shared_impl(A)));
  const bool is_small = matrix.nnz() < fewest_entries(A.executor()).otherwise;
  const PackedPtr<T> packed = pack_for_solver(matrix, /*only_diagonals=*/is_small);
  // Entries held apart would cost it the one-kernel runner, which gains more.
  const bool counts_launches = is_small && A.executor().is_gpu();
  return packed && counts_launches && !packed->as_diagonals() ? nullptr : packed;
}

}  // namespace

template <class T>
std::unique_ptr<Packing<T>> Packing<T>::of(const Operator<Public<T>>& A, const SolveOptions& options) {
  PackedPtr<T> own;
  try {
    own = pack_if_it_pays<T>(A, options);
  } catch (const OutOfMemory&) {
    return std::make_unique<Packing>(impl(A), nullptr);
  }
  if (!own && PackedImpl<T>::behind(impl(A)) == nullptr) return nullptr;
  return std::make_unique<Packing>(impl(A), std::move(own));
}

template <class T>
Packing<T>::Packing(const OperatorImpl<T>& A, PackedPtr<T> own)
    : MethodMatrix<T>(A.executor(), A.rows(), A.cols()),
      A_(A),
      own_(std::move(own)),
      current_(own_ ? own_.get() : &A) {}

template <class T>
void Packing<T>::follow_values() {
  if (own_ && !own_->is_current()) own_->store();
  if (const auto* callers = PackedImpl<T>::behind(A_)) {
    current_ = callers->is_current() ? &A_ : &callers->original();
  }
}

template <class T>
bool Packing<T>::release() {
  if (!own_) return false;
  current_ = &A_;
  own_.reset();
  return true;
}

template <class T>
std::vector<std::string> Packing<T>::warnings() const {
  if (own_) return {};
  if (PackedImpl<T>::behind(A_) == nullptr) return {no_room_to_pack};
  if (current_ == &A_) return {};
  return {"the matrix's values have changed since it was packed, so the solve used the matrix itself; call refresh()"};
}

#define KRYLITH_INSTANTIATE(T) template class Packing<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
