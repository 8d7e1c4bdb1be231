#include "io/formats/text_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/formats/binary.hpp"
#include "io/symmetry.hpp"

namespace krylith::detail {
namespace {

bool is_index(Value value) { return value == std::trunc(value.real()) && value.real() >= 0 && value.real() < 0x1p53; }
std::int64_t whole(Value value) { return static_cast<std::int64_t>(value.real()); }

std::vector<std::string> names_in(std::string_view heading) {
  std::vector<std::string> names;
  for (auto token = take_token(heading); !token.empty(); token = take_token(heading)) {
    std::string name = lower_case(token);
    std::erase_if(name, [](char c) { return c == '"' || c == '#' || c == '%'; });
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

/// The one name that holds `word` or is among `others`, or -1.
std::int64_t place_of(const std::vector<std::string>& names, std::string_view word,
                      std::initializer_list<std::string_view> others) {
  const auto is_it = [&](std::string_view name) {
    return name.find(word) != std::string_view::npos || std::ranges::count(others, name) > 0;
  };
  return std::ranges::count_if(names, is_it) == 1 ? std::ranges::find_if(names, is_it) - names.begin() : -1;
}

/// Where the row, the column and the value's parts are, under a heading such as "row,col,value" or "a j i".
std::optional<std::array<std::int64_t, 4>> order_named_by(std::string_view heading, std::int64_t cols) {
  const std::vector<std::string> names = names_in(heading);
  const std::int64_t row = place_of(names, "row", {"i", "r", "ii", "irn", "ia"});
  const std::int64_t col = place_of(names, "col", {"j", "c", "jj", "jcn", "ja"});
  if (cols < 3 || cols > 4 || std::ssize(names) != cols || row < 0 || col < 0 || row == col) return std::nullopt;
  if (cols == 4) return std::array{row, col, place_of(names, "real", {"re"}), place_of(names, "imag", {"im"})};
  const std::int64_t value = 3 - row - col;
  return names[value] == "k" ? std::nullopt : std::optional(std::array<std::int64_t, 4>{row, col, value});
}

}  // namespace

void collect_rows(const TextTable& text, Collector& collector) {
  text.layout().check_commas();
  Table table = text.parse(collector.host(), collector.in_float());
  const std::int64_t rows = table.size() / text.cols();
  collector.begin({rows, text.cols(), 0, text.name()});
  collector.take(std::move(table));
}

TextMatrix::TextMatrix(const TextTable& text, const Hints& hints, const Executor& host)
    : text_(text),
      hints_(hints),
      order_(order_named_by(heading(), text.cols())),
      values_(text.parse(host, /*in_float=*/false)),
      lines_(values_.size() / text.cols()) {
  has_other_columns_ = order_ && std::ranges::min(*order_) < 0;
  if (has_other_columns_) order_.reset();
  // Some programs end their triplets with a line of zeros.
  const auto is_zeros = [&](std::int64_t line) {
    return at(line, 0) == 0.0 && at(line, 1) == 0.0 && at(line, 2) == 0.0;
  };
  if (text.cols() == 3 && lines_ > 4 && is_zeros(lines_ - 1)) {
    --lines_;
    if (largest_indices(0).second || hints.layout == "table") ++lines_;
  }
}

std::string_view TextMatrix::heading() const {
  return text_.layout().heading.empty() ? hints_.last_comment : text_.layout().heading;
}

bool TextMatrix::has_indices(std::int64_t line) const {
  return text_.cols() > 1 && is_index(at(line, 0)) && is_index(at(line, 1));
}

bool TextMatrix::could_be_triplets() const {
  const Reading reading = guess();
  return reading == Reading::entries || reading == Reading::either;
}

TextMatrix::Reading TextMatrix::guess() const {
  if (!text_.layout().sizes.empty()) return guess_from_sizes();
  const std::int64_t cols = text_.cols();
  if (cols < 2 || cols > 4) return Reading::rows;
  if (order_) return cols == 3 ? Reading::entries : Reading::either;
  if (has_other_columns_) return Reading::either;
  if (place_of(names_in(heading()), "source", {"src", "from"}) == 0 && cols < 4) return Reading::edges;
  // A few damaged indices mustn't turn triplets into a table.
  std::int64_t indexed = 0;
  for (std::int64_t line = 0; line < lines_; ++line) indexed += has_indices(line);
  if (lines_ == cols) {
    if (cols == 2 || indexed < lines_) return Reading::rows;
    return begins_with_sizes() || fills_its_rows_and_columns(/*all=*/true) ? Reading::either : Reading::rows;
  }
  if (2 * indexed <= lines_) return Reading::rows;
  if (cols == 2 || !(begins_with_sizes() || fills_its_rows_and_columns(/*all=*/false))) return Reading::unclear;
  return cols == 3 ? Reading::entries : Reading::either;
}

TextMatrix::Reading TextMatrix::guess_from_sizes() const {
  const std::vector<std::int64_t>& sizes = text_.layout().sizes;
  const std::int64_t cols = text_.cols();
  if (sizes.size() < 3 && sizes.front() == lines_ && sizes.back() == cols)
    return cols == 3 && fills_its_rows_and_columns(/*all=*/true) ? Reading::either : Reading::rows;
  if (cols == 1 && sizes.size() == 2 && hints_.lacks_banner) return Reading::columns;
  return cols == 3 || (sizes.size() >= 3 && (cols == 2 || cols == 4)) ? Reading::entries : Reading::unclear;
}

/// Whether, as triplets, it has entries in most of them. With `all` it must be square, and have no gap or zero.
bool TextMatrix::fills_its_rows_and_columns(bool all) const {
  const auto [largest, has_zero] = largest_indices(0);
  if (all && largest.rows != largest.cols) return false;
  for (const int axis : {0, 1}) {
    const std::int64_t span = (axis == 0 ? largest.rows : largest.cols) + (has_zero ? 1 : 0);
    if (span < 2 || span > 2 * lines_) return false;
    std::vector<bool> is_used(span + 1);
    for (std::int64_t line = 0; line < lines_; ++line) {
      if (all && at(line, 2) == 0.0) return false;
      if (has_indices(line)) is_used[whole(at(line, axis))] = true;
    }
    if (const std::int64_t used = std::ranges::count(is_used, true); all ? used < span : 2 * used <= span) return false;
  }
  return true;
}

std::pair<TextMatrix::Extent, bool> TextMatrix::largest_indices(std::int64_t first) const {
  Extent largest;
  bool has_zero = false;
  for (std::int64_t line = first; line < lines_; ++line) {
    if (!has_indices(line)) continue;
    largest = {std::max(largest.rows, whole(at(line, 0))), std::max(largest.cols, whole(at(line, 1)))};
    has_zero |= at(line, 0) == 0.0 || at(line, 1) == 0.0;
  }
  return {largest, has_zero};
}

/// Whether a first line that is as long as the others bounds their indices, and counts them. A higher count still
/// makes it one, so that a file that was cut short is refused.
bool TextMatrix::begins_with_sizes() const {
  const std::int64_t cols = text_.cols();
  if (!text_.layout().sizes.empty() || cols > 3 || lines_ < 2 || !has_indices(0) || !is_index(at(0, cols - 1)))
    return false;
  std::string_view line = text_.layout().first_row;
  if (take_token(line).find('.') == std::string_view::npos && line.find('.') != std::string_view::npos) return false;
  const auto [largest, has_zero] = largest_indices(1);
  const std::int64_t count = whole(at(0, cols - 1));
  const bool bounds = whole(at(0, 0)) >= largest.rows && whole(at(0, cols - 2)) >= largest.cols;
  const bool may_be_cut = hints_.layout == "auto" && count >= std::min(whole(at(0, 0)), lines_);
  return (bounds && (count == lines_ - 1 || may_be_cut)) || (cols == 3 && hints_.lacks_banner && count == lines_ - 1);
}

/// In a small file of whole numbers, the last entry may come first and happen to count the others.
void TextMatrix::refuse_if_sizes_could_be_an_entry() const {
  const bool could_be_edge = text_.cols() == 2 && at(0, 1).real() <= at(0, 0).real();
  if (hints_.lacks_banner || !(text_.cols() == 3 ? lines_ < 32 && whole(at(0, 2)) == lines_ - 1 : could_be_edge))
    return;
  for (std::int64_t line = 1; line < lines_; ++line) {
    if (at(line, 0) == at(0, 0) && at(line, 1) == at(0, 1)) return;
  }
  if (const auto [largest, has_zero] = largest_indices(1); has_zero && whole(at(0, 0)) == largest.rows + 1) return;
  text_.fail(
      0, "the line could state the sizes, or be an entry; remove it in the one case, and move it down in the other");
}

/// The line may be "ROWS COLUMNS ENTRIES", "ORDER ENTRIES", "ROWS COLUMNS", "ORDER" or "ENTRIES".
TextMatrix::Extent TextMatrix::stated_extent(std::vector<std::int64_t> sizes, std::int64_t entries,
                                             Extent needed) const {
  const bool is_order_and_count = sizes.size() == 2 && sizes[1] == entries && needed.cols <= sizes[0];
  if (sizes.size() == 3 && sizes[2] != entries) {
    text_.fail(0, fmt::format("the line of sizes calls for {} entries, but the file has {}, and may be cut short. If "
                              "that line is an entry itself, {}",
                              sizes[2], entries, how_to_pass("layout", "triplets")));
  }
  if (sizes.size() == 3 || is_order_and_count || (sizes.size() == 1 && sizes[0] == entries)) sizes.pop_back();
  if (sizes.empty()) return needed;
  // A count that is too high would otherwise pass for a size.
  const bool ends_in_size = text_.layout().sizes.size() == sizes.size();
  if (ends_in_size && sizes.back() > needed.cols && (sizes.size() == 1 || sizes[0] != sizes[1])) {
    text_.fail(0, fmt::format("the line of sizes ends in {}, but the file has {} entries in {} columns, and may be cut "
                              "short; give the rows, the columns and the entries",
                              sizes.back(), entries, needed.cols));
  }
  if (std::ranges::min(sizes) < 0) text_.fail(0, "the line of sizes has a negative number");
  return {sizes.front(), sizes.back()};
}

void TextMatrix::read(Collector& collector) const {
  if (hints_.layout == "auto" && text_.cols() > 2 && lines_ != text_.cols() &&
      text_.layout().may_begin_with_heading()) {
    text_.fail(0, fmt::format("the line could be the heading that pandas writes; remove it if so, and otherwise {}",
                              how_to_pass("layout", "table|triplets")));
  }
  switch (hints_.names_entries() ? Reading::entries : hints_.layout == "table" ? Reading::rows : guess()) {
    case Reading::rows:
      if (const auto& sizes = text_.layout().sizes;
          !sizes.empty() && (sizes[0] != lines_ || sizes.back() != text_.cols()))
        text_.fail(0, fmt::format("the table is {} x {}, which the line of sizes doesn't say", lines_, text_.cols()));
      return collect_rows(text_, collector);
    case Reading::columns:
      return read_columns(collector);
    case Reading::entries:
      return read_entries(collector);
    case Reading::either:
    case Reading::unclear:
      return text_.cols() == 2 ? refuse_as("a graph's edges", "table|edges") : refuse_as("triplets", "table|triplets");
    case Reading::edges:
      return refuse_as("a graph's edges", "table|edges");
  }
}

void TextMatrix::refuse_as(std::string_view other, std::string_view layouts) const {
  text_.fail(0, fmt::format("its lines could be the rows of a {} x {} table, or {}; {}", lines_, text_.cols(), other,
                            how_to_pass("layout", layouts)));
}

/// As in a Matrix Market array.
void TextMatrix::read_columns(Collector& collector) const {
  const std::int64_t rows = text_.layout().sizes[0];
  const std::int64_t cols = text_.layout().sizes[1];
  if (rows < 1 || lines_ % rows != 0 || lines_ / rows != cols)
    text_.fail(0, fmt::format("the line of sizes calls for {} x {} values, but the file has {}", rows, cols, lines_));
  collect_table(collector, {rows, cols, 0, text_.name()}, values_.is_complex,
                [&](std::int64_t i, std::int64_t j) { return values_[j * rows + i]; });
}

void TextMatrix::read_entries(Collector& collector) const {
  const std::int64_t cols = text_.cols();
  const bool are_edges = hints_.layout == "edges";
  if (cols < 2 || cols > (are_edges || values_.is_complex ? 3 : 4)) {
    text_.fail(0, fmt::format("the line has {} numbers, but should have {}", cols,
                              are_edges ? "two vertices, and perhaps a weight" : "a row, a column and a value"));
  }
  if (has_other_columns_)
    text_.fail(0, "the heading names a fourth column; keep only the row, the column and the value");
  std::vector<std::int64_t> sizes = text_.layout().sizes;
  const std::int64_t first = begins_with_sizes() ? 1 : 0;
  if (first == 1) refuse_if_sizes_could_be_an_entry();
  for (std::int64_t col = 0; first == 1 && col < cols; ++col) sizes.push_back(whole(at(0, col)));
  const bool states_symmetry = sizes.size() == 4;  // as CHOLMOD's do, by -1 or 1 for a triangle
  if (states_symmetry && (sizes[3] < -1 || sizes[3] > 1 || (sizes[3] != 0 && sizes[0] != sizes[1])))
    text_.fail(0, "the line of sizes has a fourth number, which must be 0, or -1 or 1 for a square matrix's triangle");
  SymmetryExpander expander(states_symmetry && sizes[3] != 0 ? Symmetry::hermitian : Symmetry::general, collector);
  if (states_symmetry) sizes.pop_back();
  const auto [largest, has_zero] = largest_indices(first);
  const std::int64_t base = hints_.index_base.value_or(has_zero ? 0 : 1);
  Extent extent{std::max<std::int64_t>(largest.rows + 1 - base, 1), std::max<std::int64_t>(largest.cols + 1 - base, 1)};
  if (are_edges) extent.rows = extent.cols = std::max(extent.rows, extent.cols);
  if (!sizes.empty()) extent = stated_extent(sizes, lines_ - first, extent);

  collector.begin({extent.rows, extent.cols, lines_, text_.name()});
  Triangles triangles;
  std::vector<FileEntry> entries;
  for (std::int64_t line = first; line < lines_; ++line) {
    const FileEntry entry{text_.index(line, at(line, 0), "row", base, extent.rows),
                          text_.index(line, at(line, 1), "column", base, extent.cols),
                          cols == 2   ? 1
                          : cols == 3 ? at(line, 2)
                                      : Value(at(line, 2).real(), at(line, 3).real())};
    triangles.add(entry);
    entries.push_back(checked(entry, collector, text_.name()));
    if (entries.size() < 1024 && line + 1 < lines_) continue;
    expander.add(entries, [&](std::size_t k) { return line + 1 - static_cast<std::int64_t>(entries.size() - k); });
    entries.clear();
  }
  expander.finish([&](std::int64_t line) { return text_.locate(line); });
  if (states_symmetry) return;
  // Under a line of sizes, many programs mean a symmetric matrix by one triangle.
  if ((hints_.lacks_banner || !sizes.empty()) && !hints_.names_entries() && !hints_.may_be_triangle &&
      extent.rows == extent.cols)
    triangles.refuse_one(text_.name());
}

}  // namespace krylith::detail
