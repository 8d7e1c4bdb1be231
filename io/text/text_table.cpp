#include "io/text/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/reader.hpp"
#include "io/text/numbers.hpp"
#include "io/text/pipeline.hpp"

namespace krylith::detail {
namespace {

/// A column that is too narrow shows these for a number.
bool is_hashes(std::string_view token) {
  return token.size() >= 2 && token.find_first_not_of('#') == std::string_view::npos;
}

/// "#### 7" is a row of cells, and "#### Loads" a comment.
bool are_hashed_cells(std::string_view text) {
  if (!is_hashes(take_token(text))) return false;
  for (auto token = take_token(text); !token.empty(); token = take_token(text)) {
    if (is_letter(token.front())) return false;
  }
  return true;
}

/// As in "5 %".
bool is_percent_sign(std::string_view text) {
  return text.starts_with('%') && (trim(text) == "%" || text[1] == ',' || text[1] == ';' || text[1] == '\t');
}

/// Empty if the line has none.
std::string_view comment_of(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (i > 0 && !is_blank(line[i - 1])) continue;
    const std::string_view rest = line.substr(i);
    if (!starts_comment(rest)) continue;
    // Either stands for a value, so the row will be refused whatever follows.
    return are_hashed_cells(rest) || (i > 0 && is_percent_sign(rest)) ? std::string_view() : rest;
  }
  return {};
}

/// Overwrites a table's comments with spaces, so that its lines keep their numbers. What a spreadsheet shows in place
/// of a value, such as ####, is left in to be refused.
/// A line of nothing but hashes could be a row of a table with one column. There it is a comment only if it frames one.
void erase_comments(std::string& table) {
  if (table.find('#') == std::string::npos && table.find('%') == std::string::npos) return;
  const auto erase = [&](std::string_view part) {
    if (!part.empty()) std::fill_n(table.begin() + (part.data() - table.data()), part.size(), ' ');
  };
  std::vector<std::string_view> rules;
  std::string_view last_row;
  enum class After : std::uint8_t { other, rule, framed_comment } after = After::other;
  std::string_view text = table;
  for (auto line = take_line(text); !line.empty(); line = take_line(text)) {
    if (is_hashes(trim(line))) {
      after == After::framed_comment ? erase(line) : rules.push_back(line);
      after = after == After::framed_comment ? After::other : After::rule;
      continue;
    }
    const std::string_view comment = comment_of(line);
    erase(comment);
    if (comment.size() < line.size()) {
      last_row = line;
      after = After::other;
    } else if (after == After::rule) {
      erase(rules.back());
      rules.pop_back();
      after = After::framed_comment;
    }
  }
  take_token(last_row);
  if (!take_token(last_row).empty()) std::ranges::for_each(rules, erase);
}

bool is_imaginary(std::string_view cell) {
  return cell.size() >= 2 && (cell.back() == 'i' || cell.back() == 'j') && !is_letter(cell[cell.size() - 2]);
}

Value parse_cell(const NumberParser& numbers, std::string_view cell) {
  if (!is_imaginary(cell)) return numbers.real(cell);
  cell.remove_suffix(1);
  const auto sign = std::ranges::adjacent_find(
      cell, [](char before, char c) { return (c == '+' || c == '-') && (is_digit(before) || before == '.'); });
  const std::size_t real_length = sign == cell.end() ? 0 : sign - cell.begin() + 1;
  return {real_length == 0 ? 0 : numbers.real(cell.substr(0, real_length)), numbers.real(cell.substr(real_length))};
}

}  // namespace

/// Rows are only counted once there are more lines than the limit allows of them.
Source read_without_comments(Lines& lines, std::int64_t max_order) {
  std::size_t counted = 0;
  std::int64_t rows = 0;
  Source table = lines.read_all([&](const Source& so_far) {
    if (lines.next_line() <= max_order) return;
    std::string_view text = std::string_view(so_far.bytes).substr(std::exchange(counted, so_far.bytes.size()));
    for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
      // One may be a heading.
      if (is_digit(line.front()) || line.front() == '-') check_order({rows++, 1, 0, so_far.name}, max_order);
    }
  });
  erase_comments(table.bytes);
  return table;
}

TextTable::TextTable(const Source& source, Preamble preamble) : source_(source), layout_(source, preamble) {
  Cells first;
  layout_.split(layout_.first_row, first);
  cols_ = std::ssize(first) - (layout_.has_row_numbers ? 1 : 0);
  if (layout_.body.find('i') == std::string_view::npos && layout_.body.find('j') == std::string_view::npos) return;
  layout_.for_each_row(layout_.body, [&](std::string_view, const Cells& cells) {
    is_complex_ = is_complex_ || std::ranges::any_of(cells, is_imaginary);
  });
}

Table TextTable::parse(const Executor& host, bool in_float) const {
  struct Piece {
    std::string_view text;
    Table values;
  };
  std::string_view rest = layout_.body;
  const auto fetch = [&](Piece& piece) {
    piece = {rest.substr(0, rest.find_first_of("\r\n", 1U << 18U)), {is_complex_}};
    rest.remove_prefix(piece.text.size());
    return !piece.text.empty();
  };
  const auto parse = [&](Piece& piece) { parse_rows(piece.text, in_float, piece.values); };
  Table table{.is_complex = is_complex_, .by_rows = true};
  const auto commit = [&](const Piece& piece) {
    table.numbers.insert(table.numbers.end(), piece.values.numbers.begin(), piece.values.numbers.end());
  };
  Pipeline<Piece>(fetch, parse, commit).run(host);
  if (cols_ < 1) source_.fail(layout_.first_row, "the row has no numbers");
  return table;
}

void TextTable::parse_rows(std::string_view text, bool in_float, Table& values) const {
  const std::size_t length = cols_ + (layout_.has_row_numbers ? 1 : 0);
  const NumberParser numbers{source_, in_float};
  layout_.for_each_row(text, [&](std::string_view line, const Cells& cells) {
    layout_.check_tabs(line);
    for (std::size_t j = layout_.has_row_numbers ? 1 : 0; j < cells.size(); ++j) {
      if (cells[j].empty()) source_.fail(line, fmt::format("a value is missing in column {}", j + 1));
      values.push_back(parse_cell(numbers, cells[j]));
    }
    if (cells.size() == length) return;
    source_.fail(line, fmt::format("rows must be equally long, but this one has length {} and line {} has length {}",
                                   cells.size(), source_.line_of(layout_.first_row), length));
  });
}

std::string TextTable::locate(std::int64_t row) const {
  std::string_view found = layout_.first_row;
  layout_.for_each_row(layout_.body, [&](std::string_view line, const Cells&) { found = row-- == 0 ? line : found; });
  return source_.locate(found);
}

std::int64_t TextTable::index(std::int64_t row, Value value, std::string_view role, std::int64_t first,
                              std::int64_t count) const {
  const double offset = value.real() - static_cast<double>(first);
  if (value == std::trunc(value.real()) && offset >= 0 && offset < static_cast<double>(count))
    return static_cast<std::int64_t>(offset);
  fail(row, fmt::format("the {} index {} is not a whole number from {} to {}", role, value.real(), first,
                        first + (count - 1)));
}

Records::Records(Source source, std::int64_t cols, const Executor& host)
    : source_(std::move(source)), cols_(std::max<std::int64_t>(cols, 1)) {
  std::ranges::replace_if(source_.bytes, [](char c) { return c == '(' || c == ',' || c == ')' || c == '\t'; }, ' ');
  erase_comments(source_.bytes);
  std::string_view text = source_.bytes;
  const std::string_view first = take_line(text);
  if (first.empty()) return;
  const TextTable& table = table_.emplace(source_);
  if (table.layout().first_row.data() != first.data() || table.cols() != cols || table.is_complex())
    source_.fail(first, fmt::format("the line is {}, but should have {} real numbers", quote(trim(first)), cols));
  values_ = table.parse(host, /*in_float=*/false);
}

}  // namespace krylith::detail
