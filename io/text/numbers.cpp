#include "io/text/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

/// std::from_chars on all of `word`.
template <class Number>
std::errc convert(std::string_view word, Number& number) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

/// Respells what std::from_chars doesn't take: a plus sign, and Fortran's exponents, as in 1.5D3 and 1.5-300.
std::string respell(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text = lower_case(word);
  std::ranges::replace(text, 'd', 'e');
  const std::size_t sign = text.find_last_of("+-");
  const bool bare_exponent = sign != std::string::npos && sign + 4 == text.size() && text.find('.') < sign;
  if (bare_exponent && is_digit(text[sign - 1])) text.insert(sign, 1, 'e');
  return text;
}

/// For a respelled number that is out of range, which std::from_chars reports alike at both ends.
bool is_tiny(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find('e'));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const double decades = static_cast<double>(point) - static_cast<double>(digits.find_first_of("123456789"));
  if (digits.size() == text.size()) return decades < 0;
  const std::string exponent_text = respell(text.substr(digits.size() + 1));
  double exponent = 0;
  return convert(exponent_text, exponent) == std::errc{} ? decades + exponent < 0 : exponent_text.starts_with('-');
}

template <class R>
R parse_real(const Source& source, std::string_view word, std::string_view spelling) {
  R value = 0;
  if (convert(spelling, value) == std::errc{} && std::isfinite(value)) return value;
  const std::string text = respell(spelling);
  const std::errc error = convert(text, value);
  if (error == std::errc{} && std::isfinite(value)) return value;
  if (error == std::errc::result_out_of_range && is_tiny(text)) return text.starts_with('-') ? -R{0} : R{0};

  std::string_view cause = "is not a number";
  if (error == std::errc{}) {
    cause = "is not finite; every value must be";
  } else if (error == std::errc::result_out_of_range) {
    double wide = 0;
    cause = convert(text, wide) == std::errc{} ? "is too large for float; read the file in double precision"
                                               : "is too large for double";
  } else if (text.starts_with("##")) {
    cause = "is not a number: a spreadsheet shows that in a column that is too narrow; widen it, and save again";
  } else if (text.find(',') != std::string::npos) {
    cause = "is not a number: it has a comma. Use a point for a decimal comma, and no thousands separators";
  } else if (std::ranges::any_of(text, [](unsigned char c) { return c > 0x7f; })) {
    cause = "is not a number: it has a character beyond ASCII, such as a typeset minus or a no-break space";
  }
  source.fail(word, fmt::format("{} {}", quote(word), cause));
}

}  // namespace

double NumberParser::real(std::string_view word, std::string_view spelling) const {
  return in_float ? parse_real<float>(source, word, spelling) : parse_real<double>(source, word, spelling);
}

std::int64_t NumberParser::index(std::string_view word, std::string_view role, std::int64_t size, int base) const {
  const std::int64_t number = parse_whole(word).value_or(-1);
  if (number >= base && number - base < size) return number - base;
  source.fail(
      word, fmt::format("the {} {} is not a whole number from {} to {}{}", role, quote(word), base, size - 1 + base,
                        number == 0 && base == 1 ? "; this format counts from 1, unless you pass --index-base 0" : ""));
}

std::optional<std::int64_t> parse_whole(std::string_view word) {
  if (std::int64_t whole = 0; convert(word, whole) == std::errc{}) return whole;
  double real = 0;
  const bool exact = convert(respell(word), real) == std::errc{} && std::abs(real) < 0x1p53 && real == std::trunc(real);
  return exact ? std::optional(static_cast<std::int64_t>(real)) : std::nullopt;
}

std::vector<std::int64_t> take_whole_numbers(std::string_view& line) {
  std::vector<std::int64_t> numbers;
  for (std::string_view rest = line; const auto number = parse_whole(take_token(rest)); line = rest)
    numbers.push_back(*number);
  return numbers;
}

}  // namespace krylith::detail
