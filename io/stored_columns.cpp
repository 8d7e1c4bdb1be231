#include "io/stored_columns.hpp"

#include <fmt/format.h>

namespace krylith::detail {

StoredColumns::StoredColumns(const Source& source, std::string_view& text, ColumnsLayout layout)
    : layout_(std::move(layout)) {
  if (!layout_.is_full) {
    const std::int64_t lists = layout_.elements.value_or(layout_.size.cols);
    pointers_ = {source, text, layout_.pointer_format, lists + 1, "pointer"};
    indices_ = {source, text, layout_.index_format, layout_.size.entries, "row index"};
  }
  if (layout_.value_format)
    values_ = {source, text, *layout_.value_format, layout_.value_count * (layout_.is_complex ? 2 : 1), "value"};
}

void StoredColumns::read(Collector& collector) const {
  collector.begin(layout_.size);
  const std::vector<std::int64_t> starts = read_pointers(collector.host());
  const std::vector<std::int64_t> rows = indices_.indices(collector.host(), layout_.size.rows);
  Table values{layout_.is_complex, false, values_.reals(collector.host(), collector.in_float())};
  if (layout_.is_full) return collector.take(std::move(values));
  if (layout_.elements) return assemble(starts, rows, values, collector);

  Mirror mirror(layout_.symmetry, collector);
  std::vector<FileEntry> column;
  for (std::int64_t j = 0; j < layout_.size.cols; ++j) {
    column.clear();
    for (std::int64_t k = starts[j]; k < starts[j + 1]; ++k) column.push_back({rows[k], j, value_at(values, k)});
    mirror.add(column, [&](std::size_t k) { return starts[j] + static_cast<std::int64_t>(k); });
  }
  mirror.finish([&](std::int64_t k) { return indices_.locate(k); });
}

std::vector<std::int64_t> StoredColumns::read_pointers(const Executor& exec) const {
  const std::vector<std::int64_t> starts = pointers_.indices(exec, layout_.size.entries + 1);
  for (std::int64_t j = 0; j < std::ssize(starts); ++j) {
    const bool is_last = j + 1 == std::ssize(starts);
    if ((j == 0 ? starts[j] == 0 : starts[j] >= starts[j - 1]) && (!is_last || starts[j] == layout_.size.entries))
      continue;
    Source::fail_at(pointers_.locate(j), fmt::format("pointer {} is {}, but the pointers must rise from 1 to {}", j + 1,
                                                     starts[j] + 1, layout_.size.entries + 1));
  }
  return starts;
}

/// Each element is a small dense matrix over a list of variables, or its lower triangle, column after column.
void StoredColumns::assemble(const std::vector<std::int64_t>& starts, const std::vector<std::int64_t>& variables,
                             const Table& values, Collector& collector) const {
  const auto refuse_count = [&] {
    Source::fail_at(layout_.size.location,
                    fmt::format("the elements' sizes don't fit the {} values of the header", layout_.value_count));
  };
  const bool is_triangle = layout_.symmetry != Symmetry::general;
  const std::int64_t gap = layout_.symmetry == Symmetry::skew ? 1 : 0;
  EntryBuffer buffer(collector);
  std::int64_t k = 0;
  for (std::size_t e = 0; e + 1 < starts.size(); ++e) {
    for (std::int64_t j = starts[e]; j < starts[e + 1]; ++j) {
      for (std::int64_t i = is_triangle ? j + gap : starts[e]; i < starts[e + 1]; ++i, ++k) {
        if (layout_.value_format && k == layout_.value_count) refuse_count();
        buffer.add({variables[i], variables[j], value_at(values, k)});
        if (is_triangle && i != j)
          buffer.add({variables[j], variables[i], mirrored(layout_.symmetry, value_at(values, k))});
      }
    }
  }
  if (layout_.value_format && k != layout_.value_count) refuse_count();
  buffer.flush();
}

}  // namespace krylith::detail
