#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <complex>
#include <utility>

#include "core/instantiate.hpp"
#include "formats/io/matrix_market.hpp"
#include "formats/io/numbers.hpp"
#include "formats/io/text.hpp"

namespace krylith::detail {
namespace {

using Header = MatrixMarketHeader;
using Position = std::pair<std::int64_t, std::int64_t>;
using enum Header::Field;
using enum Header::Symmetry;

/// Parses one line of the body. It keeps nothing from line to line.
class LineParser {
 public:
  LineParser(const Source& source, const Header& header)
      : source_(source),
        header_(header),
        indices_(header.layout == Header::Layout::array ? 0 : (header.object == Header::Object::vector ? 1 : 2)),
        words_(indices_ + (header.field == pattern ? 0 : (header.field == complex ? 2 : 1))) {}

  template <class T>
  Triplet<T> entry(std::string_view line) const {
    const Words words = split(line);
    const auto [row, col] = position(words);
    return {row, col, value<T>(words)};
  }

  template <class T>
  T value(std::string_view line) const {
    return value<T>(split(line));
  }

  Position position(std::string_view line) const { return position(split(line)); }

 private:
  using Words = std::array<std::string_view, 4>;

  Words split(std::string_view line) const {
    Words words;
    std::string_view rest = line;
    for (int i = 0; i < words_; ++i) words[i] = take_word(rest);
    if (words[words_ - 1].empty() || !take_word(rest).empty()) {
      constexpr std::array index_names{"", "INDEX ", "ROW COLUMN "};
      constexpr std::array value_names{"", "VALUE", "REAL IMAGINARY"};
      const std::string form = std::string(index_names[indices_]) + value_names[words_ - indices_];
      source_.fail(line, fmt::format("the line is {}, but the banner calls for \"{}\", with spaces between numbers",
                                     quote(trim(line)), trim(form)));
    }
    return words;
  }

  std::int64_t index(std::string_view word, std::string_view axis, std::int64_t size) const {
    const std::int64_t index = parse_whole(word).value_or(-1);
    if (index >= 1 && index <= size) return index - 1;
    source_.fail(word, fmt::format("the {} index {} is not a whole number from 1 to {}{}", axis, quote(word), size,
                                   index == 0 ? "; Matrix Market indices start at 1" : ""));
  }

  Position position(const Words& words) const {
    return {index(words[0], "row", header_.rows), indices_ == 2 ? index(words[1], "column", header_.cols) : 0};
  }

  template <class T>
  T value(const Words& words) const {
    if (header_.field == pattern) return T(1);
    const auto real_part = parse_real<Real<T>>(source_, words[indices_]);
    return make_scalar<T>(real_part, header_.field == complex ? parse_real<Real<T>>(source_, words[indices_ + 1]) : 0);
  }

  const Source& source_;
  const Header& header_;
  int indices_;
  int words_;
};

/// One `parse(line)` for each line of the body, which must have as many as the size line says.
template <class Item, class Parse>
std::vector<Item> parse_body(const Source& source, const Header& header, const Parse& parse) {
  std::vector<Item> items;
  std::string_view text = header.body;
  // The size line may lie, but the body has no more lines than line ends.
  items.reserve(std::min<std::int64_t>(header.stored, std::ranges::count_if(text, is_line_end)));
  std::string_view last = header.size_line;
  for (auto line = take_data_line(text); !line.empty(); line = take_data_line(text)) {
    if (std::ssize(items) == header.stored) {
      source.fail(line, fmt::format("too many entries: the size line (line {}) calls for {}, and {} is one more",
                                    source.line_of(header.size_line), header.stored, quote(trim(line))));
    }
    items.push_back(parse(line));
    last = line;
  }
  if (std::ssize(items) < header.stored) {
    source.fail(last, fmt::format("too few entries: the file ends after {}, but the size line (line {}) calls for {}",
                                  items.size(), source.line_of(header.size_line), header.stored));
  }
  return items;
}

/// Either triangle may hold an entry. But if both do, adding them and keeping one are equally likely to be wrong.
void refuse_mirrored_pairs(const Source& source, const Header& header) {
  const LineParser parser(source, header);
  using Line = std::pair<Position, std::string_view>;
  auto lines =
      parse_body<Line>(source, header, [&](std::string_view line) { return Line(parser.position(line), line); });
  std::vector<Line> sorted = lines;
  std::ranges::sort(sorted, {}, &Line::first);
  for (const auto& [position, line] : lines) {
    const auto [row, col] = position;
    const auto mirror = std::ranges::lower_bound(sorted, Position(col, row), {}, &Line::first);
    if (row == col || mirror == sorted.end() || mirror->first != Position(col, row)) continue;
    source.fail(mirror->second,
                fmt::format("entry ({1}, {0}) mirrors entry ({0}, {1}) on line {2}, but a file with symmetry stores "
                            "only one triangle; if this one holds the whole matrix, change its symmetry to general",
                            row + 1, col + 1, source.line_of(line)));
  }
}

/// The value across the diagonal.
template <class T>
T mirrored(Header::Symmetry symmetry, T value) {
  if (symmetry == skew) return -value;
  return symmetry == hermitian ? make_scalar<T>(std::real(value), -std::imag(value)) : value;
}

template <class T>
Triplets<T> read_coordinate(const Source& source, const Header& header) {
  const LineParser parser(source, header);
  auto entries = parse_body<Triplet<T>>(source, header, [&](std::string_view line) { return parser.entry<T>(line); });
  if (header.symmetry == general) return entries;

  const auto below = std::ranges::count_if(entries, [](const Triplet<T>& entry) { return entry.row > entry.col; });
  const auto above = std::ranges::count_if(entries, [](const Triplet<T>& entry) { return entry.row < entry.col; });
  if (below > 0 && above > 0) refuse_mirrored_pairs(source, header);
  entries.reserve(header.stored + below + above);
  for (std::int64_t i = 0; i < header.stored; ++i) {
    const auto [row, col, value] = entries[i];
    if (row != col) entries.push_back({col, row, mirrored(header.symmetry, value)});
  }
  return entries;
}

template <class T>
Table<T> read_array(const Source& source, const Header& header) {
  const LineParser parser(source, header);
  auto stored = parse_body<T>(source, header, [&](std::string_view line) { return parser.value<T>(line); });
  if (header.symmetry == general) return stored;

  const std::int64_t order = header.rows;
  Table<T> table(order * order);
  auto value = stored.begin();
  for (std::int64_t col = 0; col < order; ++col) {
    for (std::int64_t row = header.symmetry == skew ? col + 1 : col; row < order; ++row) {
      table[row * order + col] = mirrored(header.symmetry, *value);
      table[col * order + row] = *value++;
    }
  }
  return table;
}

}  // namespace

template <class T>
Contents<T> MatrixMarketReader::read() const {
  Contents<T> contents{header_.rows, header_.cols, source_->locate(header_.size_line), {}};
  if (header_.layout == Header::Layout::array) {
    contents.values = read_array<T>(*source_, header_);
  } else {
    contents.values = read_coordinate<T>(*source_, header_);
  }
  return contents;
}

#define INSTANTIATE(T) template Contents<T> MatrixMarketReader::read() const;
KRYLITH_FOR_SCALARS(INSTANTIATE)

}  // namespace krylith::detail
