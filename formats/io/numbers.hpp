#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/io/source.hpp"

namespace krylith::detail {

/// The float or double nearest to `word`, a view into `source`, as C or Fortran would write it. What is too small for
/// R becomes zero. What is too large, not finite or not a number is a FileError.
template <class R>
R parse_real(const Source& source, std::string_view word);

/// Nothing, unless `word` is a whole number that fits. Programs that save a table of doubles write 12 as 1.2e+01.
std::optional<std::int64_t> parse_whole(std::string_view word);

/// Appends the fewest digits that read back as exactly `number`.
template <class Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

}  // namespace krylith::detail
