#include "krylith/coo.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/parts.hpp"
#include "formats/structure_checks.hpp"
#include "formats/through_csr.hpp"

// A product needs only where each row starts. That is found once, and CSR's kernels then read four bytes an entry less.

namespace krylith {
namespace detail {

template <Scalar T>
Coo<T> make_coo(const CsrPattern32& by_row, const Indices& row_indices, const Indices& columns,
                const Array<T>& values) {
  const bool sorted = !by_row.sources;
  Structure structure{
      .format = Format::coo,
      .description = fmt::format("coo, {} entries, {}sorted by row", values.size(), sorted ? "" : "not "),
      .rows = by_row.rows,
      .cols = by_row.cols,
      .nnz = values.size(),
      .indices = {columns, by_row.offsets},
      .row_indices = row_indices};
  return Access::make<Coo<T>>(make_through_csr(std::move(structure), values, by_row), row_indices, columns, sorted);
}

}  // namespace detail

namespace {

using namespace detail;

void check_list(std::int64_t rows, std::int64_t cols, const Indices& row_indices, const Indices& columns,
                IndexBase base) {
  check_indices("row_indices", row_indices, rows, "rows", base);
  check_indices("columns", columns, cols, "columns", base);
}

template <class T, class Value>
Coo<T> view_list(const Executor& exec, std::int64_t rows, std::int64_t cols, std::int64_t nnz,
                 const std::int32_t* row_indices, const std::int32_t* columns, Value* values, IndexBase base,
                 Validate validate) {
  check_fits<std::int32_t>(rows, cols, nnz);
  const Indices i = zero_based(view_array(exec, "row_indices", row_indices, nnz, validate), base);
  const Indices j = zero_based(view_array(exec, "columns", columns, nnz, validate), base);
  if (validate == Validate::yes) check_list(rows, cols, i, j, base);
  return Coo<T>::from_arrays(rows, cols, i, j, view_array(exec, "values", values, nnz, validate), Validate::no);
}

}  // namespace

template <Scalar T>
Coo<T> Coo<T>::from_arrays(std::int64_t rows, std::int64_t cols, Indices row_indices, Indices columns, Array<T> values,
                           Validate validate) {
  return with_host_memory("making a matrix", [&] {
    check_fits<std::int32_t>(rows, cols, values.size());
    check_same_executor("row_indices", row_indices.executor(), "values", values.executor());
    check_same_executor("columns", columns.executor(), "values", values.executor());
    check_same_size("row_indices", row_indices.size(), "values", values.size());
    check_same_size("columns", columns.size(), "values", values.size());
    if (validate == Validate::yes) check_list(rows, cols, row_indices, columns, IndexBase::zero);
    return make_coo(grouped_by_row(rows, cols, row_indices, columns), row_indices, columns, values);
  });
}

template <Scalar T>
Coo<T> Coo<T>::from_vectors(const Executor& exec, std::int64_t rows, std::int64_t cols,
                            std::vector<std::int32_t> row_indices, std::vector<std::int32_t> columns,
                            std::vector<T> values) {
  return from_arrays(rows, cols, Indices::from_vector(exec, std::move(row_indices)),
                     Indices::from_vector(exec, std::move(columns)), Array<T>::from_vector(exec, std::move(values)));
}

template <Scalar T>
Coo<T> Coo<T>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, std::int64_t nnz,
                    const std::int32_t* row_indices, const std::int32_t* columns, T* values, IndexBase base,
                    Validate validate) {
  return view_list<T>(exec, rows, cols, nnz, row_indices, columns, values, base, validate);
}

template <Scalar T>
Coo<T> Coo<T>::view(const Executor& exec, std::int64_t rows, std::int64_t cols, std::int64_t nnz,
                    const std::int32_t* row_indices, const std::int32_t* columns, const T* values, IndexBase base,
                    Validate validate) {
  return view_list<T>(exec, rows, cols, nnz, row_indices, columns, values, base, validate);
}

template <Scalar T>
Coo<T> Coo<T>::to(const Executor& exec) const {
  return from_arrays(this->rows(), this->cols(), row_indices_.to(exec), columns_.to(exec), this->values().to(exec),
                     Validate::no);
}

template <Scalar T>
Coo<T> to_coo(const Sparse<T>& A) {
  return with_host_memory("converting to coo", [&] {
    const Csr<T> copy = to_csr(A);
    const CsrPattern32 pattern{A.rows(), A.cols(), copy.row_offsets(), copy.columns()};
    return make_coo(pattern, row_indices(pattern), copy.columns(), copy.values());
  });
}

#define KRYLITH_INSTANTIATE(T)                                                                            \
  template class Coo<T>;                                                                                  \
  template Coo<T> detail::make_coo(const CsrPattern32&, const Indices&, const Indices&, const Array<T>&); \
  template Coo<T> to_coo(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
