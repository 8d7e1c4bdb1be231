#include "io/text/table_layout.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/text/text.hpp"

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

}  // namespace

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

}  // namespace krylith::detail
