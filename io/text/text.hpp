#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// Cutting text into lines and words. Every result is a view into its argument, even when it is empty.

namespace krylith::detail {

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// White space, and the end-of-file mark of DOS.
inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1a'; }

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

/// Removes from `text`, and returns, the characters at its front that satisfy `wanted`.
template <class Predicate>
std::string_view take_while(std::string_view& text, const Predicate& wanted) {
  const std::string_view front = text.substr(0, std::ranges::find_if_not(text, wanted) - text.begin());
  text.remove_prefix(front.size());
  return front;
}

inline std::string_view trim(std::string_view text) {
  take_while(text, is_blank);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the next word, which is empty if none is left.
inline std::string_view take_word(std::string_view& text) {
  take_while(text, is_blank);
  return take_while(text, [](char c) { return !is_blank(c); });
}

/// Takes the next line that isn't blank, which is empty if none is left.
inline std::string_view take_line(std::string_view& text) {
  take_while(text, is_blank);
  return take_while(text, [](char c) { return !is_line_end(c); });
}

inline bool separates_cells(char c) { return c == ',' || c == ';' || is_blank(c); }

/// Takes the next word of a table, whatever its separator turns out to be.
inline std::string_view take_token(std::string_view& line) {
  take_while(line, separates_cells);
  return take_while(line, [](char c) { return !separates_cells(c); });
}

inline std::size_t count_tokens(std::string_view line) {
  std::size_t count = 0;
  while (!take_token(line).empty()) ++count;
  return count;
}

/// What a spreadsheet leaves in place of a value that it couldn't compute, in any language: #DIV/0!, #N/A, #NV.
inline bool starts_spreadsheet_error(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::string_view name =
      take_while(text, [](char c) { return !separates_cells(c) && (c < 'a' || c > 'z'); }).substr(1);
  if (name.size() < 2 || name.starts_with('#') || (!text.empty() && !separates_cells(text.front()))) return false;
  const bool is_like_na = name.size() <= 5 && !is_digit(name[0]) && name.find('/') == name.size() / 2;
  return is_like_na || name.ends_with('!') || name.ends_with('?') || name == "NV" || name == "NA" ||
         name == "GETTING_DATA";
}

inline bool starts_comment(std::string_view text) {
  return text.starts_with('%') || (text.starts_with('#') && !starts_spreadsheet_error(text));
}

/// Takes the next line that has data, without its comment. That must follow a blank, lest 5% or 1.#INF pass for 5 or 1.
inline std::string_view take_data_line(std::string_view& text) {
  std::string_view line = take_line(text);
  while (starts_comment(line)) line = take_line(text);
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (is_blank(line[i - 1]) && starts_comment(line.substr(i))) return line.substr(0, i);
  }
  return line;
}

}  // namespace krylith::detail
