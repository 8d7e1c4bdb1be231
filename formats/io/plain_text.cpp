#include "formats/io/plain_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "core/instantiate.hpp"
#include "formats/io/numbers.hpp"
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

template <class T>
T parse_cell(const Source& source, std::string_view cell) {
  if (cell.empty()) source.fail(cell, "a value is missing");
  if (!is_imaginary(cell)) return parse_real<Real<T>>(source, cell);
  cell.remove_suffix(1);
  const auto sign = std::ranges::adjacent_find(
      cell, [](char before, char c) { return (c == '+' || c == '-') && (is_digit(before) || before == '.'); });
  const std::size_t real_length = sign == cell.end() ? 0 : sign - cell.begin() + 1;
  const Real<T> real = real_length == 0 ? 0 : parse_real<Real<T>>(source, cell.substr(0, real_length));
  return make_scalar<T>(real, parse_real<Real<T>>(source, cell.substr(real_length)));
}

}  // namespace

PlainTextReader::PlainTextReader(const Source& source) : source_(&source), body_(skip_headings(source.bytes())) {
  std::string_view rest = body_;
  const std::string_view first_row = take_data_line(rest);
  if (first_row.empty()) source.fail(source.bytes(), "the file has no numbers");

  if (first_row.find(';') != std::string_view::npos) {
    separator_ = ';';
  } else if (first_row.find(',') != std::string_view::npos) {
    separator_ = ',';
    if (may_have_decimal_commas(body_)) {
      source.fail(first_row, fmt::format("in {}, a comma could be a decimal comma or stand between columns; use a "
                                         "decimal point, or put a space after a comma between columns",
                                         quote(trim(first_row))));
    }
  }
  for_each_row(body_, separator_, [&](std::string_view, const Cells& cells) {
    is_complex_ = is_complex_ || std::ranges::any_of(cells, is_imaginary);
  });
}

template <class T>
Contents<T> PlainTextReader::read() const {
  std::vector<T> values;
  std::string_view first_row;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  for_each_row(body_, separator_, [&](std::string_view line, const Cells& cells) {
    for (const std::string_view cell : cells) values.push_back(parse_cell<T>(*source_, cell));
    if (++rows == 1) {
      first_row = line;
      cols = std::ssize(cells);
    } else if (std::ssize(cells) != cols) {
      source_->fail(line, fmt::format("rows must be equally long, but this one has length {} and line {} has length {}",
                                      cells.size(), source_->line_of(first_row), cols));
    }
  });
  return {rows, cols, source_->name(), to_column_major(values, rows, cols)};
}

template <class T>
void write_plain_text(Sink& sink, std::int64_t rows, std::int64_t cols, const Table<T>& table,
                      std::string_view separator) {
  std::string line;
  for (std::int64_t row = 0; row < rows; ++row) {
    line.clear();
    for (std::int64_t col = 0; col < cols; ++col) {
      const T value = table[col * rows + row];
      if (col > 0) line += separator;
      append_number(line, std::real(value));
      if constexpr (is_complex<T>) {
        if (!std::signbit(value.imag())) line += '+';
        append_number(line, value.imag());
        line += 'j';
      }
    }
    sink.write(line += '\n');
  }
}

#define INSTANTIATE(T)                                \
  template Contents<T> PlainTextReader::read() const; \
  template void write_plain_text(Sink&, std::int64_t, std::int64_t, const Table<T>&, std::string_view);
KRYLITH_FOR_SCALARS(INSTANTIATE)

}  // namespace krylith::detail
