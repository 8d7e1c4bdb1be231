#include "krylith/csr.hpp"

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "formats/csr_impl.hpp"
#include "formats/csr_structure.hpp"

namespace krylith {
namespace {

template <class Element>
auto view_array(const Executor& exec, const char* name, Element* data, std::int64_t size, Validate validate) {
  if (validate == Validate::yes) detail::check_pointer(exec, name, data, size, alignof(Element));
  return Array<std::remove_const_t<Element>>::view(exec, data, size, Validate::no);
}

template <class T, class I, class Value>
Csr<T, I> view_matrix(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                      const I* columns, Value* values, Validate validate) {
  detail::check_fits<I>(rows, cols);
  const Array<I> offsets = view_array(exec, "row_offsets", row_offsets, rows + 1, validate);
  const std::int64_t nnz = detail::entry_count(offsets);
  const Array<I> viewed_columns = view_array(exec, "columns", columns, nnz, validate);
  return Csr<T, I>::from_arrays(rows, cols, offsets, viewed_columns, view_array(exec, "values", values, nnz, validate),
                                validate);
}

}  // namespace

template <Scalar T, Index I>
Csr<T, I>::Csr(std::shared_ptr<Impl> impl) : Operator<T>(impl), csr_(std::move(impl)) {}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::from_arrays(std::int64_t rows, std::int64_t cols, Array<I> row_offsets, Array<I> columns,
                                 Array<T> values, Validate validate) {
  const Executor exec = row_offsets.executor();
  detail::check_same_executor("columns", columns.executor(), "row_offsets", exec);
  detail::check_same_executor("values", values.executor(), "row_offsets", exec);
  const detail::RowLengths lengths =
      detail::survey_structure(rows, cols, row_offsets, columns, values.size(), validate);
  detail::CsrArrays<detail::Native<T>, I> arrays{rows, cols, std::move(row_offsets), std::move(columns),
                                                 std::move(values)};
  return Csr(std::make_shared<Impl>(std::move(arrays), lengths, choose_kernel(exec, lengths, Kernel::automatic, {})));
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::from_vectors(const Executor& exec, std::int64_t rows, std::int64_t cols,
                                  std::vector<I> row_offsets, std::vector<I> columns, std::vector<T> values) {
  return from_arrays(rows, cols, Array<I>::from_vector(exec, std::move(row_offsets)),
                     Array<I>::from_vector(exec, std::move(columns)), Array<T>::from_vector(exec, std::move(values)));
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                          const I* columns, T* values, Validate validate) {
  return view_matrix<T>(exec, rows, cols, row_offsets, columns, values, validate);
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                          const I* columns, const T* values, Validate validate) {
  return view_matrix<T>(exec, rows, cols, row_offsets, columns, values, validate);
}

template <Scalar T, Index I>
std::int64_t Csr<T, I>::nnz() const {
  return values().size();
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
const Array<T>& Csr<T, I>::values() const {
  return csr_->arrays().values;
}

template <Scalar T, Index I>
Array<T> Csr<T, I>::values() {
  return csr_->arrays().values;
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::with_kernel(Kernel kernel, KernelOptions options) const {
  const detail::KernelChoice choice = choose_kernel(this->executor(), csr_->lengths(), kernel, options);
  return Csr(std::make_shared<Impl>(csr_->arrays(), csr_->lengths(), choice));
}

template <Scalar T, Index I>
Kernel Csr<T, I>::kernel() const {
  return csr_->choice().kernel;
}

template <Scalar T, Index I>
std::string Csr<T, I>::describe() const {
  return detail::describe(this->executor(), csr_->lengths(), csr_->choice());
}

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::to(const Executor& exec) const {
  return from_arrays(this->rows(), this->cols(), row_offsets().to(exec), columns().to(exec), values().to(exec),
                     Validate::no);
}

#define KRYLITH_INSTANTIATE(T, I) template class Csr<T, I>;
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith
