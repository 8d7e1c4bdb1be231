#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/packed/encoding.hpp"
#include "formats/packed/odd/odd_steps.hpp"

namespace krylith::detail::packed {
namespace {

Array<OddMarks> marks_for(const Indices& odd_rows, std::int64_t rows) {
  const Executor& exec = odd_rows.executor();
  const bool wanted = exec.is_gpu() && odd_rows.size() > 0;
  auto marks = Array<OddMarks>::uninitialized(exec, wanted ? ceil_div<std::int64_t>(rows, OddMarks::span) : 0);
  for_each(exec, marks.size(), MarkOddRows{odd_rows.data(), static_cast<std::int32_t>(odd_rows.size()), marks.data()});
  return marks;
}

}  // namespace

Odd find_odd(const CanonicalPattern& source, const AnyLayout& layout) {
  const Executor& exec = source.executor();
  const CsrPattern32& pattern = source.pattern();
  const auto find = [&]<class Layout>(const Layout& typed) {
    auto counts = Indices::uninitialized(exec, pattern.rows);
    const Total total = reduce(exec, pattern.rows, CountOdd<Layout>{source.rows(), typed, counts.data()});
    const Indices rows =
        flagged_places(prefix_sums(tabulated(exec, total.value > 0 ? pattern.rows : 0, HasAny{counts.data()})));
    const Indices offsets = prefix_sums(gathered(counts, rows));

    auto entries = Indices::uninitialized(exec, total.value);
    for_each(exec, rows.size(), ListOdd<Layout>{source.rows(), typed, rows.data(), offsets.data(), entries.data()});
    return Odd{rows,
               marks_for(rows, pattern.rows),
               {rows.size(), pattern.cols, offsets, gathered(pattern.columns, entries), entries}};
  };
  return std::visit(find, layout);
}

}  // namespace krylith::detail::packed
