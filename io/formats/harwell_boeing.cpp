#include "io/formats/readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "io/stored_columns.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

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

void fail_without_harwell_boeing_header(const Source& opening) {
  opening.fail(opening.bytes,
               "a Harwell-Boeing file begins with a title, the numbers of lines, a type such as RUA with the sizes, "
               "and formats such as (16I5), each on a line; this one doesn't");
}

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
