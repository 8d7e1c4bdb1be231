#include "formats/io/fortran.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "formats/io/pipeline.hpp"
#include "formats/io/text.hpp"

namespace krylith::detail {
namespace {

/// Takes the next line that isn't blank, with its indentation but not its trailing blanks.
std::string_view take_card(std::string_view& text) {
  const std::string_view before = text;
  const std::string_view line = trim(take_line(text));
  if (line.empty()) return line;
  const std::size_t start = before.find_last_of("\r\n", line.data() - before.data()) + 1;
  return {before.data() + start, line.data() + line.size()};
}

std::string plural(std::string_view role) { return role == "row index" ? "row indices" : std::string(role) + "s"; }

using Field = FortranFormat::Field;

/// Lays a format's descriptors out along a line.
class FormatParser {
 public:
  FormatParser(const Source& source, std::string_view text) : source_(source), text_(text), plain_(lower_case(text)) {
    std::erase_if(plain_, is_blank);
    rest_ = plain_;
  }

  std::vector<Field> parse() && {
    if (!take("(")) fail();
    parse_list(0);
    if (fields_.empty()) fail();
    return std::move(fields_);
  }

 private:
  void parse_list(int depth) {
    while (!take(")")) {
      if (take(",") || take(":") || take("sp") || take("ss") || take("bn")) continue;
      const std::int64_t count = take_count(1);
      if (take("p")) {
        scale_ = count;
        continue;
      }
      if (count < 1 || depth > 4) fail();
      const std::string_view item = rest_;
      for (std::int64_t k = 0; k < count; ++k) {
        rest_ = item;
        parse_item(depth);
      }
    }
  }

  void parse_item(int depth) {
    if (++items_ > 100'000) fail();
    if (take("(")) return parse_list(depth + 1);
    if (take("x")) {
      ++column_;
      return;
    }
    const bool is_fixed = take("f");
    if (!is_fixed && !take("i") && !take("es") && !take("en") && !take("e") && !take("d") && !take("g")) fail();
    const std::int64_t width = take_count(0);
    const std::int64_t decimals = take(".") ? take_count(0) : 0;
    if (take("e")) take_count(0);
    if (width < 1) fail();
    fields_.push_back({column_, column_ + width, is_fixed ? decimals : 0, is_fixed ? scale_ : 0});
    column_ += width;
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::int64_t take_count(std::int64_t otherwise) {
    const std::string_view digits = take_while(rest_, [](char c) { return is_digit(c) || c == '-'; });
    if (digits.size() > 6) fail();
    return parse_whole(digits).value_or(otherwise);
  }

  [[noreturn]] void fail() const {
    source_.fail(text_,
                 fmt::format("can't follow the format {}; it must be like (16I5) or (1P,4E20.12)", quote(text_)));
  }

  const Source& source_;
  std::string_view text_;
  std::string plain_;
  std::string_view rest_;
  std::vector<Field> fields_;
  std::size_t column_ = 0;
  std::int64_t scale_ = 0;
  int items_ = 0;
};

/// The exponent may lack its letter or have a blank for its plus, and the field may imply a point or a scale.
double parse_in_field(const NumberParser& numbers, std::string_view word, const Field& field) {
  const auto begins_exponent = [](char c) { return !is_digit(c) && c != '.'; };
  const std::string_view digits(word.begin(), std::find_if(word.begin() + 1, word.end(), begins_exponent));
  const std::string_view rest = word.substr(digits.size());
  const bool has_letter = !rest.empty() && std::string_view("EeDdQq").find(rest.front()) != std::string_view::npos;
  if (!rest.empty() && !has_letter && rest.front() != '+' && rest.front() != '-') return numbers.real(word);

  const std::optional<std::int64_t> written =
      rest.empty() ? -field.scale : parse_whole(trim(rest.substr(has_letter ? 1 : 0)));
  if (!written || std::abs(static_cast<double>(*written)) > 1e9) return numbers.real(word);
  std::string spelling(digits);
  append_number(spelling += 'e', *written - (digits.find('.') == std::string_view::npos ? field.decimals : 0));
  return numbers.real(word, spelling);
}

/// Whether all that follows a line's last number is zeros that fill it up, or a punched card's sequence number.
bool ends_at(std::string_view line, std::size_t column) {
  constexpr std::size_t card = 72;
  if (line.size() <= 80 && column <= card) line = line.substr(0, card);
  return line.find_first_not_of("0.+-EeDd ", column) == std::string_view::npos;
}

}  // namespace

FortranFormat::FortranFormat(const Source& source, std::string_view text)
    : fields(FormatParser(source, text).parse()) {}

FortranArray::FortranArray(const Source& source, std::string_view& text, FortranFormat format, std::int64_t count,
                           std::string_view role)
    : source_(&source), lines_(text), format_(std::move(format)), count_(count), role_(role) {
  const auto fail = [&](std::string_view place, std::int64_t missing) {
    source.fail(place,
                fmt::format("the file ends, but the header calls for {} more in its list of {}; it may be cut short",
                            missing, plural(role)));
  };
  const std::int64_t per_line = format_.per_line();
  std::string_view last = text.substr(0, 0);
  for (std::int64_t left = count; left > 0; left -= per_line) {
    const std::string_view line = take_card(text);
    if (line.empty()) fail(last, left);
    // What is left of a number that has been cut is still a number, but narrower than those above it.
    const std::int64_t width = std::ssize(last) % per_line == 0 ? std::ssize(last) / per_line : 0;
    if (line.end() == std::string_view(source.bytes).end() && std::ssize(line) < std::min(left, per_line) * width)
      fail(line, 1);
    last = line;
  }
  lines_.remove_suffix(text.size());
}

std::string FortranArray::locate(std::int64_t k) const {
  std::string_view text = lines_;
  for (; k >= format_.per_line(); k -= format_.per_line()) take_line(text);
  return source_->locate(take_line(text));
}

/// Programs in other languages may miss the columns that they declare, and only keep their numbers apart.
/// Returns whether it went by the columns.
bool FortranArray::split(std::string_view line, std::int64_t count, std::vector<std::string_view>& words) const {
  words.clear();
  bool keeps_columns = true;
  for (std::string_view rest = line; !rest.empty() && std::ssize(words) <= count;) {
    const std::string_view word = take_word(rest);
    const Field& field = format_.fields[std::min<std::int64_t>(std::ssize(words), count - 1)];
    const std::size_t column = word.begin() - line.begin();
    keeps_columns = keeps_columns && column >= field.begin && column + word.size() <= field.end;
    words.push_back(word);
  }
  const std::size_t end = format_.fields[count - 1].end;
  if (std::ssize(words) == count && (keeps_columns || line.size() != end)) return keeps_columns;

  words.clear();
  for (const Field& field : std::span(format_.fields).first(count))
    words.push_back(trim(line.substr(std::min(field.begin, line.size()), field.end - field.begin)));
  if (ends_at(line, end) && std::ranges::none_of(words, &std::string_view::empty)) return true;
  source_->fail(line, fmt::format("the line is {}, but the header calls for {} {} in {} columns", quote(line), count,
                                  plural(role_), end));
}

template <class Number, class Parse>
std::vector<Number> FortranArray::parse_all(const Executor& exec, const Parse& parse) const {
  struct Piece {
    std::vector<std::string_view> lines;
    std::int64_t count = 0;
    std::vector<Number> numbers;
  };
  std::string_view text = lines_;
  std::int64_t left = count_;
  const auto fetch = [&](Piece& piece) {
    piece.lines.clear();
    for (piece.count = 0; piece.count < std::min<std::int64_t>(left, 1 << 14); piece.count += format_.per_line())
      piece.lines.push_back(take_card(text));
    piece.count = std::min(piece.count, left);
    left -= piece.count;
    return piece.count > 0;
  };
  const auto work = [&](Piece& piece) {
    piece.numbers.clear();
    std::vector<std::string_view> words;
    for (const std::string_view line : piece.lines) {
      const bool by_columns = split(line, std::min(format_.per_line(), piece.count - std::ssize(piece.numbers)), words);
      for (std::size_t k = 0; k < words.size(); ++k)
        piece.numbers.push_back(parse(words[k], by_columns ? &format_.fields[k] : nullptr));
    }
  };
  std::vector<Number> all;
  all.reserve(std::min(count_, std::ssize(lines_)));
  run_pipeline<Piece>(exec, fetch, work,
                      [&](const Piece& piece) { all.insert(all.end(), piece.numbers.begin(), piece.numbers.end()); });
  return all;
}

std::vector<std::int64_t> FortranArray::indices(const Executor& exec, std::int64_t size) const {
  return parse_all<std::int64_t>(exec, [&](std::string_view word, const Field*) {
    return NumberParser{*source_, false}.index(word, role_, size);
  });
}

std::vector<double> FortranArray::reals(const Executor& exec, bool in_float) const {
  return parse_all<double>(exec, [&](std::string_view word, const Field* field) {
    const NumberParser numbers{*source_, in_float};
    return field != nullptr ? parse_in_field(numbers, word, *field) : numbers.real(word);
  });
}

}  // namespace krylith::detail
