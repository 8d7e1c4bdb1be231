#pragma once

#include <limits>

#include "algebra/derived.hpp"
#include "algebra/steps.hpp"

// A CPU thread walks along two sorted rows at once. That is several times faster than the search for each entry by
// which a GPU keeps its work even.

namespace krylith::detail::cpu {

/// Calls visit(column, a, b) for each column in row i of A or B, in order. Either entry may be -1, for none.
template <class Visit>
void merge_rows(SortedRows A, SortedRows B, std::int64_t i, const Visit& visit) {
  constexpr std::int32_t beyond = std::numeric_limits<std::int32_t>::max();
  std::int32_t a = A.offsets[i];
  std::int32_t b = B.offsets[i];
  for (const std::int32_t end_of_A = A.offsets[i + 1], end_of_B = B.offsets[i + 1]; a < end_of_A || b < end_of_B;) {
    const std::int32_t in_A = a < end_of_A ? A.columns[a] : beyond;
    const std::int32_t in_B = b < end_of_B ? B.columns[b] : beyond;
    visit(std::min(in_A, in_B), in_A <= in_B ? a++ : -1, in_B <= in_A ? b++ : -1);
  }
}

/// See detail::union_of.
inline CsrPattern32 union_of(const CsrPattern32& A, const CsrPattern32& B, std::string_view user) {
  const auto are_equal = [](std::span<const std::int32_t> a, std::span<const std::int32_t> b) {
    return std::ranges::equal(a, b);
  };
  if (are_equal(A.offsets, B.offsets) && are_equal(A.columns, B.columns)) return A;
  const Executor& exec = A.executor();
  auto lengths = Indices::uninitialized(exec, A.rows);
  cpu::for_each(exec, A.rows, [left = rows_of(A), right = rows_of(B), to = lengths.data()](std::int64_t i) {
    std::int32_t length = 0;
    merge_rows(left, right, i, [&](auto... /*entry*/) { ++length; });
    to[i] = length;
  });
  const Indices offsets = offsets_from(lengths, user);
  if (last(offsets) == A.nnz()) return A;
  auto columns = Indices::uninitialized(exec, last(offsets));
  cpu::for_each(exec, A.rows,
                [left = rows_of(A), right = rows_of(B), starts = offsets.data(), to = columns.data()](std::int64_t i) {
                  std::int32_t k = starts[i];
                  merge_rows(left, right, i, [&](std::int32_t j, auto... /*entries*/) { to[k++] = j; });
                });
  return {A.rows, A.cols, offsets, columns};
}

template <class T>
void add_rows(const CsrPattern32& pattern, Summand<T> A, Summand<T> B, T* values) {
  if (A.pattern.offsets[pattern.rows] == pattern.nnz() && B.pattern.offsets[pattern.rows] == pattern.nnz()) {
    return cpu::for_each(pattern.executor(), pattern.nnz(), [=](std::int64_t k) {
      values[k] = A.term(static_cast<std::int32_t>(k)) + B.term(static_cast<std::int32_t>(k));
    });
  }
  cpu::for_each(pattern.executor(), pattern.rows, [=, offsets = pattern.offsets.data()](std::int64_t i) {
    T* to = values + offsets[i];
    merge_rows(A.pattern, B.pattern, i,
               [&](std::int32_t /*column*/, std::int32_t a, std::int32_t b) { *to++ = A.term(a) + B.term(b); });
  });
}

}  // namespace krylith::detail::cpu
