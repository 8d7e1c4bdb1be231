#include "formats/csr_structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/checks.hpp"
#include "core/loops.hpp"
#include "formats/csr_inspection.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

template <class I>
I element(const Array<I>& array, std::int64_t index) {
  I value = 0;
  copy_bytes(array.executor(), array.data() + index, Executor::cpu(), &value, sizeof(I));
  return value;
}

template <class I>
void check_offsets(const Array<I>& offsets, const Flagged& decreasing, std::int64_t nnz) {
  if (const I first = element(offsets, 0); first != 0) {
    throw InvalidArgument(fmt::format("row_offsets[0] is {}, but must be 0: indices start at 0", first));
  }
  if (const std::int64_t i = decreasing.first; decreasing.count > 0) {
    throw InvalidArgument(
        fmt::format("row_offsets must not decrease, but row_offsets[{}] is {} and row_offsets[{}] is {}", i,
                    element(offsets, i), i + 1, element(offsets, i + 1)));
  }
  if (const std::int64_t last = entry_count(offsets); last != nnz) {
    throw InvalidArgument(fmt::format("row_offsets ends at {}, but there are {} entries", last, nnz));
  }
}

template <class I>
void check_columns(const Array<I>& columns, std::int64_t cols) {
  const Flagged wrong = reduce(columns.executor(), columns.size(), FindColumnsOutOfRange<I>{columns.data(), cols});
  if (wrong.count == 0) return;
  throw InvalidArgument(fmt::format("columns[{}] is {}, out of range for a matrix of {} columns: indices start at 0",
                                    wrong.first, element(columns, wrong.first), cols));
}

}  // namespace

template <Index I>
void check_fits(std::int64_t rows, std::int64_t cols, std::int64_t nnz) {
  check_dimensions(rows, cols);
  if (std::max({rows, cols, nnz}) < std::numeric_limits<I>::max()) return;
  throw InvalidArgument(fmt::format("a {} x {} matrix with {} entries doesn't fit {}-bit indices{}", rows, cols, nnz,
                                    8 * sizeof(I), sizeof(I) == 4 ? "; use Csr<T, std::int64_t>" : ""));
}

template <Index I>
std::int64_t entry_count(const Array<I>& offsets) {
  const I last = element(offsets, offsets.size() - 1);
  if (last < 0) {
    throw InvalidArgument(fmt::format("row_offsets ends at {}, but must end at the number of entries", last));
  }
  return last;
}

template <Index I>
RowLengths survey_structure(std::int64_t rows, std::int64_t cols, const Array<I>& offsets, const Array<I>& columns,
                            std::int64_t value_count, Validate validate) {
  check_fits<I>(rows, cols, value_count);
  if (offsets.size() != rows + 1) {
    throw InvalidArgument(
        fmt::format("row_offsets has {} elements, but {} rows need {}", offsets.size(), rows, rows + 1));
  }
  if (columns.size() != value_count) {
    throw InvalidArgument(fmt::format("columns has {} elements but values has {}", columns.size(), value_count));
  }
  const RowSurvey survey = reduce(offsets.executor(), rows, SurveyRows<I>{offsets.data()});
  if (validate == Validate::yes) {
    check_offsets(offsets, survey.decreasing, value_count);
    check_columns(columns, cols);
  }
  return {.rows = rows, .total = value_count, .longest = survey.longest, .sum_of_squares = survey.sum_of_squares};
}

#define KRYLITH_INSTANTIATE(I)                                                                                     \
  template void check_fits<I>(std::int64_t, std::int64_t, std::int64_t);                                           \
  template std::int64_t entry_count(const Array<I>&);                                                              \
  template RowLengths survey_structure(std::int64_t, std::int64_t, const Array<I>&, const Array<I>&, std::int64_t, \
                                       Validate);
KRYLITH_INSTANTIATE(std::int32_t)
KRYLITH_INSTANTIATE(std::int64_t)

}  // namespace krylith::detail
