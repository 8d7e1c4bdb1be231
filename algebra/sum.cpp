#include "algebra/sum.hpp"

#include <fmt/format.h>

#include "algebra/cpu/sum.hpp"
#include "algebra/derived.hpp"
#include "algebra/steps.hpp"
#include "core/backend.hpp"
#include "core/checks.hpp"
#include "formats/conversion/entry_loop.hpp"

namespace krylith {
namespace detail {
namespace {

/// The reference executor runs a GPU's loops, so that they are tested without one.
bool merges_rows(const Executor& exec) { return !exec.is_gpu() && !is_reference(exec); }

}  // namespace

CsrPattern32 union_of(const CsrPattern32& A, const CsrPattern32& B, std::string_view user) {
  const Executor& exec = A.executor();
  if (merges_rows(exec)) return cpu::union_of(A, B, user);
  auto flags = Indices::uninitialized(exec, B.nnz());
  for_each_entry(B.offsets, B.nnz(), FlagMissing{rows_of(A), rows_of(B), flags.data()});
  const CsrPattern32 rest = filtered(B, flags);
  if (rest.nnz() == 0) return A;

  check_result_fits(A.nnz() + rest.nnz(), user);
  auto offsets = Indices::uninitialized(exec, A.rows + 1);
  auto columns = Indices::uninitialized(exec, A.nnz() + rest.nnz());
  for_each(exec, offsets.size(), AddOffsets{rows_of(A), rows_of(rest), offsets.data()});
  for_each_entry(A.offsets, A.nnz(), MergeColumns{rows_of(A), rows_of(rest), columns.data()});
  for_each_entry(rest.offsets, rest.nnz(), MergeColumns{rows_of(rest), rows_of(A), columns.data()});
  return {A.rows, A.cols, offsets, columns};
}

CsrPattern32 symmetrised(const CsrPattern32& A, std::string_view user) {
  CsrPattern32 transpose = transposed(A);
  transpose.sources.reset();
  return union_of(A, transpose, user);
}

}  // namespace detail

template <Scalar T>
Csr<T> add(std::type_identity_t<T> alpha, const Sparse<T>& A, std::type_identity_t<T> beta, const Sparse<T>& B) {
  using namespace detail;
  check_same_executor("B", B.executor(), "A", A.executor());
  if (A.rows() != B.rows() || A.cols() != B.cols()) {
    throw InvalidArgument(fmt::format("add needs matrices of one shape, but A is {} x {} and B is {} x {}", A.rows(),
                                      A.cols(), B.rows(), B.cols()));
  }
  return with_host_memory("adding matrices", [&] {
    const CanonicalRows<Native<T>> left(A, "add");
    const CanonicalRows<Native<T>> right(B, "add");
    const CsrPattern32 pattern = union_of(left.pattern(), right.pattern(), "add");
    return derived<T>(pattern, {A, B}, [=](Array<T> values) {
      const Summand<Native<T>> first{to_native(alpha), left.rows(), left.values()};
      const Summand<Native<T>> second{to_native(beta), right.rows(), right.values()};
      if (merges_rows(pattern.executor())) return cpu::add_rows(pattern, first, second, as_native(values.data()));
      for_each_entry(pattern.offsets, pattern.nnz(),
                     AddEntries<Native<T>>{first, second, pattern.columns.data(), as_native(values.data())});
    });
  });
}

#define KRYLITH_INSTANTIATE(T) template Csr<T> add<T>(T, const Sparse<T>&, T, const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
