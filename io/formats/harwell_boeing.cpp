#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "io/formats/readers.hpp"
#include "io/symmetry.hpp"
#include "io/text/fortran.hpp"
#include "io/text/text.hpp"

// The formats of Duff, Grimes and Lewis: Harwell-Boeing (1992), and Rutherford-Boeing (1997), whose matrices differ
// only in a shorter header.

namespace krylith::detail {
namespace {

/// How an array of columns is stored. The matrix and its right-hand sides each have one.
struct ColumnsLayout {
  StatedSize size;
  bool is_complex = false;
  std::int64_t value_count = 0;
  Symmetry symmetry = Symmetry::general;
  bool is_full = false;
  std::optional<std::int64_t> elements = std::nullopt;
  FortranFormat pointer_format = {};
  FortranFormat index_format = {};
  std::optional<FortranFormat> value_format = std::nullopt;  ///< none for a pattern
};

/// Compressed columns, finite elements, or every value.
class StoredColumns {
 public:
  /// Takes its lines from `text`.
  StoredColumns(const Source& source, std::string_view& text, ColumnsLayout layout) : layout_(std::move(layout)) {
    if (!layout_.is_full) {
      const std::int64_t lists = layout_.elements.value_or(layout_.size.cols);
      pointers_ = {source, text, layout_.pointer_format, lists + 1, "pointer"};
      indices_ = {source, text, layout_.index_format, layout_.size.entries, "row index"};
    }
    if (layout_.value_format)
      values_ = {source, text, *layout_.value_format, layout_.value_count * (layout_.is_complex ? 2 : 1), "value"};
  }

  void read(Collector& collector) const {
    collector.begin(layout_.size);
    const std::vector<std::int64_t> starts = read_pointers(collector.host());
    const std::vector<std::int64_t> rows = indices_.indices(collector.host(), layout_.size.rows);
    Table values{layout_.is_complex, false, values_.reals(collector.host(), collector.in_float())};
    if (layout_.is_full) return collector.take(std::move(values));
    if (layout_.elements) return assemble(starts, rows, values, collector);

    SymmetryExpander expander(layout_.symmetry, collector);
    std::vector<FileEntry> column;
    for (std::int64_t j = 0; j < layout_.size.cols; ++j) {
      column.clear();
      for (std::int64_t k = starts[j]; k < starts[j + 1]; ++k) column.push_back({rows[k], j, value_at(values, k)});
      expander.add(column, [&](std::size_t k) { return starts[j] + static_cast<std::int64_t>(k); });
    }
    expander.finish([&](std::int64_t k) { return indices_.locate(k); });
  }

 private:
  Value value_at(const Table& values, std::int64_t k) const { return layout_.value_format ? values[k] : 1; }

  std::vector<std::int64_t> read_pointers(const Executor& exec) const {
    const std::vector<std::int64_t> starts = pointers_.indices(exec, layout_.size.entries + 1);
    for (std::int64_t j = 0; j < std::ssize(starts); ++j) {
      const bool is_last = j + 1 == std::ssize(starts);
      if ((j == 0 ? starts[j] == 0 : starts[j] >= starts[j - 1]) && (!is_last || starts[j] == layout_.size.entries))
        continue;
      fail_at(pointers_.locate(j), fmt::format("pointer {} is {}, but the pointers must rise from 1 to {}", j + 1,
                                               starts[j] + 1, layout_.size.entries + 1));
    }
    return starts;
  }

  /// Each element is a small dense matrix over a list of variables, or its lower triangle, column after column.
  void assemble(const std::vector<std::int64_t>& starts, const std::vector<std::int64_t>& variables,
                const Table& values, Collector& collector) const {
    const auto refuse_count = [&] {
      fail_at(layout_.size.location,
              fmt::format("the elements' sizes don't fit the {} values of the header", layout_.value_count));
    };
    const bool is_triangle = layout_.symmetry != Symmetry::general;
    const std::int64_t gap = layout_.symmetry == Symmetry::skew ? 1 : 0;
    std::int64_t k = 0;
    for (std::size_t e = 0; e + 1 < starts.size(); ++e) {
      for (std::int64_t j = starts[e]; j < starts[e + 1]; ++j) {
        for (std::int64_t i = is_triangle ? j + gap : starts[e]; i < starts[e + 1]; ++i, ++k) {
          if (layout_.value_format && k == layout_.value_count) refuse_count();
          collector.add({variables[i], variables[j], value_at(values, k)});
          if (is_triangle && i != j)
            collector.add({variables[j], variables[i], mirrored(layout_.symmetry, value_at(values, k))});
        }
      }
    }
    if (layout_.value_format && k != layout_.value_count) refuse_count();
  }

  ColumnsLayout layout_;
  FortranArray pointers_;
  FortranArray indices_;
  FortranArray values_;
};

struct HeaderLines {
  std::string_view title;
  std::string_view card_counts;
  std::string_view sizes;
  std::string_view formats;
  std::string_view rest;
};

/// The title may be blank.
std::optional<HeaderLines> find_header(std::string_view text) {
  HeaderLines lines{{}, take_line(text), take_line(text), take_line(text), text};
  if (!lines.formats.starts_with('(')) lines = {lines.card_counts, lines.sizes, lines.formats, take_line(text), text};
  std::string_view sizes = lines.sizes;
  const bool is_header = is_harwell_boeing_type(lower_case(take_word(sizes))) && lines.formats.starts_with('(');
  return is_header ? std::optional(lines) : std::nullopt;
}

/// The whole numbers among `words`, which must have at least `least`. Those that are left blank are zero.
std::array<std::int64_t, 5> parse_counts(const Source& source, std::string_view words, std::size_t least,
                                         std::string_view form) {
  const std::string_view line = words;
  std::array<std::int64_t, 5> counts{};
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const std::string_view word = take_word(words);
    counts[k] = word.empty() && k >= least ? 0 : parse_whole(word).value_or(-1);
    if (counts[k] < 0 || counts[k] > std::int64_t{1} << 60)
      source.fail(line, fmt::format("the header has {} where it should have {}", quote(trim(line)), form));
  }
  return counts;
}

/// Takes the next text in brackets, which may hold more.
std::string_view take_bracketed(std::string_view& line) {
  take_while(line, is_blank);
  int depth = 0;
  bool has_closed = false;
  return take_while(line, [&](char c) {
    depth += c == '(' ? 1 : (c == ')' ? -1 : 0);
    return !std::exchange(has_closed, depth == 0 && c == ')');
  });
}

Symmetry symmetry_of(char letter) {
  constexpr std::array symmetries{Symmetry::symmetric, Symmetry::skew, Symmetry::hermitian, Symmetry::general};
  return symmetries[std::min<std::size_t>(std::string_view("szh").find(letter), 3)];
}

/// Takes the formats that it needs from `formats`.
ColumnsLayout parse_layout(const Source& source, std::string_view line, std::string_view& formats) {
  const std::string type = lower_case(take_word(line));
  const auto counts = parse_counts(source, line, 3, "the numbers of rows, columns and entries");
  ColumnsLayout layout{
      {counts[0], counts[1], counts[2], source.locate(line)}, type[0] == 'c', counts[2], symmetry_of(type[1])};
  if (type[2] == 'e') {
    if (type[1] == 'r') source.fail(line, "Krylith can't assemble rectangular elements; save the matrix assembled");
    layout.elements = std::exchange(layout.size.cols, layout.size.rows);
    layout.value_count = counts[3];
  }
  if (layout.symmetry != Symmetry::general && layout.size.rows != layout.size.cols) {
    source.fail(line, fmt::format("the matrix is {} x {}, but only a square one can have the type {}", layout.size.rows,
                                  layout.size.cols, quote(type)));
  }
  layout.pointer_format = {source, take_bracketed(formats)};
  layout.index_format = {source, take_bracketed(formats)};
  if (type[0] != 'p' && type[0] != 'q') layout.value_format.emplace(source, take_bracketed(formats));
  return layout;
}

/// Capped far beyond any file, so that sums of a few don't overflow.
std::int64_t all_values_of(const StatedSize& size) {
  return static_cast<std::int64_t>(std::min(static_cast<double>(size.rows) * static_cast<double>(size.cols), 0x1p58));
}

/// From the header's fifth line. Guesses and solutions may follow them, and aren't read.
ColumnsLayout parse_right_hand_sides(const Source& source, std::string_view line, std::string_view format,
                                     ColumnsLayout layout) {
  const std::string type = lower_case(take_while(line, [](char c) { return !is_digit(c); }));
  const auto counts = parse_counts(source, line, 1, "the number of right-hand sides");
  layout.is_full = type.starts_with('f');
  if (!layout.is_full && (!type.starts_with('m') || layout.elements))
    source.fail(line, "the right-hand sides must have the type F, or M for an assembled matrix");
  layout.size = {layout.size.rows, counts[0], counts[1], source.locate(line)};
  layout.value_count = layout.is_full ? all_values_of(layout.size) : counts[1];
  layout.symmetry = Symmetry::general;
  layout.elements.reset();
  if (!format.empty() || !layout.value_format) layout.value_format.emplace(source, format);
  return layout;
}

/// It keeps only its own lines, and what is wrong with them doesn't keep the matrix from being read.
Opener right_hand_sides(const Source& source, HeaderLines header, std::string_view fifth_line,
                        const ColumnsLayout& matrix) try {
  const ColumnsLayout layout = parse_right_hand_sides(source, fifth_line, take_bracketed(header.formats), matrix);
  if (layout.size.cols == 0) return nullptr;
  const auto tail =
      std::make_shared<const Source>(Source{source.name, std::string(header.rest), source.line_of(header.rest)});
  return [tail, layout] {
    std::string_view rest = tail->bytes;
    const StoredColumns columns(*tail, rest, layout);
    const Description description{
        tail->name, "Harwell-Boeing", layout.is_complex, layout.is_full, {{layout.size.rows, layout.size.cols}}};
    return Reader{description, [tail, columns](Collector& collector) { columns.read(collector); }};
  };
} catch (const FileError& error) {
  return [error]() -> Reader { throw FileError(error); };
}

/// The lines that the right-hand sides fill, with any guesses and solutions. Nothing, if the header doesn't tell.
std::optional<std::int64_t> lines_of_vectors(const Source& source, std::string_view formats,
                                             std::string_view fifth_line, const ColumnsLayout& matrix) try {
  const ColumnsLayout b = parse_right_hand_sides(source, fifth_line, take_bracketed(formats), matrix);
  if (b.size.cols == 0) return 0;
  const std::int64_t parts = b.is_complex ? 2 : 1;
  std::int64_t lines = b.value_format.value().lines_for(parts * b.value_count);
  if (!b.is_full) lines += b.pointer_format.lines_for(b.size.cols + 1) + b.index_format.lines_for(b.size.entries);
  for (const char letter : lower_case(fifth_line.substr(1, 2))) {
    if (letter == 'g' || letter == 'x') lines += b.value_format.value().lines_for(parts * all_values_of(b.size));
  }
  return lines;
} catch (const FileError&) {
  return std::nullopt;
}

/// A line too many or too few in the matrix would otherwise only shift its values. Fortran never uses the stated count,
/// so programs get it wrong, and the one that the sizes and formats call for will do as well.
void check_lines_after_matrix(const Source& source, std::string_view rest, std::int64_t stated,
                              std::optional<std::int64_t> needed) {
  const auto begins_with_number = [](std::string_view line) {
    return !line.empty() && (is_digit(line[0]) || line[0] == '-' || line[0] == '+' || line[0] == '.');
  };
  const std::string_view place = trim(rest);
  std::int64_t count = 0;
  while (!find_header(rest) && begins_with_number(take_line(rest))) ++count;
  if (count == stated || count == needed) return;
  source.fail(
      place,
      fmt::format(
          "{} lines of numbers follow the matrix, but the header calls for {}; a line may be missing or repeated",
          count, stated));
}

}  // namespace

bool is_harwell_boeing(std::string_view opening) { return find_header(opening).has_value(); }

Reader read_harwell_boeing(const Source& opening, Lines lines, const ReadOptions& options) {
  HeaderLines header = *find_header(opening.bytes);
  check_order(parse_layout(opening, header.sizes, header.formats).size, options.max_order);

  const auto source = std::make_shared<const Source>(lines.read_all());
  header = *find_header(source->bytes);
  const std::int64_t later_lines = parse_counts(*source, header.card_counts, 1, "the numbers of lines")[4];
  const bool has_fifth_line = later_lines > 0;
  const ColumnsLayout layout = parse_layout(*source, header.sizes, header.formats);
  const std::string_view fifth_line = has_fifth_line ? take_line(header.rest) : "";
  const StoredColumns matrix(*source, header.rest, layout);
  check_lines_after_matrix(*source, header.rest, later_lines,
                           has_fifth_line ? lines_of_vectors(*source, header.formats, fifth_line, layout) : 0);

  const Description description{source->name,
                                "Harwell-Boeing",
                                layout.is_complex,
                                false,
                                {{layout.size.rows, layout.size.cols}},
                                std::string(trim(header.title).substr(0, most_comments))};
  Reader reader{description, [source, matrix](Collector& collector) { matrix.read(collector); }};
  if (has_fifth_line) reader.right_hand_side = [=] { return right_hand_sides(*source, header, fifth_line, layout); };
  return reader;
}

}  // namespace krylith::detail
