#include "krylith/csr.hpp"

#include <fmt/format.h>

#include <set>

#include "core/backend.hpp"
#include "core/checks.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/assembly.hpp"
#include "formats/csr_impl.hpp"
#include "formats/structure_checks.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T, class I>
KernelPtr<T> make_kernel(const Executor& exec, const CsrView<T, I>& A, const KernelChoice& choice) {
  if constexpr (has_cuda) {
    if (exec.is_gpu()) {
      if (choice.kernel == Kernel::cusparse) return cuda::make_cusparse_kernel(exec, A);
      if (choice.kernel == Kernel::merge) return cuda::make_merge_kernel(exec, A);
      return cuda::make_row_kernel(exec, A, choice.lanes);
    }
  }
  return is_reference(exec) ? cpu::make_reference_kernel(A) : cpu::make_kernel(exec, A, choice.kernel);
}

void refresh_once(const Derivation& derivation, std::set<const Derivation*>& done) {
  if (!done.insert(&derivation).second) return;
  for (const auto& input : derivation.inputs) refresh_once(*input, done);
  derivation.compute();
}

template <class T, class I, class Value>
Csr<T, I> view_matrix(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                      const I* columns, Value* values, const Terms& terms, Validate validate) {
  const auto pattern = view_pattern(exec, rows, cols, row_offsets, columns, terms, validate);
  return csr_around(pattern, view_array(exec, "values", values, pattern.nnz(), validate));
}

}  // namespace

void Derivation::refresh() const {
  with_host_memory("refreshing a matrix", [&] {
    std::set<const Derivation*> done;
    refresh_once(*this, done);
  });
}

template <class T, class I>
CsrImpl<T, I>::CsrImpl(const CsrPattern<I>& arrays, const Array<Public<T>>& values, const RowLengths& lengths,
                       const KernelChoice& choice)
    : KernelMatrix<T, CsrView<T, I>>({.format = Format::csr,
                                      .description = "csr, " + describe(arrays.executor(), lengths, choice),
                                      .rows = arrays.rows,
                                      .cols = arrays.cols,
                                      .nnz = arrays.nnz(),
                                      .indices = {arrays.offsets, arrays.columns}},
                                     values, arrays.view(as_native(values.data())),
                                     make_kernel(arrays.executor(), arrays.view(as_native(values.data())), choice)),
      arrays_(arrays),
      lengths_(lengths),
      choice_(choice) {}

}  // namespace detail

template <Scalar T, Index I>
Csr<T, I>::Csr(std::shared_ptr<Impl> impl) : Sparse<T>(impl), csr_(std::move(impl)) {}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::from_arrays(std::int64_t rows, std::int64_t cols, Array<I> row_offsets, Array<I> columns,
                                 Array<T> values, Validate validate) {
  return detail::with_host_memory("making a matrix", [&] {
    const detail::CsrPattern<I> pattern{rows, cols, std::move(row_offsets), std::move(columns)};
    const Executor& exec = pattern.executor();
    detail::check_same_executor("values", values.executor(), "row_offsets", exec);
    detail::check_same_size("columns", pattern.nnz(), "values", values.size());
    detail::check_pattern(pattern, {}, validate);
    const detail::RowLengths lengths = row_lengths(pattern);
    return Csr(std::make_shared<Impl>(pattern, values, lengths, choose_kernel(exec, lengths, Kernel::automatic, {})));
  });
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::from_triplets(const Executor& exec, std::int64_t rows, std::int64_t cols,
                                   const std::vector<Triplet<T>>& triplets) {
  return detail::with_host_memory("assembling a matrix",
                                  [&] { return detail::assemble<T, I>(exec, rows, cols, triplets); });
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::from_vectors(const Executor& exec, std::int64_t rows, std::int64_t cols,
                                  std::vector<I> row_offsets, std::vector<I> columns, std::vector<T> values) {
  return from_arrays(rows, cols, Array<I>::from_vector(exec, std::move(row_offsets)),
                     Array<I>::from_vector(exec, std::move(columns)), Array<T>::from_vector(exec, std::move(values)));
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::from_csc(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* column_offsets,
                              const I* row_indices, const T* values, IndexBase base) {
  detail::check_fits<I>(rows, cols);
  const detail::Terms terms{"column_offsets", "row_indices", "columns", "rows", base};
  return transpose(detail::view_matrix<T>(exec, cols, rows, column_offsets, row_indices, values, terms, Validate::yes));
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                          const I* columns, T* values, IndexBase base, Validate validate) {
  return detail::view_matrix<T>(exec, rows, cols, row_offsets, columns, values, {.base = base}, validate);
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                          const I* columns, const T* values, IndexBase base, Validate validate) {
  return detail::view_matrix<T>(exec, rows, cols, row_offsets, columns, values, {.base = base}, validate);
}

template <Scalar T, Index I>
const Array<I>& Csr<T, I>::row_offsets() const {
  return csr_->arrays().offsets;
}

template <Scalar T, Index I>
const Array<I>& Csr<T, I>::columns() const {
  return csr_->arrays().columns;
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::with_kernel(Kernel kernel, KernelOptions options) const {
  return detail::with_host_memory("changing a kernel", [&] {
    const detail::KernelChoice choice = choose_kernel(this->executor(), csr_->lengths(), kernel, options);
    const auto twin = std::make_shared<Impl>(csr_->arrays(), csr_->values(), csr_->lengths(), choice);
    twin->set_derivation(csr_->derivation());
    return Csr(twin);
  });
}

template <Scalar T, Index I>
Kernel Csr<T, I>::kernel() const {
  return csr_->choice().kernel;
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::to(const Executor& exec) const {
  return from_arrays(this->rows(), this->cols(), row_offsets().to(exec), columns().to(exec), this->values().to(exec),
                     Validate::no);
}

#define KRYLITH_INSTANTIATE(T, I)                                                                \
  template class detail::KernelMatrix<detail::Native<T>, detail::CsrView<detail::Native<T>, I>>; \
  template class detail::CsrImpl<detail::Native<T>, I>;                                          \
  template class Csr<T, I>;
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith
