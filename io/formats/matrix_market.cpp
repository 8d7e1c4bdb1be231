#include <fmt/format.h>

#include <array>
#include <cmath>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>

#include "core/listing.hpp"
#include "core/memory/host_capacity.hpp"
#include "io/formats/readers.hpp"
#include "io/symmetry.hpp"
#include "io/text/numbers.hpp"
#include "io/text/pipeline.hpp"
#include "io/text/text.hpp"

// The format is that of Boisvert, Pozo and Remington, "The Matrix Market Exchange Formats", 1996.

namespace krylith::detail {
namespace {

/// The banner and the size line.
struct Header {
  bool is_vector = false;
  bool is_array = false;
  int parts = 1;  ///< of a value: none in a pattern, and two if it is complex
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t cols = 1;
  std::int64_t stored = 0;  ///< the entries that the body should have, one a line
  std::int64_t size_line = 0;
  std::string comments;
};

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
  using enum Symmetry;
  std::string_view words = banner.substr(std::min(banner.find_first_not_of('%'), banner.size()));
  if (lower_case(take_word(words)) != "matrixmarket") {
    source.fail(banner, fmt::format("{} is not a Matrix Market banner, such as {}", quote(banner), example_banner));
  }
  header.is_vector = take_keyword<bool>(source, words, "object", {{"matrix", false}, {"vector", true}});
  header.is_array = take_keyword<bool>(source, words, "format", {{"coordinate", false}, {"array", true}});
  header.parts = take_keyword<int>(
      source, words, "field",
      {{"real", 1}, {"double", 1}, {"integer", 1}, {"unsigned-integer", 1}, {"complex", 2}, {"pattern", 0}});
  header.symmetry = take_keyword<Symmetry>(
      source, words, "symmetry",
      {{"general", general}, {"symmetric", symmetric}, {"skew-symmetric", skew}, {"hermitian", hermitian}});

  if (const std::string_view extra = trim(take_data_line(words)); !extra.empty()) {
    source.fail(banner, fmt::format("the banner goes on after its symmetry; remove {}", quote(extra)));
  }
  if (header.is_array && header.parts == 0) source.fail(banner, "an array's field can't be pattern");
  if (header.is_vector && header.symmetry != general) source.fail(banner, "a vector's symmetry must be general");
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

/// Takes `lines` up to the body.
Header read_header(const Source& opening, Lines& lines) {
  Header header;
  const std::string_view banner = find_banner(opening.bytes);
  parse_banner(opening, banner, header);
  for (Source block; lines.next(block);) {
    keep_comments(block.bytes, banner, header.comments);
    std::string_view rest = block.bytes;
    const std::string_view line = take_data_line(rest);
    if (line.empty()) continue;
    parse_size_line(block, line, header);
    header.size_line = block.line_of(line);
    lines.put_back(block, rest);
    return header;
  }
  opening.fail(banner, "no size line follows the banner; the file may be cut short");
}

/// Parses one line of the body. It keeps nothing from line to line.
class LineParser {
 public:
  LineParser(const NumberParser& numbers, const Header& header)
      : numbers_(numbers),
        sizes_{header.rows, header.cols},
        indices_(header.is_array ? 0 : (header.is_vector ? 1 : 2)),
        parts_(header.parts) {}

  /// Takes lines for as long as they are as programs write them, in one pass. `parse` has the last word on any other.
  /// Returns the start of the last. Flattening lets the compiler specialise from_chars for base 10.
  template <class R>
  [[gnu::flatten]] const char* take_plain_lines(std::string_view& text, std::vector<FileEntry>& entries) const {
    const char* next = text.data();
    const char* const end = next + text.size();
    const auto skip_spaces = [&] {
      while (*next == ' ' || *next == '\t') ++next;  // a block ends with a null
    };
    const auto take = [&](auto& number) {
      skip_spaces();
      const auto [after, error] = std::from_chars(next, end, number);
      next = after;
      return error == std::errc{} && is_blank(*next);
    };
    const auto take_index = [&](int axis, std::uint64_t& index) {
      return axis >= indices_ || (take(index) && index - 1 < static_cast<std::uint64_t>(sizes_[axis]));
    };
    const auto take_part = [&](int part, R& value) { return part >= parts_ || (take(value) && std::isfinite(value)); };

    const char* last = nullptr;
    const char* line = next;
    std::uint64_t row = 1;
    std::uint64_t col = 1;
    R real = 1;
    R imaginary = 0;
    while (take_index(0, row) && take_index(1, col) && take_part(0, real) && take_part(1, imaginary)) {
      skip_spaces();
      if (!is_line_end(*next)) break;
      while (is_line_end(*next)) ++next;
      entries.push_back({static_cast<std::int64_t>(row - 1), static_cast<std::int64_t>(col - 1), {real, imaginary}});
      last = std::exchange(line, next);
    }
    text = {line, end};
    return last;
  }

  FileEntry parse(std::string_view line) const {
    const auto words = split(line);
    FileEntry entry{.value = 1};
    if (indices_ > 0) entry.row = numbers_.index(words[0], "row index", sizes_[0]);
    if (indices_ > 1) entry.col = numbers_.index(words[1], "column index", sizes_[1]);
    if (parts_ > 0) entry.value.real(numbers_.real(words[indices_]));
    if (parts_ > 1) entry.value.imag(numbers_.real(words[indices_ + 1]));
    return entry;
  }

 private:
  std::array<std::string_view, 4> split(std::string_view line) const {
    std::array<std::string_view, 4> words;
    std::string_view rest = line;
    for (int i = 0; i < indices_ + parts_; ++i) words[i] = take_word(rest);
    if (!words[indices_ + parts_ - 1].empty() && take_word(rest).empty()) return words;
    constexpr std::array index_names{"", "INDEX ", "ROW COLUMN "};
    constexpr std::array value_names{"", "VALUE", "REAL IMAGINARY"};
    const std::string form = std::string(index_names[indices_]) + value_names[parts_];
    numbers_.source.fail(line,
                         fmt::format("the line is {}, but the banner calls for \"{}\", with spaces between numbers",
                                     quote(trim(line)), trim(form)));
  }

  NumberParser numbers_;
  std::array<std::int64_t, 2> sizes_;
  int indices_;
  int parts_;
};

/// Some of the body's lines, and what they hold.
struct Block {
  Source source;
  std::vector<FileEntry> entries;
  std::int64_t end_line = 0;   ///< where the next block begins
  std::int64_t last_line = 0;  ///< of those with an entry

  template <class R>
  void parse(const Header& header) {
    const LineParser parser({source, std::is_same_v<R, float>}, header);
    entries.clear();
    const char* last = source.bytes.data();
    for (std::string_view text = source.bytes;;) {
      if (const char* plain = parser.take_plain_lines<R>(text, entries)) last = plain;
      const std::string_view line = take_data_line(text);
      if (line.empty()) break;
      entries.push_back(parser.parse(line));
      last = line.data();
    }
    last_line = end_line - count_line_ends({last, source.bytes.data() + source.bytes.size()});
  }

  std::string_view text_of(std::int64_t entry) const {
    std::string_view text = source.bytes;
    for (; entry > 0; --entry) take_data_line(text);
    return take_data_line(text);
  }

  std::vector<std::int64_t> line_numbers() const {
    std::vector<std::int64_t> numbers;
    std::int64_t number = source.first_line;
    std::string_view text = source.bytes;
    auto counted = text.begin();
    for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
      numbers.push_back(number += count_line_ends({counted, line.begin()}));
      counted = line.begin();
    }
    return numbers;
  }
};

class MatrixMarket {
 public:
  MatrixMarket(const Source& opening, Lines lines)
      : file_{opening.name}, lines_(std::move(lines)), header_(read_header(opening, lines_)) {}

  Description description() const {
    return {file_.name,      "Matrix Market", is_complex(), header_.is_array, {{header_.rows, header_.cols}},
            header_.comments};
  }

  void read(Collector& collector) {
    collector.begin({header_.rows, header_.cols, header_.stored, file_.locate(header_.size_line)});
    header_.is_array ? read_array(collector) : read_coordinate(collector);
  }

 private:
  bool is_complex() const { return header_.parts == 2; }

  void read_coordinate(Collector& collector) {
    SymmetryExpander expander(header_.symmetry, collector);
    for_each_block(collector, [&](const Block& block) {
      std::vector<std::int64_t> lines;
      expander.add(block.entries, [&](std::size_t k) {
        if (lines.empty()) lines = block.line_numbers();
        return lines[k];
      });
    });
    expander.finish([&](std::int64_t line) { return file_.locate(line); });
  }

  void read_array(Collector& collector) {
    Table stored{is_complex()};
    for_each_block(collector, [&](const Block& block) {
      check_host_capacity(file_.name, 2.0 * sizeof(double) * static_cast<double>(stored.numbers.size()));
      for (const FileEntry& entry : block.entries) stored.push_back(entry.value);
    });
    collector.take(header_.symmetry == Symmetry::general ? std::move(stored) : whole_of(stored));
  }

  /// From the lower triangle, column after column.
  Table whole_of(const Table& triangle) const {
    const std::int64_t n = header_.rows;
    const std::int64_t gap = header_.symmetry == Symmetry::skew ? 1 : 0;
    const auto at = [&](std::int64_t i, std::int64_t j) {
      return triangle[j * (n - gap) - j * (j - 1) / 2 + (i - j - gap)];
    };
    Table whole{is_complex()};
    whole.numbers.reserve(n * n * (is_complex() ? 2 : 1));
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t i = 0; i < n; ++i)
        whole.push_back(i >= j + gap ? at(i, j) : (i == j ? 0 : mirrored(header_.symmetry, at(j, i))));
    }
    return whole;
  }

  /// Gives `use` the parsed blocks in order. They must have as many entries as the size line says.
  void for_each_block(const Collector& collector, const std::function<void(const Block&)>& use) {
    std::int64_t missing = header_.stored;
    std::int64_t last_line = header_.size_line;
    const auto fetch = [&](Block& block) {
      const bool has_lines = lines_.next(block.source);
      block.end_line = lines_.next_line();
      return has_lines;
    };
    const auto parse = [&](Block& block) {
      collector.in_float() ? block.parse<float>(header_) : block.parse<double>(header_);
    };
    const auto commit = [&](const Block& block) {
      if (std::ssize(block.entries) > missing) {
        const std::string_view line = block.text_of(missing);
        block.source.fail(line,
                          fmt::format("too many entries: the size line (line {}) calls for {}, and {} is one more",
                                      header_.size_line, header_.stored, quote(trim(line))));
      }
      missing -= std::ssize(block.entries);
      if (!block.entries.empty()) last_line = block.last_line;
      use(block);
    };
    Pipeline<Block>(fetch, parse, commit).run(collector.host());
    if (missing == 0) return;
    fail_at(file_.locate(last_line),
            fmt::format("too few entries: the file ends after {}, but the size line (line {}) calls for {}",
                        header_.stored - missing, header_.size_line, header_.stored));
  }

  Source file_;  ///< only its name
  Lines lines_;
  Header header_;
};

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

Reader read_matrix_market(const Source& opening, Lines lines) {
  const auto file = std::make_shared<MatrixMarket>(opening, std::move(lines));
  return {file->description(), std::bind_front(&MatrixMarket::read, file)};
}

}  // namespace krylith::detail
