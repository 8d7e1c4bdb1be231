#include "io/formats/matrix_market_header.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "core/listing.hpp"
#include "io/reader.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

using Header = MatrixMarketHeader;

constexpr std::string_view example_banner = "\"%%MatrixMarket matrix coordinate real general\"";

/// Takes the banner's next word, and gives its meaning.
template <class Meaning>
Meaning take_keyword(const Source& source, std::string_view& banner, std::string_view role,
                     std::initializer_list<std::pair<std::string_view, Meaning>> keywords) {
  const std::string_view word = take_word(banner);
  for (const auto& [keyword, meaning] : keywords) {
    if (lower_case(word) == keyword) return meaning;
  }
  const std::string known = comma_separated(keywords, &std::pair<std::string_view, Meaning>::first);
  source.fail(word, fmt::format("the banner's {} is {}; it must be one of {}", role,
                                word.empty() ? "missing" : quote(word), known));
}

void parse_banner(const Source& source, std::string_view banner, Header& header) {
  using enum Header::Object;
  using enum Header::Layout;
  using enum Header::Field;
  using enum Symmetry;
  std::string_view words = banner.substr(std::min(banner.find_first_not_of('%'), banner.size()));
  if (lower_case(take_word(words)) != "matrixmarket") {
    source.fail(banner, fmt::format("{} is not a Matrix Market banner, such as {}", quote(banner), example_banner));
  }
  header.object = take_keyword<Header::Object>(source, words, "object", {{"matrix", matrix}, {"vector", vector}});
  header.layout = take_keyword<Header::Layout>(source, words, "format", {{"coordinate", coordinate}, {"array", array}});
  header.field = take_keyword<Header::Field>(source, words, "field",
                                             {{"real", real},
                                              {"double", real},
                                              {"integer", real},
                                              {"unsigned-integer", real},
                                              {"complex", complex},
                                              {"pattern", pattern}});
  header.symmetry = take_keyword<Symmetry>(
      source, words, "symmetry",
      {{"general", general}, {"symmetric", symmetric}, {"skew-symmetric", skew}, {"hermitian", hermitian}});

  if (const std::string_view extra = trim(take_data_line(words)); !extra.empty()) {
    source.fail(banner, fmt::format("the banner goes on after its symmetry; remove {}", quote(extra)));
  }
  if (header.layout == array && header.field == pattern) source.fail(banner, "an array's field can't be pattern");
  if (header.object == vector && header.symmetry != general) source.fail(banner, "a vector's symmetry must be general");
}

/// The values in an array: all of them, the lower triangle, or what lies below the diagonal.
std::int64_t array_length(const Source& source, std::string_view line, const Header& header) {
  std::int64_t all = 0;
  if (__builtin_mul_overflow(header.rows, header.cols, &all)) {
    source.fail(line, fmt::format("no file can hold a {} x {} array", header.rows, header.cols));
  }
  if (header.symmetry == Symmetry::general) return all;
  return (all - header.rows) / 2 + (header.symmetry == Symmetry::skew ? 0 : header.rows);
}

void parse_size_line(const Source& source, std::string_view line, Header& header) {
  const bool has_cols = header.object == Header::Object::matrix;
  const bool has_count = header.layout == Header::Layout::coordinate;
  std::string_view words = line;
  const auto fail = [&] {
    source.fail(line,
                fmt::format("the size line is {}, but the banner calls for \"ROWS{}{}\", in whole numbers from 0 to "
                            "2^63 - 1",
                            quote(trim(line)), has_cols ? " COLUMNS" : "", has_count ? " ENTRIES" : ""));
  };
  const auto take_size = [&] {
    const std::int64_t size = parse_whole(take_word(words)).value_or(-1);
    if (size < 0) fail();
    return size;
  };
  header.rows = take_size();
  if (has_cols) header.cols = take_size();
  if (has_count) header.stored = take_size();
  if (!take_word(words).empty()) fail();

  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    source.fail(line, fmt::format("the matrix is {} x {}, but only a square one can have the banner's "
                                  "symmetry; change that to general",
                                  header.rows, header.cols));
  }
  if (!has_count) header.stored = array_length(source, line, header);
}

/// Without the banner, and without the marks.
void keep_comments(std::string_view lines, std::string_view banner, std::string& comments) {
  for (auto line = take_line(lines); starts_comment(line) && comments.size() < most_comments; line = take_line(lines)) {
    if (line == banner) continue;
    take_while(line, [](char c) { return c == '%' || c == '#'; });
    comments.append(line.substr(0, most_comments - comments.size() - 1)) += '\n';
  }
}

}  // namespace

std::string_view find_banner(std::string_view text) {
  std::string_view misspelt;
  for (auto line = take_line(text); starts_comment(line); line = take_line(text)) {
    std::string_view words = line;
    const std::size_t marks = take_while(words, [](char c) { return c == '%'; }).size();
    const std::string first_word = lower_case(take_word(words));
    if (first_word == "matrixmarket") return line;
    if (marks == 2 && misspelt.empty() && lower_case(line).find("matrix") != std::string::npos) misspelt = line;
  }
  return misspelt;
}

std::string lacks_banner(const Source& opening) {
  std::string_view text = opening.bytes;
  const std::string_view line = take_line(text);
  return fmt::format("{}: a Matrix Market file begins with a banner such as {}, but this one begins with {}",
                     opening.locate(line), example_banner, quote(line));
}

MatrixMarketHeader::MatrixMarketHeader(const Source& opening, Lines& lines) {
  const std::string_view banner = find_banner(opening.bytes);
  parse_banner(opening, banner, *this);
  for (Source block; lines.next(block);) {
    keep_comments(block.bytes, banner, comments);
    std::string_view rest = block.bytes;
    const std::string_view line = take_data_line(rest);
    if (line.empty()) continue;
    parse_size_line(block, line, *this);
    size_line = block.line_of(line);
    lines.put_back(block, rest);
    return;
  }
  opening.fail(banner, "no size line follows the banner; the file may be cut short");
}

}  // namespace krylith::detail
