#include "io/formats/matrix_market_header.hpp"

#include <fmt/format.h>

#include <array>

#include "io/formats/readers.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

using Header = MatrixMarketHeader;

constexpr std::string_view example_banner = "\"%%MatrixMarket matrix coordinate real general\"";

/// What follows "%%MatrixMarket".
std::optional<std::string_view> after_tag(std::string_view line) {
  take_while(line, [](char c) { return c == '%'; });
  return lower_case(take_word(line)) == "matrixmarket" ? std::optional(line) : std::nullopt;
}

/// Its words may come in any order, and any may be missing.
struct Banner {
  std::optional<bool> is_vector;
  std::optional<bool> is_array;
  std::optional<int> parts;
  std::optional<Symmetry> symmetry;
};

template <class Meaning>
bool take_keyword(const std::string& word, std::optional<Meaning>& role,
                  std::initializer_list<std::pair<std::string_view, Meaning>> keywords) {
  const auto found = std::ranges::find(keywords, word, &std::pair<std::string_view, Meaning>::first);
  if (role || found == keywords.end()) return false;
  role = found->second;
  return true;
}

Banner parse_banner(const Source& source, std::string_view line) {
  using enum Symmetry;
  std::optional<std::string_view> rest = after_tag(line);
  if (!rest)
    source.fail(line, fmt::format("{} is not a Matrix Market banner, such as {}", quote(line), example_banner));
  Banner banner;
  std::string_view words = take_data_line(*rest);
  for (auto word = take_word(words); !word.empty(); word = take_word(words)) {
    std::string key = lower_case(word);
    std::ranges::replace(key, '_', '-');
    if (take_keyword<bool>(key, banner.is_vector, {{"matrix", false}, {"vector", true}}) ||
        take_keyword<bool>(key, banner.is_array,
                           {{"coordinate", false}, {"sparse", false}, {"array", true}, {"dense", true}}) ||
        take_keyword<int>(key, banner.parts,
                          {{"real", 1},
                           {"double", 1},
                           {"float", 1},
                           {"integer", 1},
                           {"unsigned-integer", 1},
                           {"complex", 2},
                           {"pattern", 0}}) ||
        take_keyword<Symmetry>(key, banner.symmetry,
                               {{"general", general},
                                {"unsymmetric", general},
                                {"nonsymmetric", general},
                                {"symmetric", symmetric},
                                {"skew-symmetric", skew},
                                {"hermitian", hermitian}}))
      continue;
    const auto refuse_as = [&](std::string_view role, std::string_view known) {
      source.fail(word, fmt::format("the banner's {} is {}; it must be one of {}", role, quote(word), known));
    };
    if (!banner.is_vector) refuse_as("object", "matrix, vector");
    if (!banner.is_array) refuse_as("format", "coordinate, array");
    if (!banner.parts) refuse_as("field", "real, double, integer, unsigned-integer, complex, pattern");
    if (!banner.symmetry) refuse_as("symmetry", "general, symmetric, skew-symmetric, hermitian");
    source.fail(line, fmt::format("the banner goes on after its symmetry; remove {}", quote(word)));
  }
  if (banner.is_array == true && banner.parts == 0) source.fail(line, "an array's field can't be pattern");
  if (banner.is_vector == true && banner.symmetry.value_or(general) != general)
    source.fail(line, "a vector's symmetry must be general");
  return banner;
}

void follow_banner(const Banner& banner, std::string_view size_line, std::string_view first_entry, Header& header) {
  const auto sizes = static_cast<int>(count_tokens(size_line));
  const auto numbers = static_cast<int>(count_tokens(first_entry));
  header.is_array = banner.is_array.value_or(sizes < (banner.is_vector == true ? 2 : 3));
  // Some call one column a vector, and some give a matrix of one column only its length.
  const int of_vector = header.is_array ? 1 : 2;
  header.is_vector = banner.is_vector == true ? sizes != of_vector + 1 : header.is_array && sizes == 1;
  const int indices = header.is_array ? 0 : (header.is_vector ? 1 : 2);
  header.parts = banner.parts.value_or(numbers == 0 ? 1 : std::clamp(numbers - indices, header.is_array ? 1 : 0, 2));
  if (header.is_array) header.parts = std::max(header.parts, 1);
  header.symmetry = banner.symmetry.value_or(Symmetry::general);
  header.states_symmetry = banner.symmetry.has_value();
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
  const bool has_cols = !header.is_vector;
  const bool has_count = !header.is_array;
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

/// The next line that has data, in its block, which is taken whole. `skip` sees each block that is taken.
template <class Skip>
std::string_view next_data_line(Lines& lines, Source& block, const Skip& skip) {
  while (lines.next(block)) {
    skip(block.bytes);
    std::string_view rest = block.bytes;
    const std::string_view line = take_data_line(rest);
    if (!line.empty()) return line;
  }
  return {};
}

std::string_view after(const Source& block, std::string_view line) {
  std::string_view rest = std::string_view(block.bytes).substr(line.data() - block.bytes.data());
  take_line(rest);
  return rest;
}

}  // namespace

MatrixMarketHeader read_matrix_market_header(const Source& opening, Lines& lines, const ReadOptions& options) {
  Header header;
  const std::string_view banner_line = find_banner(opening.bytes);
  header.amgx = AmgxLayout::find(opening);
  header.index_base = static_cast<int>(options.index_base.value_or(header.amgx ? header.amgx->index_base : 1));
  const bool has_only_amgx = header.amgx && !after_tag(banner_line);
  const Banner banner = has_only_amgx ? Banner{} : parse_banner(opening, banner_line);
  Source block;
  const std::string_view size_line =
      next_data_line(lines, block, [&](std::string_view text) { keep_comments(text, banner_line, header.comments); });
  if (size_line.empty()) opening.fail(banner_line, "no size line follows the banner; the file may be cut short");
  header.size_line = block.line_of(size_line);
  lines.put_back(block, after(block, size_line));

  Source next;
  const std::string_view first_entry = banner.parts ? "" : next_data_line(lines, next, [](std::string_view) {});
  if (!first_entry.empty()) lines.put_back(next, next.bytes);
  follow_banner(banner, size_line, first_entry, header);
  parse_size_line(block, size_line, header);
  return header;
}

std::string_view find_banner(std::string_view text) {
  std::string_view inexact;
  for (auto line = take_line(text); starts_comment(line); line = take_line(text)) {
    const bool has_two_marks = line.starts_with("%%") && !line.starts_with("%%%");
    if (after_tag(line)) return line;
    const bool is_meant = lower_case(line).find("matrix") != std::string::npos || AmgxLayout::is_stated_by(line);
    if (has_two_marks && inexact.empty() && is_meant) inexact = line;
  }
  return inexact;
}

}  // namespace krylith::detail
