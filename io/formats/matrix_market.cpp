#include <fmt/format.h>

#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "core/memory/host_capacity.hpp"
#include "io/formats/matrix_market_header.hpp"
#include "io/formats/readers.hpp"
#include "io/text/numbers.hpp"
#include "io/text/pipeline.hpp"
#include "io/text/text.hpp"

// The format is that of Boisvert, Pozo and Remington, "The Matrix Market Exchange Formats", 1996.

namespace krylith::detail {
namespace {

using Header = MatrixMarketHeader;

/// Parses one line of the body. It keeps nothing from line to line.
class LineParser {
 public:
  LineParser(const NumberParser& numbers, const Header& header)
      : numbers_(numbers),
        sizes_{header.rows, header.cols},
        indices_(header.is_array ? 0 : (header.is_vector ? 1 : 2)),
        parts_(header.parts),
        base_(header.index_base) {}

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
      return axis >= indices_ || (take(index) && index - base_ < static_cast<std::uint64_t>(sizes_[axis]));
    };
    const auto take_part = [&](int part, R& value) { return part >= parts_ || (take(value) && std::isfinite(value)); };

    const char* last = nullptr;
    const char* line = next;
    std::uint64_t row = base_;
    std::uint64_t col = base_;
    R real = 1;
    R imaginary = 0;
    while (take_index(0, row) && take_index(1, col) && take_part(0, real) && take_part(1, imaginary)) {
      skip_spaces();
      if (!is_line_end(*next)) break;
      while (is_line_end(*next)) ++next;
      entries.push_back(
          {static_cast<std::int64_t>(row - base_), static_cast<std::int64_t>(col - base_), {real, imaginary}});
      last = std::exchange(line, next);
    }
    text = {line, end};
    return last;
  }

  FileEntry parse(std::string_view line) const {
    const auto words = split(line);
    FileEntry entry{.value = 1};
    if (indices_ > 0) entry.row = numbers_.index(words[0], "row index", sizes_[0], base_);
    if (indices_ > 1) entry.col = numbers_.index(words[1], "column index", sizes_[1], base_);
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
  int base_;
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
  MatrixMarket(const Source& opening, Lines lines, const ReadOptions& options)
      : file_{opening.name},
        lines_(std::move(lines)),
        header_(read_matrix_market_header(opening, lines_, options)),
        doubts_triangle_(!header_.states_symmetry && header_.rows == header_.cols && options.layout != "triplets" &&
                         !options.may_be_triangle) {}

  Description description() const {
    return {file_.name,       header_.amgx ? "AmgX" : "Matrix Market", is_complex(),
            header_.is_array, {{header_.rows, header_.cols}},          header_.comments};
  }

  void read(Collector& collector) {
    collector.begin({header_.rows, header_.cols, header_.stored, file_.locate(header_.size_line)});
    header_.is_array ? read_array(collector) : read_coordinate(collector);
    if (header_.amgx) amgx_trailer().add_diagonal(collector);
  }

  Opener right_hand_side() {
    if (!header_.amgx || !header_.amgx->has_right_hand_side) return nullptr;
    for (Block block; next_block(block);) {
    }
    return amgx_trailer().right_hand_side();
  }

 private:
  bool is_complex() const { return header_.parts == 2; }

  const AmgxTrailer& amgx_trailer() {
    if (!trailer_) trailer_.emplace(lines_.read_all(), header_.amgx.value(), header_.rows, header_.cols, is_complex());
    return *trailer_;
  }

  /// AmgX's entries are followed by lines of other kinds.
  bool next_block(Block& block) {
    if ((header_.amgx && fetched_ == header_.stored) || !lines_.next(block.source)) return false;
    if (header_.amgx) {
      std::string_view rest = block.source.bytes;
      while (fetched_ < header_.stored && !take_data_line(rest).empty()) ++fetched_;
      lines_.put_back(block.source, rest);
      block.source.bytes.resize(block.source.bytes.size() - rest.size());
    }
    block.end_line = lines_.next_line();
    return true;
  }

  void read_coordinate(Collector& collector) {
    SymmetryExpander expander(header_.symmetry, collector);
    Triangles triangles;
    for_each_block(collector, [&](const Block& block) {
      if (doubts_triangle_) std::ranges::for_each(block.entries, [&](const FileEntry& entry) { triangles.add(entry); });
      std::vector<std::int64_t> lines;
      expander.add(block.entries, [&](std::size_t k) {
        if (lines.empty()) lines = block.line_numbers();
        return lines[k];
      });
    });
    expander.finish([&](std::int64_t line) { return file_.locate(line); });
    triangles.refuse_one(file_.name);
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
    const auto fetch = [&](Block& block) { return next_block(block); };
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
  bool doubts_triangle_;
  std::int64_t fetched_ = 0;  ///< entries, in an AmgX file
  std::optional<AmgxTrailer> trailer_;
};

}  // namespace

Reader read_matrix_market(const Source& opening, Lines lines, const ReadOptions& options) {
  const auto file = std::make_shared<MatrixMarket>(opening, std::move(lines), options);
  return {file->description(), std::bind_front(&MatrixMarket::read, file),
          std::bind_front(&MatrixMarket::right_hand_side, file)};
}

}  // namespace krylith::detail
