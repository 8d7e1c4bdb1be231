// Diagonal matrices, and products with them.

#include <fmt/format.h>

#include "algebra/derived.hpp"
#include "algebra/steps.hpp"
#include "core/checks.hpp"
#include "formats/conversion/entry_loop.hpp"

namespace krylith {
namespace detail {
namespace {

enum class Side { rows, columns };

template <Scalar T>
Csr<T> scaled_by(const Sparse<T>& A, const Dense<T>& factors, Side side, std::string_view user) {
  return with_host_memory("scaling a matrix", [&] {
    const CanonicalRows<Native<T>> rows(A, user);
    return derived<T>(rows.pattern(), {A}, [=](Array<T> values) {
      const CsrPattern32& pattern = rows.pattern();
      // A single factor is everyone's.
      const Column<const Native<T>> each{as_native(factors.data()), factors.rows() == 1 ? 0 : factors.strides().row};
      for_each_entry(pattern.offsets, pattern.nnz(),
                     ScaleEntries<Native<T>>{rows.values(), each, side == Side::rows ? nullptr : pattern.columns.data(),
                                             as_native(values.data())});
    });
  });
}

void check_factors(const Factor& A, const Operand& d, Side side) {
  check_same_executor(d.name, d.exec, A.name, A.exec);
  const std::int64_t count = side == Side::rows ? A.rows : A.cols;
  if (d.rows == count && d.cols == 1) return;
  throw InvalidArgument(fmt::format("d must be a vector with a factor for each of A's {} {}, but it is {} x {}", count,
                                    side == Side::rows ? "rows" : "columns", d.rows, d.cols));
}

CsrPattern32 diagonal_pattern(const Executor& exec, std::int64_t order, std::string_view user) {
  check_result_fits(order, user);
  const Indices offsets = prefix_sums(filled(exec, order, 1));
  return {order, order, offsets, offsets.slice(0, order)};
}

/// With A's diagonal for its values, after finish(values).
template <Scalar T>
Csr<T> from_diagonal(const Sparse<T>& A, std::string_view user, void (*finish)(Array<T>&)) {
  return with_host_memory("taking a diagonal", [&] {
    const CsrPattern32 pattern = diagonal_pattern(A.executor(), std::min(A.rows(), A.cols()), user);
    return derived<T>(pattern, {A}, [=](Array<T> values) {
      copy(diagonal(A), Dense<T>::view(A.executor(), values.data(), values.size(), 1, {}, Validate::no));
      finish(values);
    });
  });
}

template <Scalar T>
void invert_entries(Array<T>& values) {
  const Flagged wrong = reduce(values.executor(), values.size(), InvertEntries<Native<T>>{as_native(values.data())});
  if (wrong.count == 0) return;
  throw InvalidArgument(
      fmt::format("inverse_diagonal found a zero or non-invertible diagonal in {} of A's rows; the first is row {}, "
                  "counting from 0",
                  wrong.count, wrong.first));
}

}  // namespace
}  // namespace detail

template <Scalar T>
Csr<T> scaled(std::type_identity_t<T> alpha, const Sparse<T>& A) {
  return detail::scaled_by(A, Dense<T>::filled(A.executor(), 1, alpha), detail::Side::rows, "scaled");
}

template <Scalar T>
Csr<T> scaled_rows(const Sparse<T>& A, const Dense<T>& d) {
  detail::check_factors({"A", A.executor(), A.rows(), A.cols()}, {"d", d}, detail::Side::rows);
  return detail::scaled_by(A, d, detail::Side::rows, "scaled_rows");
}

template <Scalar T>
Csr<T> scaled_columns(const Sparse<T>& A, const Dense<T>& d) {
  detail::check_factors({"A", A.executor(), A.rows(), A.cols()}, {"d", d}, detail::Side::columns);
  return detail::scaled_by(A, d, detail::Side::columns, "scaled_columns");
}

template <Scalar T>
Dense<T> diagonal(const Sparse<T>& A) {
  auto d = Dense<T>::uninitialized(A.executor(), A.rows());
  detail::sparse_impl(A).copy_diagonal(detail::as_native(d.data()));
  return A.rows() <= A.cols() ? d : Dense<T>::view(A.executor(), d.data(), A.cols(), 1, {}, Validate::no).clone();
}

template <Scalar T>
Csr<T> diagonal_matrix(const Dense<T>& d) {
  using namespace detail;
  if (d.cols() != 1)
    throw InvalidArgument(fmt::format("diagonal_matrix needs a vector, but d is {} x {}", d.rows(), d.cols()));
  return with_host_memory("making a diagonal matrix", [&] {
    return derived<T>(diagonal_pattern(d.executor(), d.rows(), "diagonal_matrix"), {}, [d](Array<T> values) {
      copy(d, Dense<T>::view(d.executor(), values.data(), values.size(), 1, {}, Validate::no));
    });
  });
}

template <Scalar T>
Csr<T> diagonal_matrix(const Sparse<T>& A) {
  return detail::from_diagonal<T>(A, "diagonal_matrix", [](Array<T>& /*values*/) {});
}

template <Scalar T>
Csr<T> inverse_diagonal(const Sparse<T>& A) {
  return detail::from_diagonal<T>(A, "inverse_diagonal", detail::invert_entries<T>);
}

#define KRYLITH_INSTANTIATE(T)                                       \
  template Csr<T> scaled<T>(T, const Sparse<T>&);                    \
  template Csr<T> scaled_rows(const Sparse<T>&, const Dense<T>&);    \
  template Csr<T> scaled_columns(const Sparse<T>&, const Dense<T>&); \
  template Dense<T> diagonal(const Sparse<T>&);                      \
  template Csr<T> diagonal_matrix(const Dense<T>&);                  \
  template Csr<T> diagonal_matrix(const Sparse<T>&);                 \
  template Csr<T> inverse_diagonal(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
