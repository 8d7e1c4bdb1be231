// Matrices that hold some of another's entries, or all of them in other places.

#include "algebra/selection.hpp"

#include <fmt/format.h>

#include "algebra/derived.hpp"
#include "algebra/steps.hpp"
#include "core/checks.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/inspection.hpp"
#include "formats/structure_checks.hpp"

namespace krylith {
namespace detail {

CsrPattern32 block_of(const CsrPattern32& A, const std::int32_t* list, Range rows, Range columns) {
  const Executor& exec = A.executor();
  const std::int64_t count = rows.end - rows.begin;
  check_result_fits(count, "submatrix");
  auto starts = Indices::uninitialized(exec, count);
  auto lengths = Indices::uninitialized(exec, count);
  for_each(exec, count,
           FindSegments{rows_of(A), list, rows.begin, columns.begin, columns.end, starts.data(), lengths.data()});

  const Indices offsets = offsets_from(lengths, "submatrix");
  auto new_columns = Indices::uninitialized(exec, last(offsets));
  auto sources = Indices::uninitialized(exec, new_columns.size());
  for_each_entry(offsets, sources.size(),
                 CopySegments{A.columns.data(), A.sources ? A.sources->data() : nullptr, starts.data(), offsets.data(),
                              static_cast<std::int32_t>(columns.begin), new_columns.data(), sources.data()});
  return {count, columns.end - columns.begin, offsets, new_columns, sources};
}

namespace {

/// `select` is given A's canonical pattern, and returns one whose sources point into that.
template <Scalar T>
Csr<T> selected(const Sparse<T>& A, std::string_view user,
                const std::function<CsrPattern32(const CsrPattern32&)>& select, bool conjugate = false) {
  return with_host_memory("selecting a matrix's entries", [&] {
    const CanonicalRows<Native<T>> rows(A, user);
    const CsrPattern32 pattern = select(rows.pattern());
    return derived<T>(pattern, {A}, [=](Array<T> values) {
      gather_into(rows.values_in_order(), pattern.sources, values, conjugate);
    });
  });
}

/// Columns are picked as the rows of the transpose, and transposing back sorts them.
CsrPattern32 entries_at(const CsrPattern32& A, const Indices& rows, const Indices& columns) {
  const auto pick_and_transpose = [](const CsrPattern32& pattern, const Indices& list) {
    return transposed(block_of(pattern, list.data(), {0, list.size()}, {0, pattern.cols}));
  };
  return pick_and_transpose(pick_and_transpose(A, rows), columns);
}

void check_within(const char* unit, Range range, std::int64_t count) {
  if (range.begin >= 0 && range.begin <= range.end && range.end <= count) return;
  throw InvalidArgument(
      fmt::format("the {0} from {1} up to {2} are no range within A's {3} {0}", unit, range.begin, range.end, count));
}

void check_list(const char* unit, const Indices& list, const Executor& exec, std::int64_t count) {
  check_same_executor(unit, list.executor(), "A", exec);
  check_indices(unit, list, count, unit, IndexBase::zero);
}

void check_permutation(const char* unit, const Indices& order, std::int64_t count) {
  if (order.size() != count) {
    throw InvalidArgument(
        fmt::format("a permutation of {} {} needs as many indices, but has {}", count, unit, order.size()));
  }
  const Indices sorted = stable_sort(order, count).keys;
  const Flagged wrong = reduce(order.executor(), count, FindDisplaced<std::int32_t>{sorted.data()});
  if (wrong.count == 0) return;
  const std::int64_t found = element(sorted, wrong.first);
  throw InvalidArgument(fmt::format("a permutation of the {} must hold each index once, but {} is {}", unit,
                                    std::min(found, wrong.first), found < wrong.first ? "repeated" : "missing"));
}

}  // namespace
}  // namespace detail

template <Scalar T>
Csr<T> assembled(const Sparse<T>& A) {
  using namespace detail;
  return with_host_memory("assembling a matrix", [&] {
    const CanonicalRows<Native<T>> rows(A, "assembled");
    return derived<T>(rows.pattern(), {A}, [=](Array<T> values) {
      for_each(values.executor(), values.size(), ReadValues<Native<T>>{rows.values(), as_native(values.data())});
    });
  });
}

template <Scalar T>
Csr<T> transposed(const Sparse<T>& A) {
  return detail::selected(A, "transposed", detail::transposed<std::int32_t>);
}

template <Scalar T>
Csr<T> conjugate_transposed(const Sparse<T>& A) {
  return detail::selected(A, "conjugate_transposed", detail::transposed<std::int32_t>, true);
}

template <Scalar T>
Csr<T> submatrix(const Sparse<T>& A, Range rows, Range columns) {
  using namespace detail;
  check_within("rows", rows, A.rows());
  check_within("columns", columns, A.cols());
  return selected(A, "submatrix", [&](const CsrPattern32& all) { return block_of(all, nullptr, rows, columns); });
}

template <Scalar T>
Csr<T> submatrix(const Sparse<T>& A, const Array<std::int32_t>& rows, const Array<std::int32_t>& columns) {
  using namespace detail;
  check_list("rows", rows, A.executor(), A.rows());
  check_list("columns", columns, A.executor(), A.cols());
  return selected(A, "submatrix", [&](const CsrPattern32& all) { return entries_at(all, rows, columns); });
}

template <Scalar T>
Csr<T> permuted(const Sparse<T>& A, const Array<std::int32_t>& rows, const Array<std::int32_t>& columns) {
  using namespace detail;
  check_list("rows", rows, A.executor(), A.rows());
  check_list("columns", columns, A.executor(), A.cols());
  check_permutation("rows", rows, A.rows());
  check_permutation("columns", columns, A.cols());
  return selected(A, "permuted", [&](const CsrPattern32& all) { return entries_at(all, rows, columns); });
}

template <Scalar T>
Csr<T> permutation_matrix(const Array<std::int32_t>& order) {
  using namespace detail;
  const Executor& exec = order.executor();
  const std::int64_t n = order.size();
  check_result_fits(n, "permutation_matrix");
  check_indices("order", order, n, "rows", IndexBase::zero);
  check_permutation("rows", order, n);
  auto ones = Array<T>::uninitialized(exec, n);
  fill_adjacent(exec, as_native(ones.data()), n, 1);
  return csr_around(CsrPattern32{n, n, prefix_sums(filled(exec, n, 1)), order.to(exec)}, ones);
}

#define KRYLITH_INSTANTIATE(T)                                                                 \
  template Csr<T> assembled(const Sparse<T>&);                                                 \
  template Csr<T> transposed(const Sparse<T>&);                                                \
  template Csr<T> conjugate_transposed(const Sparse<T>&);                                      \
  template Csr<T> submatrix(const Sparse<T>&, Range, Range);                                   \
  template Csr<T> submatrix(const Sparse<T>&, const detail::Indices&, const detail::Indices&); \
  template Csr<T> permuted(const Sparse<T>&, const detail::Indices&, const detail::Indices&);  \
  template Csr<T> permutation_matrix<T>(const detail::Indices&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
