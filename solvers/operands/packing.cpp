#include "solvers/operands/packing.hpp"

#include "core/backend.hpp"
#include "core/instantiate.hpp"
#include "formats/csr_impl.hpp"

namespace krylith::detail {
namespace {

// Diagonals cost some 10 products in CSR, and then save over half of each. The other encodings cost 30 or more, which
// only a matrix that is large, and so takes hundreds of iterations, wins back in one solve.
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

/// Whether a solver may pack A. A caller who has chosen a format or a kernel gets it.
template <class T, class I>
bool is_open_to_packing(const OperatorImpl<T>& A, Outlook outlook) {
  const auto* csr = dynamic_cast<const CsrImpl<T, I>*>(&A);
  if (csr == nullptr || !csr->choice().automatic || csr->structure().nnz < fewest_entries(A.executor()).on_diagonals)
    return false;
  // A packed row has one thread, and a GPU needs many.
  if (A.executor().is_gpu() && A.rows() < 50'000) return false;
  return outlook == Outlook::many_solves || !is_strongly_dominant(*csr);
}

/// Null unless packing A should pay.
template <class T>
PackedPtr<T> pack_if_it_pays(const Operator<Public<T>>& A, const SolveOptions& options, const OperatorImpl<T>& M,
                             Outlook outlook) {
  const Executor& exec = A.executor();
  const bool is_short = options.max_iterations < fewest_iterations || M.traits().is_costly;
  if (!options.pack || A.rows() != A.cols() || is_reference(exec) || (is_short && outlook == Outlook::one_solve))
    return nullptr;
  if (!is_open_to_packing<T, std::int32_t>(impl(A), outlook) && !is_open_to_packing<T, std::int64_t>(impl(A), outlook))
    return nullptr;
  const auto matrix = Access::make<Sparse<Public<T>>>(std::static_pointer_cast<SparseImpl<T>>(Access::shared_impl(A)));
  const bool is_small = matrix.nnz() < fewest_entries(exec).otherwise;
  // Any other encoding, or entries held apart, would cost it the one-kernel runner, which gains more.
  const bool counts_launches = is_small && exec.is_gpu() && (outlook == Outlook::one_solve || M.as_scaling());
  if (outlook == Outlook::many_solves && !counts_launches) return pack_for_many_products(matrix);
  if (!has_room_to_pack(matrix)) return nullptr;
  const PackedPtr<T> packed = pack_for_solver(matrix, /*only_diagonals=*/is_small);
  return packed && counts_launches && !packed->as_diagonals() ? nullptr : packed;
}

}  // namespace

template <class T>
std::unique_ptr<Packing<T>> Packing<T>::of(const Operator<Public<T>>& A, const SolveOptions& options,
                                           const OperatorImpl<T>& M, Outlook outlook) {
  PackedPtr<T> own;
  try {
    own = pack_if_it_pays<T>(A, options, M, outlook);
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
  try {
    if (own_ && !own_->is_current()) own_->store();
  } catch (const OutOfMemory&) {
    release();
  }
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
