#include "formats/io/fortran.hpp"

#include <fmt/core.h>

#include <algorithm>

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

std::string without_blanks(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, is_blank);
  return kept;
}

}  // namespace

FortranFormat::FortranFormat(const Source& source, std::string_view text) {
  const auto fail = [&] {
    source.fail(text, fmt::format("can't follow the format {}; it must be like (16I5) or (1P,4E20.12)", quote(text)));
  };
  const std::string plain = without_blanks(text);
  std::string_view rest = plain;
  const auto take_count = [&](std::int64_t otherwise) {
    const std::string_view digits = take_while(rest, [](char c) { return is_digit(c) || c == '-'; });
    if (digits.size() > 6) fail();
    return parse_whole(digits).value_or(otherwise);
  };
  const auto take = [&](std::string_view letters) {
    return !take_while(rest, [&](char c) { return letters.find(c) != std::string_view::npos; }).empty();
  };

  bool has_field = false;
  for (int depth = 0; !rest.empty();) {
    const std::int64_t count = take_count(1);
    if (rest.empty() || (count < 1 && !rest.starts_with('p'))) fail();
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == '(' && depth < 2 && !has_field) {
      ++depth;
      fields = count;
    } else if (letter == 'p') {
      scale = count;
    } else if (letter == 'x') {
      if (depth > 1 || !has_field) (depth > 1 ? width : indent) += count;
    } else if (std::string_view("iedfg").find(letter) != std::string_view::npos && !has_field) {
      has_field = true;
      take("sn");
      fields *= count;
      width += take_count(0);
      if (take(".")) decimals = take_count(0);
      if (letter == 'i') decimals = 0;
      if (take("e")) take_count(0);
    } else if (letter == ')') {
      --depth;
    } else if (letter != ',') {
      fail();
    }
  }
  if (!has_field || width < 1) fail();
}

FortranArray::FortranArray(const Source& source, std::string_view& text, const FortranFormat& format,
                           std::int64_t count, std::string_view role)
    : source_(&source), lines_(text), format_(format), count_(count), role_(role) {
  const auto fail = [&](std::string_view place, std::int64_t missing) {
    source.fail(place,
                fmt::format("the file ends, but the header calls for {} more in its list of {}; it may be cut short",
                            missing, plural(role)));
  };
  const auto length_for = [&](std::int64_t fields) { return format.indent + fields * format.width; };
  bool keeps_columns = false;
  std::string_view last = text;
  for (std::int64_t left = count; left > 0; left -= format.fields) {
    const std::string_view line = take_card(text);
    if (line.empty()) fail(last, left);
    // What is left of a number that has been cut is still a number.
    const bool ends_file = line.end() == std::string_view(source.bytes).end();
    if (ends_file && keeps_columns && std::ssize(line) < length_for(std::min(left, format.fields))) fail(line, 1);
    keeps_columns = std::ssize(line) == length_for(format.fields);
    last = line;
  }
  lines_.remove_suffix(text.size());
}

std::string FortranArray::locate(std::int64_t k) const {
  std::string_view text = lines_;
  for (; k >= format_.fields; k -= format_.fields) take_line(text);
  return source_->locate(take_line(text));
}

/// Programs in other languages may miss the columns that they declare, and only keep their numbers apart.
/// Returns whether it went by the columns.
bool FortranArray::split(std::string_view line, std::int64_t count, std::vector<std::string_view>& fields) const {
  fields.clear();
  if (std::ssize(line) != format_.indent + count * format_.width) {
    for (std::string_view rest = line; !trim(rest).empty();) fields.push_back(take_word(rest));
    if (std::ssize(fields) == count) return false;
    fields.clear();
  }
  for (std::int64_t k = 0; k < count; ++k) {
    const std::int64_t start = format_.indent + k * format_.width;
    const bool is_there = start < std::ssize(line);
    if (!is_there || fields.emplace_back(trim(line.substr(start, format_.width))).empty()) {
      source_->fail(line, fmt::format("the line is {}, but the header calls for {} {}, each {} wide", quote(line),
                                      count, plural(role_), format_.width));
    }
  }
  return true;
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
    for (piece.count = 0; piece.count < std::min<std::int64_t>(left, 1 << 14); piece.count += format_.fields)
      piece.lines.push_back(take_card(text));
    piece.count = std::min(piece.count, left);
    left -= piece.count;
    return piece.count > 0;
  };
  const auto work = [&](Piece& piece) {
    piece.numbers.clear();
    std::vector<std::string_view> fields;
    for (const std::string_view line : piece.lines) {
      const bool by_columns = split(line, std::min(format_.fields, piece.count - std::ssize(piece.numbers)), fields);
      for (const std::string_view field : fields) piece.numbers.push_back(parse(field, by_columns));
    }
  };
  std::vector<Number> all;
  all.reserve(std::min(count_, std::ssize(lines_)));
  run_pipeline<Piece>(exec, fetch, work,
                      [&](const Piece& piece) { all.insert(all.end(), piece.numbers.begin(), piece.numbers.end()); });
  return all;
}

std::vector<std::int64_t> FortranArray::indices(const Executor& exec, std::int64_t size) const {
  return parse_all<std::int64_t>(exec, [&](std::string_view field, bool /*by_columns*/) {
    return NumberParser{*source_, false}.index(field, role_, size);
  });
}

std::vector<double> FortranArray::reals(const Executor& exec, bool in_float) const {
  return parse_all<double>(exec, [&](std::string_view field, bool by_columns) {
    const NumberParser numbers{*source_, in_float};
    return by_columns ? parse_real(numbers, field) : numbers.real(field);
  });
}

/// The exponent may lack its letter or have a blank for its plus, and the format may imply a point or a scale.
double FortranArray::parse_real(const NumberParser& numbers, std::string_view field) const {
  const auto begins_exponent = [](char c) { return !is_digit(c) && c != '.'; };
  const std::string_view digits(field.begin(), std::find_if(field.begin() + 1, field.end(), begins_exponent));
  std::string_view rest = field.substr(digits.size());
  const bool has_letter = !rest.empty() && std::string_view("EeDdQq").find(rest.front()) != std::string_view::npos;
  if (!rest.empty() && !has_letter && rest.front() != '+' && rest.front() != '-') return numbers.real(field);

  const std::optional<std::int64_t> written =
      rest.empty() ? -format_.scale : parse_whole(trim(rest.substr(has_letter ? 1 : 0)));
  if (!written || std::abs(static_cast<double>(*written)) > 1e9) return numbers.real(field);
  std::string spelling(digits);
  append_number(spelling += 'e', *written - (digits.find('.') == std::string_view::npos ? format_.decimals : 0));
  return numbers.real(field, spelling);
}

}  // namespace krylith::detail
