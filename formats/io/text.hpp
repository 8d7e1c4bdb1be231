#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// Cutting text into lines and words. Every result is a view into its argument, even when it is empty.

namespace krylith::detail {

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool starts_comment(char c) { return c == '%' || c == '#'; }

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

/// The same, without comments: they run from % or # to the end of the line.
inline std::string_view take_data_line(std::string_view& text) {
  while (true) {
    take_while(text, is_blank);
    const std::string_view data = take_while(text, [](char c) { return !is_line_end(c) && !starts_comment(c); });
    take_while(text, [](char c) { return !is_line_end(c); });
    if (!data.empty() || text.empty()) return data;
  }
}

}  // namespace krylith::detail
