#include "algebra/product.hpp"

#include <algorithm>
#include <atomic>

#include "algebra/derived.hpp"
#include "core/cpu/chunks.hpp"

namespace krylith::detail::cpu {
namespace {

/// Calls work(i, marks) for each row i of A. `marks` is the thread's own, with a number for each column of B: at first
/// -1, and then whatever earlier rows have left.
template <class Work>
void for_each_row_with_marks(const CsrPattern32& A, const CsrPattern32& B, const Work& work) {
  const Executor& exec = A.executor();
  const Ranges ranges(A.rows, std::max<std::int64_t>(16, A.rows >> 12));
  // A thread must have enough to do to be worth waking, and worth its marks.
  const std::int64_t worthwhile = 8 * (A.nnz() + B.nnz()) / std::max<std::int64_t>(B.cols, 4096);
  const auto threads = static_cast<int>(std::min<std::int64_t>(worthwhile + 1, threads_for(exec, ranges.count())));
  auto all_marks = Indices::uninitialized(exec, threads * B.cols);
  std::atomic<int> next = 0;
  on_threads(threads, [&, first_mark = all_marks.data()](int thread, int /*threads*/) {
    std::int32_t* const marks = first_mark + thread * B.cols;
    std::fill_n(marks, B.cols, -1);
    for (int chunk = next++; chunk < ranges.count(); chunk = next++) {
      for (std::int64_t i = ranges.begin(chunk), end = ranges.end(chunk); i < end; ++i)
        work(static_cast<std::int32_t>(i), marks);
    }
  });
}

/// Calls visit(j) once for each column j of row i of A B.
template <class Visit>
void for_each_column(SortedRows A, SortedRows B, std::int32_t i, std::int32_t* marks, const Visit& visit) {
  for (std::int32_t a = A.offsets[i], a_end = A.offsets[i + 1]; a < a_end; ++a) {
    for (std::int32_t b = B.offsets[A.columns[a]], b_end = B.offsets[A.columns[a] + 1]; b < b_end; ++b) {
      const std::int32_t j = B.columns[b];
      if (std::exchange(marks[j], i) != i) visit(j);
    }
  }
}

}  // namespace

CsrPattern32 product_pattern(const CsrPattern32& A, const CsrPattern32& B) {
  const SortedRows left = rows_of(A);
  const SortedRows right = rows_of(B);
  auto lengths = Indices::uninitialized(A.executor(), A.rows);
  for_each_row_with_marks(A, B, [&, to = lengths.data()](std::int32_t i, std::int32_t* marks) {
    std::int32_t length = 0;
    for_each_column(left, right, i, marks, [&](std::int32_t /*j*/) { ++length; });
    to[i] = length;
  });

  const Indices offsets = offsets_from(lengths, "multiply");
  auto columns = Indices::uninitialized(A.executor(), last(offsets));
  for_each_row_with_marks(A, B, [&, to = columns.data()](std::int32_t i, std::int32_t* marks) {
    std::int32_t* end = to + offsets.data()[i];
    for_each_column(left, right, i, marks, [&](std::int32_t j) { *end++ = j; });
    std::sort(to + offsets.data()[i], end);
  });
  return {A.rows, B.cols, offsets, columns};
}

template <class T>
void sum_product(const CsrPattern32& A, const CsrPattern32& B, const CsrPattern32& C, ProductValues<T> values) {
  const auto sum_row = [values, left = rows_of(A), right = rows_of(B), result = rows_of(C)](std::int32_t i,
                                                                                            std::int32_t* places) {
    const auto [of_left, of_right, sums] = values;
    const std::int32_t* const columns = right.columns;
    for (std::int32_t c = result.offsets[i], end = result.offsets[i + 1]; c < end; ++c) {
      places[result.columns[c]] = c;
      sums[c] = 0;
    }
    for (std::int32_t a = left.offsets[i], a_end = left.offsets[i + 1]; a < a_end; ++a) {
      const std::int32_t k = left.columns[a];
      const T factor = of_left[a];
      for (std::int32_t b = right.offsets[k], b_end = right.offsets[k + 1]; b < b_end; ++b)
        sums[places[columns[b]]] += factor * of_right[b];
    }
  };
  for_each_row_with_marks(A, B, sum_row);
}

#define KRYLITH_INSTANTIATE(T) \
  template void sum_product(const CsrPattern32&, const CsrPattern32&, const CsrPattern32&, ProductValues<Native<T>>);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu
