#include "formats/io/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

namespace krylith::detail {
namespace {

std::string_view unwrap(std::string_view cell, char open, char close) {
  const bool wrapped = cell.size() >= 2 && cell.front() == open && cell.back() == close;
  return wrapped ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// Takes the next word, whatever the separator turns out to be.
std::string_view take_token(std::string_view& line) {
  const auto separates = [](char c) { return c == ',' || c == ';' || is_blank(c); };
  take_while(line, separates);
  return take_while(line, [&](char c) { return !separates(c); });
}

/// A number, however badly written, or the mark of a missing one.
bool is_meant_as_value(std::string_view token) {
  const auto first = std::ranges::find_if(token, [](char c) { return is_digit(c) || is_letter(c) || c == '#'; });
  if (first != token.end() && !is_letter(*first)) return true;
  if (token.starts_with("\xEF\xBC")) return true;  // full-width digits and signs
  constexpr std::array missing{"", "nan", "inf", "infinity", "na", "n/a", "none", "null"};
  const std::string word = lower_case(unwrap(token, '"', '"'));
  return std::ranges::find(missing, word.substr(word.starts_with('-') || word.starts_with('+') ? 1 : 0)) !=
         missing.end();
}

bool has_char(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

/// Whether one of the cells after the first begins with a value. Blanks part no cells here, since titles have them.
bool has_later_value(std::string_view line) {
  const auto in_cell = [](char c) { return c != ',' && c != ';' && c != '\t'; };
  for (take_while(line, in_cell); !line.empty(); take_while(line, in_cell)) {
    if (const std::string_view token = take_token(line); !token.empty() && is_meant_as_value(token)) return true;
  }
  return false;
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
  for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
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

std::string_view first_data_line(std::string_view text) { return take_data_line(text); }

}  // namespace

TableLayout::TableLayout(const Source& source) : body(source.bytes) {
  skip_headings();
  first_row = first_data_line(body);
  if (first_row.empty()) source.fail(source.bytes, "the file has no numbers");
  separator = has_char(first_row, ';') ? ';' : (has_char(first_row, ',') ? ',' : ' ');
  find_row_numbers(source);
  if (separator == ',' && !names_columns_by_commas(heading) && may_have_commas_in_numbers(body)) {
    source.fail(first_row,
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

/// The headings end above the first line that begins with a value. But one with a number among its words may be a
/// damaged row, and is left in to be refused, unless it opens the file or has several cells that all begin with words.
void TableLayout::skip_headings() {
  std::string_view text = body;
  for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
    std::string_view words = line;
    std::string_view token = take_token(words);
    if (token == "\"\"" && !has_empty_corner(line))
      continue;  // a blank row, or a missing value: what follows will tell
    if (token == "\"\"") token = take_token(words);
    if (!token.empty() && is_meant_as_value(token)) return;
    const bool is_blank_row = token.empty();
    while (!token.empty() && !is_meant_as_value(token)) token = take_token(words);
    const bool is_title = heading.empty() || line.find_first_of(",;\t") != std::string_view::npos;
    if (!token.empty() && (!is_title || has_later_value(line))) continue;
    body = text;
    if (!is_blank_row) heading = line;
  }
}

/// pandas and R number the rows, under a heading that leaves the corner empty or out. pandas' may be numbers too.
void TableLayout::find_row_numbers(const Source& source) {
  const bool is_headed_by_numbers = heading.empty() && has_empty_corner(first_row);
  std::string_view rows = body;
  const std::string_view names = is_headed_by_numbers ? take_data_line(rows) : heading;
  Cells above;
  Cells below;
  split(names, above);
  split(first_data_line(rows), below);
  if (below.empty() || names.empty() || !(has_empty_corner(names) || above.size() + 1 == below.size())) return;

  std::int64_t next = below.front() == "0" ? 0 : 1;
  has_row_numbers = true;
  for_each_row(rows, [&](std::string_view, const Cells& cells) {
    has_row_numbers = has_row_numbers && cells.front() == std::to_string(next++);
  });
  if (has_row_numbers) {
    heading = names;
    body = rows;
    first_row = first_data_line(rows);
  } else if (has_empty_corner(heading)) {
    source.fail(heading, "the first column has no heading, yet doesn't count the rows; give it one, or remove it");
  }
}

}  // namespace krylith::detail
