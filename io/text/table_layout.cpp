#include "io/text/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "io/text/numbers.hpp"

namespace krylith::detail {
namespace {

std::string_view unwrap(std::string_view cell, char open, char close) {
  const bool wrapped = cell.size() >= 2 && cell.front() == open && cell.back() == close;
  return wrapped ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// A number, however badly written, or the mark of a missing one.
bool is_meant_as_value(std::string_view token) {
  const auto first = std::ranges::find_if(token, [](char c) { return is_digit(c) || is_letter(c) || c == '#'; });
  if (first != token.end() && !is_letter(*first)) return true;
  if (token.starts_with("\xEF\xBC")) return true;  // full-width digits and signs
  constexpr std::array missing{"",        "nan", "inf", "infinity", "na",   "n/a",    "<na>",   "none",  "null",
                               "missing", "?",   ".",   "-",        "nanq", "\u2013", "\u2014", "\u221e"};
  const std::string lower = lower_case(unwrap(token, '"', '"'));
  std::string_view word = lower;
  take_while(word, [](char c) { return c == '('; });
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  // Only the first part counts in nan(ind), in Inf+2i, and in LibreOffice's Err:502.
  const std::string_view part = word.substr(0, word.find_first_of("(+-"));
  return std::ranges::count(missing, word) > 0 || part == "nan" || part == "inf" || word.starts_with("err:");
}

/// Fortran fills a field with them if its number doesn't fit.
bool is_asterisks(std::string_view token) { return !token.empty() && token.find_first_not_of('*') == token.npos; }

bool has_char(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

/// Whether one of the cells after the first begins with a value. Blanks part no cells here, since titles have them.
bool has_later_value(std::string_view line) {
  const auto in_cell = [](char c) { return c != ',' && c != ';' && c != '\t'; };
  for (take_while(line, in_cell); !line.empty(); take_while(line, in_cell)) {
    if (const std::string_view token = take_token(line); !token.empty() && is_meant_as_value(token)) return true;
  }
  return false;
}

/// As in "about 6.5" and "x 2 3", but not "Column 1" or "h = 0.5".
bool is_word_before_values(std::string_view line) {
  take_token(line);
  const bool has_point = has_char(line, '.');
  int count = 0;
  for (auto token = take_token(line); !token.empty(); token = take_token(line), ++count) {
    if (!is_meant_as_value(token) || std::ranges::none_of(token, is_digit)) return false;
  }
  return count > 1 || has_point;
}

/// As in "1,5", "1.234,5" and "1,234.5", but not "1.0,5", "1," or "1,5,2".
bool could_be_one_number(std::string_view word) {
  const std::size_t comma = word.find(',');
  const std::size_t point = word.find('.');
  if (comma != word.rfind(',') || comma + 1 == word.size() || !is_digit(word[comma + 1])) return false;
  if (point == std::string_view::npos) return true;
  const std::string_view thousands = word.substr(0, std::min(comma, point)).substr(word.starts_with('-') ? 1 : 0);
  const bool is_grouped = std::max(comma, point) == std::min(comma, point) + 4 && thousands.size() <= 3;
  return point == word.rfind('.') && is_grouped && !thousands.starts_with('0');
}

bool may_have_commas_in_numbers(std::string_view text) {
  for (auto line = take_line(text); !line.empty(); line = take_line(text)) {
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      const bool only_pads = word.find_first_not_of(',') == std::string_view::npos;
      if (has_char(word, ',') && !only_pads && !could_be_one_number(word)) return false;
    }
  }
  return true;
}

/// "x,y" does, and "Force, N" may not.
bool names_columns_by_commas(std::string_view heading) {
  return std::ranges::adjacent_find(
             heading, [](char c, char next) { return c == ',' && next != ',' && !is_blank(next); }) != heading.end();
}

bool has_empty_corner(std::string_view line) {
  if (line.starts_with("\"\"")) line.remove_prefix(2);
  return (line.starts_with(',') || line.starts_with(';')) && !take_token(line).empty();
}

/// pandas names columns 0, 1, 2 and so on. The first cell may be the corner.
bool counts_columns(const Cells& names) {
  std::int64_t next = 0;
  const auto first = names.begin() + (!names.empty() && names.front().empty() ? 1 : 0);
  return std::all_of(first, names.end(), [&](std::string_view name) { return name == std::to_string(next++); });
}

std::string_view first_line_of(std::string_view text) { return take_line(text); }

}  // namespace

TableLayout::TableLayout(const Source& source, Preamble preamble) : body(source.bytes), source_(source) {
  skip_headings();
  if (preamble == Preamble::sizes) take_numbered_heading();
  if (preamble == Preamble::sizes) take_sizes();
  first_row = first_line_of(body);
  if (first_row.empty()) source.fail(source.bytes, "the file has no numbers");
  separator = has_char(first_row, ';') ? ';' : (has_char(first_row, ',') ? ',' : ' ');
  find_row_numbers();
  indentation_ = tabs_before(first_row);
  check_last_column();
}

void TableLayout::check_commas() const {
  if (separator == ',' && !names_columns_by_commas(heading) && may_have_commas_in_numbers(body)) {
    source_.fail(first_row,
                 fmt::format("in {}, a comma could be a decimal comma, mark thousands or stand between columns; use a "
                             "decimal point alone, or put a space after a comma between columns",
                             quote(trim(first_row))));
  }
}

void TableLayout::split(std::string_view line, Cells& cells) const {
  cells.clear();
  while (!line.empty()) {
    bool in_quotes = false;
    const auto in_cell = [&](char c) { return (in_quotes ^= c == '"') || c != separator; };
    const std::string_view cell = separator == ' ' ? take_word(line) : trim(take_while(line, in_cell));
    cells.push_back(cell);
    if (!line.empty()) line.remove_prefix(1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  for (std::string_view& cell : cells) {
    cell = unwrap(cell, '"', '"');
    // NumPy puts a complex number in brackets. Around a real one, they are an accountant's minus sign.
    if (cell.ends_with("j)")) cell = unwrap(cell, '(', ')');
  }
}

/// A spreadsheet puts one tab between cells. Those that begin every row alike only indent the table.
void TableLayout::check_tabs(std::string_view row) const {
  if (separator != ' ') return;
  if (const std::int64_t tabs = tabs_before(row); tabs != indentation_) {
    source_.fail(tabs > indentation_ ? row : first_row,
                 fmt::format("a value is missing in the first column: the row begins with a tab that line {} lacks",
                             source_.line_of(tabs > indentation_ ? first_row : row)));
  }
  if (!has_char(row, '\t')) return;
  std::int64_t column = 1;
  for (std::string_view rest = trim(row); !take_word(rest).empty(); ++column) {
    if (std::ranges::count(take_while(rest, is_blank), '\t') < 2) continue;
    source_.fail(row, fmt::format("a value is missing in column {}: two tabs in a row mark an empty cell", column + 1));
  }
}

/// Empty cells at the end of a row are padding only if they have no heading.
void TableLayout::check_last_column() const {
  if (heading.empty()) return;
  Cells cells;
  split(first_row, cells);
  Cells names;
  split(heading, names);
  const bool by_tabs = separator == ' ';
  const std::int64_t filled = std::ssize(cells) + (by_tabs ? indentation_ : 0);
  const std::int64_t named =
      by_tabs ? tabs_before(heading) + std::ranges::count(trim(heading), '\t') + 1 : std::ssize(names);
  const std::int64_t all =
      by_tabs ? indentation_ + std::ranges::count(first_row, '\t') + 1 : std::ranges::count(first_row, separator) + 1;
  if (std::min(named, all) > filled)
    source_.fail(first_row, fmt::format("a value is missing in column {}, which has a heading", filled + 1));
}

std::int64_t TableLayout::tabs_before(std::string_view line) const {
  std::int64_t tabs = 0;
  for (const char* c = line.data(); c != source_.bytes.data() && is_blank(c[-1]) && !is_line_end(c[-1]); --c)
    tabs += c[-1] == '\t' ? 1 : 0;
  return tabs;
}

/// The headings end above the first line that begins with a value. But one with a number among its words may be a
/// damaged row, and is left in to be refused, unless it opens the file or has several cells that all begin with words.
void TableLayout::skip_headings() {
  std::string_view text = body;
  bool is_in_frame = false;
  for (auto line = take_line(text); !line.empty(); line = take_line(text)) {
    std::string_view words = line;
    std::string_view token = take_token(words);
    if (token == "\"\"" && !has_empty_corner(line))
      continue;                      // a blank row, or a missing value: what follows will tell
    if (is_asterisks(trim(line))) {  // likewise the frame of a title, or a missing value
      if (std::exchange(is_in_frame, true) && !heading.empty()) body = text;
      continue;
    }
    if (token == "\"\"") token = take_token(words);
    if (!token.empty() && is_meant_as_value(token)) return;
    const bool is_blank_row = token.empty();
    while (!token.empty() && !is_meant_as_value(token)) token = take_token(words);
    const bool is_title = heading.empty() || line.find_first_of(",;\t") != std::string_view::npos;
    if (!token.empty() && (!is_title || has_later_value(line) || is_word_before_values(line))) continue;
    body = text;
    if (!is_blank_row) heading = line;
  }
}

bool TableLayout::may_begin_with_heading() const {
  std::string_view line = first_line_of(body);
  if (!heading.empty() || !has_char(line, ',')) return false;
  Cells names;
  for (auto token = take_token(line); !token.empty(); token = take_token(line)) names.push_back(token);
  return names.size() > 2 && counts_columns(names) && !has_empty_corner(first_line_of(body));
}

void TableLayout::take_numbered_heading() {
  std::string_view rest = body;
  const std::string_view line = take_line(rest);
  if (!may_begin_with_heading() || std::ranges::count(first_line_of(rest), '.') <= std::ranges::count(line, ','))
    return;
  has_preamble = true;
  heading = line;
  body = rest;
}

/// One with an empty cell is a damaged row, or the heading that pandas writes.
void TableLayout::take_sizes() {
  std::string_view rest = body;
  const std::string_view line = take_line(rest);
  std::string_view words = line;
  std::vector<std::int64_t> numbers = take_whole_numbers(words);
  const auto separators = std::ranges::count_if(line, [](char c) { return c == ',' || c == ';' || c == '\t'; });
  if (!take_token(words).empty() || numbers.size() > 4 || separators >= std::ssize(numbers) || tabs_before(line) > 0)
    return;
  const std::string_view next = first_line_of(rest);
  const bool is_spelt_alike = separators > 0 || next.find_first_of(",;") == std::string_view::npos;
  if (next.empty() || (count_tokens(next) == numbers.size() && is_spelt_alike)) return;
  has_preamble = true;
  sizes = std::move(numbers);
  heading = {};
  body = rest;
}

/// pandas and R number the rows, under a heading that leaves the corner empty or out. pandas' may be numbers too.
void TableLayout::find_row_numbers() {
  Cells above;
  Cells below;
  split(first_row, above);
  const bool is_headed_by_numbers =
      heading.empty() && counts_columns(above) && (has_empty_corner(first_row) || tabs_before(first_row) > 0);
  std::string_view rows = body;
  const std::string_view names = is_headed_by_numbers ? take_line(rows) : heading;
  split(names, above);
  split(first_line_of(rows), below);
  if (below.empty() || names.empty()) return;
  const std::string_view row = first_line_of(rows);
  const bool has_corner = has_empty_corner(names) ||
                          (separator == ' ' && has_char(trim(row), '\t') && tabs_before(names) > tabs_before(row));
  if (!has_corner && above.size() + 1 != below.size()) return;

  std::int64_t next = below.front() == "0" ? 0 : 1;
  has_row_numbers = true;
  for_each_row(rows, [&](std::string_view, const Cells& cells) {
    has_row_numbers = has_row_numbers && cells.front() == std::to_string(next++);
  });
  if (has_row_numbers) {
    heading = names;
    body = rows;
    first_row = first_line_of(rows);
  } else if (has_corner && !heading.empty()) {
    source_.fail(heading, "the first column has no heading, yet doesn't count the rows; give it one, or remove it");
  }
}

}  // namespace krylith::detail
