#include "formats/io/plain_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "formats/io/numbers.hpp"
#include "formats/io/pipeline.hpp"
#include "formats/io/text.hpp"

namespace krylith::detail {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view unwrap(std::string_view cell, char open, char close) {
  const bool wrapped = cell.size() >= 2 && cell.front() == open && cell.back() == close;
  return wrapped ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// Empty cells at the end are dropped, as spreadsheets pad their rows with them.
void split(std::string_view line, char separator, Cells& cells) {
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

/// Calls `visit(line, cells)` for each row that has any.
template <class Visit>
void for_each_row(std::string_view text, char separator, const Visit& visit) {
  Cells cells;
  for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
    split(line, separator, cells);
    if (!cells.empty()) visit(line, cells);
  }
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

/// The headings end with the last line of mere words above the first line that begins with a value. A line that mixes
/// words and numbers after that is left in, and so refused: it may be a damaged row.
std::string_view skip_headings(std::string_view text) {
  std::string_view body = text;
  for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
    std::string_view token = take_token(line);
    if (token == "\"\"") continue;  // a blank row, or a missing value: the lines that follow will tell
    if (!token.empty() && is_meant_as_value(token)) break;
    while (!token.empty() && !is_meant_as_value(token)) token = take_token(line);
    if (token.empty()) body = text;
  }
  return body;
}

/// Whether every word could be one number with a decimal comma, as in "1,5" but not "1.0,5", "1, 5" or "1,5,2".
bool may_have_decimal_commas(std::string_view text) {
  for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
    if (line.find('.') != std::string_view::npos) return false;
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      const std::size_t comma = word.find(',');
      if (comma == std::string_view::npos || word.find_first_not_of(',') == std::string_view::npos) continue;
      if (comma != word.rfind(',') || comma + 1 == word.size() || !is_digit(word[comma + 1])) return false;
    }
  }
  return true;
}

bool is_imaginary(std::string_view cell) {
  return cell.size() >= 2 && (cell.back() == 'i' || cell.back() == 'j') && !is_letter(cell[cell.size() - 2]);
}

Value parse_cell(const NumberParser& numbers, std::string_view cell) {
  if (cell.empty()) numbers.source.fail(cell, "a value is missing");
  if (!is_imaginary(cell)) return numbers.real(cell);
  cell.remove_suffix(1);
  const auto sign = std::ranges::adjacent_find(
      cell, [](char before, char c) { return (c == '+' || c == '-') && (is_digit(before) || before == '.'); });
  const std::size_t real_length = sign == cell.end() ? 0 : sign - cell.begin() + 1;
  return {real_length == 0 ? 0 : numbers.real(cell.substr(0, real_length)), numbers.real(cell.substr(real_length))};
}

/// pandas and R leave the corner of a table empty, above the numbers of its rows.
bool has_empty_corner(std::string_view line) {
  if (line.starts_with("\"\"")) line.remove_prefix(2);
  return (line.starts_with(',') || line.starts_with(';')) && !take_token(line).empty();
}

class PlainText {
 public:
  explicit PlainText(Source source) : source_(std::move(source)), body_(skip_headings(source_.bytes)) {
    std::string_view rest = body_;
    first_row_ = take_data_line(rest);
    if (first_row_.empty()) source_.fail(source_.bytes, "the file has no numbers");
    separator_ = first_row_.find(';') != std::string_view::npos
                     ? ';'
                     : (first_row_.find(',') != std::string_view::npos ? ',' : ' ');
    has_row_numbers_ = separator_ != ' ' && find_row_numbers();
    if (separator_ == ',' && !has_row_numbers_ && may_have_decimal_commas(body_)) {
      source_.fail(first_row_, fmt::format("in {}, a comma could be a decimal comma or stand between columns; use a "
                                           "decimal point, or put a space after a comma between columns",
                                           quote(trim(first_row_))));
    }
    if (body_.find('i') == std::string_view::npos && body_.find('j') == std::string_view::npos) return;
    for_each_row(body_, separator_, [&](std::string_view, const Cells& cells) {
      is_complex_ = is_complex_ || std::ranges::any_of(cells, is_imaginary);
    });
  }

  Description description() const { return {source_.name, "plain text", is_complex_, true}; }

  void read(Collector& collector) const {
    struct Piece {
      std::string_view text;
      Table values;
    };
    Cells first;
    split(first_row_, separator_, first);
    std::string_view rest = body_;
    const auto fetch = [&](Piece& piece) {
      piece = {rest.substr(0, rest.find_first_of("\r\n", 1U << 18U)), {is_complex_}};
      rest.remove_prefix(piece.text.size());
      return !piece.text.empty();
    };
    const auto parse = [&](Piece& piece) { parse_rows(piece.text, first.size(), collector.in_float(), piece.values); };
    Table table{.is_complex = is_complex_, .by_rows = true};
    run_pipeline<Piece>(collector.host(), fetch, parse, [&](const Piece& piece) {
      table.numbers.insert(table.numbers.end(), piece.values.numbers.begin(), piece.values.numbers.end());
    });
    const std::int64_t cols = std::ssize(first) - (has_row_numbers_ ? 1 : 0);
    if (cols < 1) source_.fail(first_row_, "the row has no numbers");
    collector.begin({std::ssize(table.numbers) / (is_complex_ ? 2 : 1) / cols, cols, 0, source_.name});
    collector.take(std::move(table));
  }

 private:
  /// Whether the first column only counts the rows, from 0 or 1, under an empty corner. The heading that has it may
  /// be numbers too, and is then skipped.
  bool find_row_numbers() {
    std::string_view rows = body_;
    std::string_view heading;
    if (has_empty_corner(first_row_)) {
      heading = take_data_line(rows);
    } else {
      for (std::string_view above(source_.bytes.data(), body_.data()); !trim(above).empty();)
        heading = take_line(above);
    }
    if (!has_empty_corner(heading)) return false;
    std::int64_t next = -1;
    bool counts = true;
    for_each_row(rows, separator_, [&](std::string_view, const Cells& cells) {
      if (next < 0) next = cells.front() == "0" ? 0 : 1;
      counts = counts && cells.front() == std::to_string(next++);
    });
    if (!counts || next < 0) return false;
    body_ = rows;
    first_row_ = take_data_line(rows);
    return true;
  }

  void parse_rows(std::string_view text, std::size_t length, bool in_float, Table& values) const {
    const NumberParser numbers{source_, in_float};
    for_each_row(text, separator_, [&](std::string_view line, const Cells& cells) {
      for (std::size_t j = has_row_numbers_ ? 1 : 0; j < cells.size(); ++j)
        values.push_back(parse_cell(numbers, cells[j]));
      if (cells.size() == length) return;
      source_.fail(line, fmt::format("rows must be equally long, but this one has length {} and line {} has length {}",
                                     cells.size(), source_.line_of(first_row_), length));
    });
  }

  Source source_;
  std::string_view body_;  ///< what follows the headings
  std::string_view first_row_;
  char separator_ = ' ';  ///< a space stands for any run of blanks
  bool has_row_numbers_ = false;
  bool is_complex_ = false;
};

}  // namespace

Reader read_plain_text(Source source) {
  const auto file = std::make_shared<const PlainText>(std::move(source));
  return {file->description(), std::bind_front(&PlainText::read, file)};
}

}  // namespace krylith::detail
