#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/streams/source.hpp"

namespace krylith::detail {

/// Reads numbers that are views into one source, as C or Fortran would write them.
struct NumberParser {
  const Source& source;
  bool in_float;

  /// The nearest float or double. What is too small becomes zero. What is too large, not finite or not a number is a
  /// FileError.
  double real(std::string_view word) const { return real(word, word); }

  /// The same, for a word that had to be spelt anew.
  double real(std::string_view word, std::string_view spelling) const;

  /// One of the `size` whole numbers from `base` on, less that.
  std::int64_t index(std::string_view word, std::string_view role, std::int64_t size, int base = 1) const;
};

/// Nothing, unless `word` is a whole number that fits. Programs that save a table of doubles write 12 as 1.2e+01.
std::optional<std::int64_t> parse_whole(std::string_view word);

/// Takes the tokens at the front of a line for as long as they are such numbers.
std::vector<std::int64_t> take_whole_numbers(std::string_view& line);

/// Appends the fewest digits that read back as exactly `number`.
template <class Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

}  // namespace krylith::detail
