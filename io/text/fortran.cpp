#include "io/text/fortran.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "io/text/pipeline.hpp"
#include "io/text/text.hpp"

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

  void parse(FortranFormat& format) && {
    if (!take("(")) fail();
    reversion_ = rest_;
    format.fields = parse_line();
    format.later_fields = parse_line();
    if (format.fields.empty() || format.fields.size() != format.later_fields.size()) fail();
  }

 private:
  std::vector<Field> parse_line() {
    rest_ = reversion_;
    column_ = 0;
    items_ = 0;
    parse_list(0);
    return std::exchange(fields_, {});
  }

  void parse_list(int depth) {
    while (!take(")")) {
      if (take(",") || take(":") || take("sp") || take("ss") || take("bn")) continue;
      const std::string_view start = rest_;
      const std::int64_t count = take_count(1);
      if (take("p")) {
        scale_ = count;
        continue;
      }
      if (depth == 0 && rest_.starts_with('(')) reversion_ = start;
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
    const bool is_integer = take("i");
    const bool is_general = !is_integer && take("g");
    if (!is_integer && !is_general && !take("es") && !take("en") && !take("e") && !take("d") && !take("f")) fail();
    const std::int64_t width = take_count(0);
    const std::int64_t decimals = take(".") ? take_count(0) : 0;
    if (take("e")) take_count(0);
    if (width < 1) fail();
    fields_.push_back({column_, column_ + width, is_integer ? 0 : decimals, is_integer ? 0 : scale_, is_general});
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
  std::string_view reversion_;  ///< where the next line begins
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

/// Whether a G field with a scale holds a number as it writes one without an exponent: with blanks in that one's place.
bool is_unscaled_output(std::string_view word, std::string_view line, const Field& field) {
  const std::size_t end = word.end() - line.begin();
  return field.is_general && field.scale != 0 && end + 3 <= field.end && word.find('.') != std::string_view::npos;
}

/// Whether all that follows a line's last number is zeros that fill it up, or a punched card's sequence number.
bool ends_at(std::string_view line, std::size_t column) {
  constexpr std::size_t card = 72;
  if (line.size() <= 80 && column <= card) line = line.substr(0, card);
  return line.find_first_not_of("0.+-EeDd ", column) == std::string_view::npos;
}

}  // namespace

FortranFormat::FortranFormat(const Source& source, std::string_view text) { FormatParser(source, text).parse(*this); }

/// A line, cut into its numbers.
struct FortranArray::Card {
  std::string_view line;
  std::span<const Field> fields;
  std::vector<std::string_view> words;
  bool keeps_columns = true;
};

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
    if (left == count) first_line_ = line;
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
void FortranArray::split(std::string_view line, std::int64_t count, Card& card) const {
  const bool is_first = line.data() == first_line_.data();
  const std::span<const Field> fields = std::span(is_first ? format_.fields : format_.later_fields).first(count);
  card.line = line;
  card.fields = fields;
  std::vector<std::string_view>& words = card.words;
  words.clear();
  bool keeps_columns = true;
  for (std::string_view rest = line; !rest.empty() && std::ssize(words) <= count;) {
    const std::string_view word = take_word(rest);
    const Field& field = fields[std::min(words.size(), fields.size() - 1)];
    const std::size_t column = word.begin() - line.begin();
    keeps_columns = keeps_columns && column >= field.begin && column + word.size() <= field.end;
    words.push_back(word);
  }
  const std::size_t end = fields.back().end;
  card.keeps_columns = keeps_columns;
  if (std::ssize(words) == count && (keeps_columns || line.size() != end)) return;

  words.clear();
  card.keeps_columns = true;
  for (const Field& field : fields)
    words.push_back(trim(line.substr(std::min(field.begin, line.size()), field.end - field.begin)));
  if (ends_at(line, end) && std::ranges::none_of(words, &std::string_view::empty)) return;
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
    Card card;
    for (const std::string_view line : piece.lines) {
      split(line, std::min(format_.per_line(), piece.count - std::ssize(piece.numbers)), card);
      for (std::size_t k = 0; k < card.words.size(); ++k) piece.numbers.push_back(parse(card, k));
    }
  };
  std::vector<Number> all;
  all.reserve(std::min(count_, std::ssize(lines_)));
  const auto commit = [&](const Piece& piece) { all.insert(all.end(), piece.numbers.begin(), piece.numbers.end()); };
  Pipeline<Piece>(fetch, work, commit).run(exec);
  return all;
}

std::vector<std::int64_t> FortranArray::indices(const Executor& exec, std::int64_t size) const {
  return parse_all<std::int64_t>(exec, [&](const Card& card, std::size_t k) {
    return NumberParser{*source_, false}.index(card.words[k], role_, size);
  });
}

/// The first line tells whether the program that wrote them kept to the format, and so meant what that implies.
std::vector<double> FortranArray::reals(const Executor& exec, bool in_float) const {
  if (count_ == 0) return {};
  Card first;
  split(first_line_, std::min(format_.per_line(), count_), first);
  const NumberParser numbers{*source_, in_float};
  return parse_all<double>(exec, [&](const Card& card, std::size_t k) {
    const std::string_view word = card.words[k];
    const Field& field = card.fields[k];
    if (!first.keeps_columns && !card.keeps_columns) return numbers.real(word);
    const double value = parse_in_field(numbers, word, field);
    const bool is_mixed = first.keeps_columns != card.keeps_columns;
    if (!is_mixed && !is_unscaled_output(word, card.line, field)) return value;

    // A number that is alone on its line falls within a field by chance.
    const double written = parse_in_field(numbers, word, {});
    if (written == value || (!first.keeps_columns && card.words.size() == 1)) return written;
    source_->fail(word,
                  fmt::format("{} could mean {}, as it is written, or {}, as Fortran reads it, since {}; write the "
                              "values with a point and an exponent",
                              quote(word), written, value,
                              is_mixed ? "only some lines keep to the format's columns"
                                       : "a G format doesn't scale such a number when it writes it"));
  });
}

}  // namespace krylith::detail
