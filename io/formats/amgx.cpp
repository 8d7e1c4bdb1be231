#include "io/formats/amgx.hpp"

#include <fmt/format.h>

#include "io/formats/binary.hpp"
#include "io/formats/readers.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

// The layouts are those of AmgX 2, as its readers.cu and matrix_io.cu have them.

namespace krylith::detail {
namespace {

/// Each block is stored by rows.
template <class ValueAt>
void add_block(Collector& collector, std::string_view file, std::int64_t row, std::int64_t col, std::int64_t size,
               const ValueAt& value_at) {
  for (std::int64_t k = 0; k < size * size; ++k)
    collector.add(checked({row * size + k / size, col * size + k % size, value_at(k)}, collector, file));
}

Opener opener_of_vector(const std::string& name, Table b) {
  const auto kept = std::make_shared<const Table>(std::move(b));
  return [=] {
    const Description description{name, "AmgX", kept->is_complex, true, {{kept->size(), 1}}};
    return Reader{description, [=](Collector& collector) {
                    collect_table(collector, {kept->size(), 1, 0, name}, kept->is_complex,
                                  [&](std::int64_t i, std::int64_t) { return (*kept)[i]; });
                  }};
  };
}

/// A header of nine 32-bit words, the block rows' offsets and columns in the same, and then only doubles.
class AmgxBinary {
 public:
  AmgxBinary(Stream stream, const ReadOptions& options) : name_(stream.name()), bytes_(stream.peek(header_bytes)) {
    if (bytes_.size() < header_bytes) stream.fail("the file is cut short within its header");
    if (word(0) != 1 || word(3) % 2 != 0) stream.fail("it holds no matrix in CSR");
    if (word(5) != word(6) || word(5) == 0 || word(5) > 1000)
      stream.fail(fmt::format("its blocks are {} x {}, but must be square and small", word(5), word(6)));
    check_order({rows(), rows(), 0, name_}, options.max_order);
    bytes_ = stream.read_all();
    const std::int64_t needed = place_of_value(matrix_values() + rows() * ((word(1) != 0) + (word(2) != 0)));
    if (std::ssize(bytes_) != needed)
      stream.fail(
          fmt::format("it has {} bytes, but its header calls for {}; it may be cut short", bytes_.size(), needed));
  }

  Description description() const { return {name_, "AmgX binary", is_complex(), false, {{rows(), rows()}}}; }

  void read(Collector& collector) const {
    collector.begin({rows(), rows(), matrix_values(), name_});
    const auto add = [&](std::int64_t row, std::int64_t col, std::int64_t block) {
      add_block(collector, name_, row, col, block_size(),
                [&](std::int64_t k) { return value(block * block_size() * block_size() + k); });
    };
    const auto offset = [&](std::int64_t row) { return word(header_words + row); };
    if (offset(0) != 0 || offset(block_rows()) != blocks()) fail_at(name_, "its offsets don't span its entries");
    for (std::int64_t row = 0; row < block_rows(); ++row) {
      if (offset(row + 1) < offset(row) || offset(row + 1) > blocks())
        fail_at(name_, fmt::format("the offset of row {} is out of order", row + 1));
      for (std::int64_t k = offset(row); k < offset(row + 1); ++k) {
        const std::int64_t col = word(header_words + block_rows() + 1 + k);
        if (col >= block_rows())
          fail_at(name_, fmt::format("row {} has the column {}, which is out of range", row, col));
        add(row, col, k);
      }
      if (has_diagonal()) add(row, row, blocks() + row);
    }
  }

  Opener right_hand_side() const {
    if (word(1) == 0) return nullptr;
    Table b{is_complex()};
    for (std::int64_t i = 0; i < rows(); ++i) b.push_back(value(matrix_values() + i));
    return opener_of_vector(name_, std::move(b));
  }

 private:
  static constexpr std::int64_t header_words = 9;
  static constexpr std::size_t header_bytes = amgx_signature.size() + 4 * header_words;

  std::int64_t word(std::int64_t k) const {
    return load_number<std::uint32_t>(&bytes_[amgx_signature.size() + 4 * k], false);
  }
  bool is_complex() const { return word(3) != 0; }
  bool has_diagonal() const { return word(4) != 0; }
  std::int64_t block_size() const { return word(5); }
  std::int64_t block_rows() const { return word(7); }
  std::int64_t blocks() const { return word(8); }
  std::int64_t rows() const { return block_rows() * block_size(); }
  std::int64_t matrix_values() const {
    return (blocks() + (has_diagonal() ? block_rows() : 0)) * block_size() * block_size();
  }

  std::int64_t place_of_value(std::int64_t k) const {
    return std::int64_t{header_bytes} + 4 * (block_rows() + 1 + blocks()) + k * (is_complex() ? 16 : 8);
  }

  Value value(std::int64_t k) const {
    const char* const place = &bytes_[place_of_value(k)];
    return {load_number<double>(place, false), is_complex() ? load_number<double>(place + 8, false) : 0};
  }

  std::string name_;
  std::string bytes_;
};

}  // namespace

bool AmgxLayout::is_stated_by(std::string_view line) {
  const std::string tag = lower_case(take_word(line));
  return tag == "%%nvamg" || tag == "%%amgx";
}

std::optional<AmgxLayout> AmgxLayout::find(const Source& opening) {
  std::optional<AmgxLayout> found;
  std::string_view text = opening.bytes;
  for (auto line = take_line(text); starts_comment(line); line = take_line(text)) {
    if (!is_stated_by(line)) continue;
    AmgxLayout& layout = found ? *found : found.emplace();
    while (!line.empty()) {
      const std::string word = lower_case(take_word(line));
      if (const auto size = parse_whole(word)) layout.block_size = *size;
      if (word == "base0") layout.index_base = 0;
      layout.has_diagonal |= word == "diagonal";
      layout.has_right_hand_side |= word == "rhs";
      layout.has_solution |= word == "solution";
    }
  }
  return found;
}

AmgxTrailer::AmgxTrailer(const Source& text, const AmgxLayout& layout, std::int64_t rows, std::int64_t cols,
                         bool is_complex)
    : name_(text.name), block_size_(layout.block_size), diagonal_{is_complex}, b_{is_complex} {
  std::vector<double> numbers;
  const NumberParser parser{text, /*in_float=*/false};
  std::string_view rest = text.bytes;
  for (auto line = take_data_line(rest); !line.empty(); line = take_data_line(rest)) {
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) numbers.push_back(parser.real(word));
  }
  if (layout.has_diagonal && (block_size_ < 1 || rows % block_size_ != 0 || rows != cols))
    fail_at(name_, fmt::format("diagonal blocks of {} don't fit a {} x {} matrix", block_size_, rows, cols));

  // In double, since a header may state any sizes.
  const auto length = [&](bool is_present, std::int64_t count) {
    return is_present ? static_cast<double>(count) * (is_complex ? 2 : 1) : 0;
  };
  const double of_diagonal = length(layout.has_diagonal, rows) * static_cast<double>(block_size_);
  const double of_b = length(layout.has_right_hand_side, rows);
  const double bare = of_diagonal + of_b + length(layout.has_solution, cols);
  const double extra = static_cast<double>(numbers.size()) - bare;
  const auto first_of_b = numbers.begin() + static_cast<std::ptrdiff_t>(extra >= 0 ? of_diagonal : 0);
  const bool states_length = layout.has_right_hand_side && extra > 0 && *first_of_b == static_cast<double>(rows);
  const int lengths = layout.has_right_hand_side + layout.has_solution;
  if (extra != 0 && (extra != lengths || (layout.has_right_hand_side && !states_length))) {
    text.fail(rest, fmt::format("{} numbers follow the entries, but AmgX's line in the header calls for {}, or for {} "
                                "with the vectors' lengths",
                                numbers.size(), bare, bare + lengths));
  }
  diagonal_.numbers.assign(numbers.begin(), first_of_b);
  b_.numbers.assign(first_of_b + states_length, first_of_b + states_length + static_cast<std::ptrdiff_t>(of_b));
}

void AmgxTrailer::add_diagonal(Collector& collector) const {
  for (std::int64_t row = 0, first = 0; first < diagonal_.size(); ++row, first += block_size_ * block_size_)
    add_block(collector, name_, row, row, block_size_, [&](std::int64_t k) { return diagonal_[first + k]; });
}

Opener AmgxTrailer::right_hand_side() const { return opener_of_vector(name_, b_); }

Reader read_amgx_binary(Stream stream, const ReadOptions& options) {
  const auto file = std::make_shared<const AmgxBinary>(std::move(stream), options);
  return {file->description(), std::bind_front(&AmgxBinary::read, file),
          std::bind_front(&AmgxBinary::right_hand_side, file)};
}

}  // namespace krylith::detail
