#include "krylith/pattern.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

constexpr Terms terms{.takes_base = false};

void check_size(std::int64_t rows, std::int64_t cols) {
  check_dimensions(rows, cols);
  if (std::max(rows, cols) < INT32_MAX) return;
  throw InvalidArgument(fmt::format("a pattern of {} x {} is too large; it must have fewer than {} rows and columns",
                                    rows, cols, INT32_MAX));
}

}  // namespace

const Executor& AnyPattern::executor() const {
  return std::visit([](const auto& array) -> const Executor& { return array.executor(); }, offsets);
}

std::int64_t AnyPattern::nnz() const {
  return std::visit([](const auto& array) { return array.size(); }, columns);
}

template <PatternIndex I>
std::int64_t count_entries(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                           Validate validate) {
  check_size(rows, cols);
  return entries_under(view_array(exec, terms.offsets, row_offsets, rows + 1, validate), terms);
}

void check_pattern(const AnyPattern& A, Validate validate) {
  check_size(A.rows, A.cols);
  const auto check_rows = [&](const auto& offsets) {
    check_offset_count(offsets.size(), A.rows, terms);
    if (validate == Validate::yes) check_offsets(offsets, A.nnz(), terms);
  };
  const auto check_columns = [&]<class I>(const Array<I>& columns) {
    check_same_executor(terms.indices, columns.executor(), terms.offsets, A.executor());
    if (validate == Validate::no) return;
    check_pointer(A.executor(), terms.indices, columns.data(), columns.size(), alignof(I));
    check_indices(terms.indices, columns, A.cols, terms.cols, terms.base);
  };
  std::visit(check_rows, A.offsets);  // first, as only sound offsets say how many columns may be read
  std::visit(check_columns, A.columns);
}

#define KRYLITH_INSTANTIATE(I) \
  template std::int64_t count_entries(const Executor&, std::int64_t, std::int64_t, const I*, Validate);
KRYLITH_FOR_PATTERN_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
