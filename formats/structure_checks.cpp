#include "formats/structure_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "formats/inspection.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

int first_index(IndexBase base) { return base == IndexBase::zero ? 0 : 1; }

template <class I>
std::int64_t index_at(const Array<I>& indices, std::int64_t k, IndexBase base) {
  return static_cast<std::int64_t>(element(indices, k)) + first_index(base);
}

}  // namespace

void check_offset_count(std::int64_t count, std::int64_t rows, const Terms& terms) {
  if (count == rows + 1) return;
  throw InvalidArgument(
      fmt::format("{} has {} elements, but {} {} need {}", terms.offsets, count, rows, terms.rows, rows + 1));
}

template <std::integral I>
std::int64_t entries_under(const Array<I>& offsets, const Terms& terms) {
  const auto nnz = static_cast<std::int64_t>(last(offsets));
  if (nnz >= 0) return nnz;
  throw InvalidArgument(fmt::format("{} ends at {}, but must end at the number of entries{}", terms.offsets,
                                    nnz + first_index(terms.base), terms.base == IndexBase::one ? " plus one" : ""));
}

template <std::integral I>
void check_offsets(const Array<I>& offsets, std::int64_t nnz, const Terms& terms) {
  const int base = first_index(terms.base);
  const auto offset = [&](std::int64_t i) { return index_at(offsets, i, terms.base); };
  if (const std::int64_t first = offset(0); first != base) {
    throw InvalidArgument(fmt::format(
        "{0}[0] is {1}, but must be {2}: indices start at {2}{3}", terms.offsets, first, base,
        first == 1 && terms.takes_base ? "; view one-based arrays with IndexBase::one, or in C an index_base of 1"
                                       : ""));
  }
  const Flagged decreasing = reduce(offsets.executor(), offsets.size() - 1, SurveyRows<I>{offsets.data()}).decreasing;
  if (const std::int64_t i = decreasing.first; decreasing.count > 0) {
    throw InvalidArgument(fmt::format("{0} must not decrease, but {0}[{1}] is {2} and {0}[{3}] is {4}", terms.offsets,
                                      i, offset(i), i + 1, offset(i + 1)));
  }
  if (const std::int64_t end = offset(offsets.size() - 1); end != nnz + base) {
    throw InvalidArgument(fmt::format("{} ends at {}, but there are {} entries", terms.offsets, end, nnz));
  }
}

template <Index I>
void check_fits(std::int64_t rows, std::int64_t cols, std::int64_t nnz) {
  check_dimensions(rows, cols);
  if (std::max({rows, cols, nnz}) < std::numeric_limits<I>::max()) return;
  throw InvalidArgument(fmt::format("a {} x {} matrix with {} entries doesn't fit {}-bit indices{}", rows, cols, nnz,
                                    8 * sizeof(I), sizeof(I) == 4 ? "; use Csr<T, std::int64_t>" : ""));
}

void check_same_size(const char* name, std::int64_t size, const char* other_name, std::int64_t other_size) {
  if (size == other_size) return;
  throw InvalidArgument(fmt::format("{} has {} elements but {} has {}", name, size, other_name, other_size));
}

template <std::integral I>
void check_indices(const char* name, const Array<I>& indices, std::int64_t limit, const char* unit, IndexBase base) {
  const Flagged wrong = reduce(indices.executor(), indices.size(), FindOutOfRange<I>{indices.data(), limit});
  if (wrong.count == 0) return;
  throw InvalidArgument(fmt::format("{}[{}] is {}, out of range for a matrix of {} {}: indices start at {}", name,
                                    wrong.first, index_at(indices, wrong.first, base), limit, unit, first_index(base)));
}

template <Index I>
void check_pattern(const CsrPattern<I>& pattern, const Terms& terms, Validate validate) {
  check_fits<I>(pattern.rows, pattern.cols, pattern.nnz());
  check_same_executor(terms.indices, pattern.columns.executor(), terms.offsets, pattern.executor());
  check_offset_count(pattern.offsets.size(), pattern.rows, terms);
  if (validate == Validate::no) return;
  check_offsets(pattern.offsets, pattern.nnz(), terms);
  check_indices(terms.indices, pattern.columns, pattern.cols, terms.cols, terms.base);
}

template <Index I>
CsrPattern<I> view_pattern(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* offsets,
                           const I* indices, const Terms& terms, Validate validate) {
  check_fits<I>(rows, cols);
  const Array<I> starts = zero_based(view_array(exec, terms.offsets, offsets, rows + 1, validate), terms.base);
  const std::int64_t nnz = entries_under(starts, terms);
  // Only sound offsets say how many indices may be read.
  if (validate == Validate::yes) check_offsets(starts, nnz, terms);
  const Array<I> columns = zero_based(view_array(exec, terms.indices, indices, nnz, validate), terms.base);
  if (validate == Validate::yes) check_indices(terms.indices, columns, cols, terms.cols, terms.base);
  return {rows, cols, starts, columns};
}

#define KRYLITH_INSTANTIATE(I)                                                                                       \
  template void check_fits<I>(std::int64_t, std::int64_t, std::int64_t);                                             \
  template void check_pattern(const CsrPattern<I>&, const Terms&, Validate);                                         \
  template CsrPattern<I> view_pattern(const Executor&, std::int64_t, std::int64_t, const I*, const I*, const Terms&, \
                                      Validate);
KRYLITH_FOR_INDICES(KRYLITH_INSTANTIATE)

#define KRYLITH_INSTANTIATE_FOR_ARRAY(I)                                    \
  template std::int64_t entries_under(const Array<I>&, const Terms&);       \
  template void check_offsets(const Array<I>&, std::int64_t, const Terms&); \
  template void check_indices(const char*, const Array<I>&, std::int64_t, const char*, IndexBase);
KRYLITH_FOR_PATTERN_INDICES(KRYLITH_INSTANTIATE_FOR_ARRAY)

}  // namespace krylith::detail
