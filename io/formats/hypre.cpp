#include <fmt/format.h>

#include <memory>

#include "io/formats/binary.hpp"
#include "io/formats/readers.hpp"
#include "io/streams/archive.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_table.hpp"

// The layouts are those that HYPRE_IJMatrixPrint, HYPRE_IJVectorPrint and their binary forms write, as of hypre 3.

namespace krylith::detail {
namespace {

namespace fs = std::filesystem;

/// As in "IJ.A.00002", perhaps followed by ".bin" and ".gz".
struct PartName {
  std::string prefix;
  int rank;
  std::string suffix;

  static std::optional<PartName> of(const fs::path& path) {
    fs::path rest = FileName(path).compression.empty() ? path : fs::path(path).replace_extension();
    if (rest.extension() == ".bin") rest.replace_extension();
    const std::string number = rest.extension();
    if (number.size() != 6 || !std::all_of(number.begin() + 1, number.end(), is_digit)) return std::nullopt;
    return PartName{fs::path(rest).replace_extension(), std::stoi(number.substr(1)),
                    path.native().substr(rest.native().size())};
  }

  fs::path of_rank(std::int64_t other) const { return fmt::format("{}.{:05}{}", prefix, other, suffix); }
};

bool is_present(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

struct Range {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct PartHeader {
  bool is_binary = false;
  bool is_matrix = false;
  bool is_complex = false;
  Range rows;
  Range cols{0, 1};  ///< a matrix's own on this rank, or a vector's components

  // In a binary file.
  std::int64_t index_bytes = 0;
  std::int64_t value_bytes = 0;
  std::int64_t values = 0;
  std::int64_t all_rows = 0;
  bool is_by_rows = false;

  std::size_t length = 0;  ///< in bytes
  bool is_unmistakable = true;
};

constexpr std::int64_t size_limit = std::int64_t{1} << 52;  // so that no sum of sizes overflows

std::optional<Range> range_of(std::int64_t lower, std::int64_t upper) {
  if (lower < 0 || lower > size_limit || upper < lower - 1 || upper > size_limit) return std::nullopt;
  return Range{lower, upper - lower + 1};
}

std::optional<PartHeader> parse_binary_header(std::string_view bytes, std::optional<bool> is_matrix) {
  const auto word = [&](std::size_t k) {
    return 8 * (k + 1) > bytes.size()
               ? -1
               : std::clamp(load_number<std::int64_t>(&bytes[8 * k], false), std::int64_t{-1}, size_limit);
  };
  const auto is_width = [](std::int64_t count) { return count == 4 || count == 8; };
  if (word(0) != 1 || !is_width(word(1))) return std::nullopt;
  // A matrix states a second width where a vector's first part has its first index.
  if (!is_matrix.value_or(is_width(word(2)))) {
    const auto entries = range_of(word(2), word(3) - 1);
    if (!entries || entries->count != word(5) || word(6) < 1 || word(6) > 100) return std::nullopt;
    return PartHeader{.is_binary = true,
                      .rows = *entries,
                      .cols = {0, word(6)},
                      .value_bytes = word(1),
                      .values = word(5) * word(6),
                      .all_rows = word(4),
                      .is_by_rows = word(7) == 1,
                      .length = 64};
  }
  const auto rows = range_of(word(7), word(8));
  const auto cols = range_of(word(9), word(10));
  if (!is_width(word(2)) || !rows || !cols || word(6) < 0) return std::nullopt;
  return PartHeader{.is_binary = true,
                    .is_matrix = true,
                    .rows = *rows,
                    .cols = *cols,
                    .index_bytes = word(1),
                    .value_bytes = word(2),
                    .values = word(6),
                    .all_rows = word(3),
                    .length = 88};
}

/// A matrix's first line is "ILOWER IUPPER JLOWER JUPPER". A vector's is "JLOWER JUPPER", and with several components
/// a line of four numbers follows, which begins with how many.
std::optional<PartHeader> parse_text_header(std::string_view opening) {
  std::string_view rest = opening;
  std::string_view line = take_data_line(rest);
  if (line.find_first_not_of("0123456789- \t") != std::string_view::npos) return std::nullopt;
  const std::vector<std::int64_t> bounds = take_whole_numbers(line);
  if (bounds.size() != 2 && bounds.size() != 4) return std::nullopt;
  const auto rows = range_of(bounds[0], bounds[1]);
  const auto cols = bounds.size() == 4 ? range_of(bounds[2], bounds[3]) : Range{0, 1};
  if (!rows || !cols) return std::nullopt;
  PartHeader header{.is_matrix = bounds.size() == 4, .rows = *rows, .cols = *cols};
  std::string_view ahead = rest;
  line = take_data_line(ahead);
  const std::size_t numbers = count_tokens(line);
  header.is_complex = numbers == 4 && line.find(',') != std::string_view::npos;
  header.is_unmistakable = header.is_matrix && numbers > 0;
  const std::vector<std::int64_t> front = take_whole_numbers(line);
  if (header.is_matrix) {
    if (numbers != 0 && numbers != 3 && !header.is_complex) return std::nullopt;
  } else if (front.size() == 4 && front[0] > 1 && front[0] < size_limit) {
    header.cols.count = front[0];
    rest = ahead;
  } else if (numbers != 0 && (numbers != 2 || front.empty() || front[0] < rows->first || front[0] > bounds[1])) {
    return std::nullopt;
  }
  header.length = opening.size() - rest.size();
  return header;
}

std::optional<PartHeader> peek_header(Stream& stream, std::optional<bool> is_matrix) {
  const std::string_view opening = stream.peek(4096);
  return opening.starts_with('\1') ? parse_binary_header(opening, is_matrix) : parse_text_header(opening);
}

class HypreParts {
 public:
  HypreParts(Stream stream, const fs::path& path, ReadOptions options)
      : name_(stream.name()), options_(std::move(options)), numbered_(PartName::of(path)) {
    if (!numbered_) {
      add(stream);
      only_part_ = std::move(stream);
    }
    for (std::int64_t rank = 0; numbered_ && (rank <= numbered_->rank || is_present(numbered_->of_rank(rank)));
         ++rank) {
      Stream part = open_part(rank);
      add(part);
    }
    const PartHeader& first = parts_.front();
    if (first.is_binary && rows_.count != first.all_rows)
      fail_at(name_, fmt::format("its parts hold {} of its {} rows; one may be missing", rows_.count, first.all_rows));
  }

  Description description() const {
    const std::string count = parts_.size() > 1 ? fmt::format(", in {} parts", parts_.size()) : "";
    return {name_, "hypre IJ" + count, is_complex_, !parts_.front().is_matrix, {{rows_.count, cols_.count}}};
  }

  void read(Collector& collector) {
    collector.begin({rows_.count, cols_.count, rows_.count, name_});
    for (std::int64_t rank = 0; const PartHeader& header : parts_) {
      Stream stream = only_part_ ? *std::exchange(only_part_, std::nullopt) : open_part(rank++);
      Source part =
          header.is_binary ? Source{stream.name(), stream.read_all()} : Lines(std::move(stream), options_).read_all();
      if (part.bytes.size() < header.length) fail_at(part.name, "it has changed while it was read");
      options_.max_decompressed_bytes -= std::ssize(part.bytes);
      header.is_binary ? read_binary(part, header, collector) : read_text(std::move(part), header, collector);
    }
  }

  /// hypre's own drivers name them IJ.A and IJ.b.
  std::optional<fs::path> right_hand_side() const {
    if (!numbered_ || !parts_.front().is_matrix || fs::path(numbered_->prefix).extension() != ".A") return std::nullopt;
    const fs::path path = PartName{fs::path(numbered_->prefix).replace_extension("b"), 0, numbered_->suffix}.of_rank(0);
    return is_present(path) ? std::optional(path) : std::nullopt;
  }

 private:
  Stream open_part(std::int64_t rank) const {
    Stream stream = limited(decompressed(Stream::of_file(numbered_.value().of_rank(rank), options_)), options_);
    return as_text(std::move(stream));
  }

  void add(Stream& stream) {
    const std::optional<PartHeader> found =
        peek_header(stream, parts_.empty() ? std::nullopt : std::optional(parts_.front().is_matrix));
    if (!found) stream.fail("it doesn't begin as a part of a hypre IJ file does, with the range of its rows");
    const PartHeader& header = parts_.emplace_back(*found);
    if (parts_.size() == 1) {
      rows_ = {header.rows.first, 0};
      cols_ = {header.cols.first, header.is_matrix ? 0 : header.cols.count};
    }
    const auto follows = [](Range own, Range so_far) {
      return own.count == 0 || own.first == so_far.first + so_far.count;
    };
    const bool columns_fit = header.is_matrix ? follows(header.cols, cols_) : header.cols.count == cols_.count;
    if (header.is_matrix != parts_.front().is_matrix || !follows(header.rows, rows_) || !columns_fit) {
      stream.fail(
          fmt::format("it doesn't continue the parts before it, which end before row {}; it may be left from "
                      "another run",
                      rows_.first + rows_.count));
    }
    rows_.count += header.rows.count;
    if (header.is_matrix) cols_.count += header.cols.count;
    is_complex_ |= header.is_complex;
    check_order({rows_.count, cols_.count, 0, name_}, options_.max_order);
  }

  /// Rows and columns are counted as in the file.
  void add_entry(const FileEntry& entry, const Source& part, Collector& collector) const {
    const auto holds = [](Range range, std::int64_t index) {
      return index >= range.first && index - range.first < range.count;
    };
    if (!holds(rows_, entry.row) || !holds(cols_, entry.col)) {
      fail_at(part.name,
              fmt::format("the entry ({}, {}) lies outside the {} x {} matrix that the parts cover; the last "
                          "parts may be missing",
                          entry.row, entry.col, rows_.count, cols_.count));
    }
    collector.add(checked({entry.row - rows_.first, entry.col - cols_.first, entry.value}, collector, part.name));
  }

  void read_text(Source part, const PartHeader& header, Collector& collector) const {
    const Source file{part.name};
    std::replace_if(part.bytes.begin(), part.bytes.begin() + static_cast<std::ptrdiff_t>(header.length),
                    std::not_fn(is_line_end), ' ');
    const Records records(std::move(part), header.is_matrix ? 3 + header.is_complex : 1 + cols_.count,
                          collector.host());
    if (header.is_matrix) {
      for (std::int64_t k = 0; k < records.size(); ++k) {
        add_entry({records.index(k, 0, 0, size_limit), records.index(k, 1, 0, size_limit),
                   records.value(k, 2, header.is_complex)},
                  file, collector);
      }
      return;
    }
    if (records.size() != header.rows.count) {
      fail_at(file.name, fmt::format("it has {} values, but its first line calls for {}; it may be cut short",
                                     records.size(), header.rows.count));
    }
    for (std::int64_t k = 0; k < records.size(); ++k) {
      const std::int64_t row = header.rows.first + records.index(k, 0, header.rows.first, header.rows.count);
      for (std::int64_t j = 0; j < cols_.count; ++j) add_entry({row, j, records(k, 1 + j)}, file, collector);
    }
  }

  /// A matrix has all its rows, then all its columns, and then its values.
  void read_binary(const Source& part, const PartHeader& header, Collector& collector) const {
    const std::int64_t count = header.values;
    const std::int64_t needed =
        static_cast<std::int64_t>(header.length) + count * (2 * header.index_bytes + header.value_bytes);
    if (std::ssize(part.bytes) != needed)
      fail_at(part.name, fmt::format("it has {} bytes, but its header calls for {}; it may be cut short",
                                     part.bytes.size(), needed));
    const char* const indices = part.bytes.data() + header.length;
    const char* const values = indices + 2 * count * header.index_bytes;
    const auto index = [&](std::int64_t k) {
      return header.index_bytes == 4 ? load_number<std::int32_t, std::int64_t>(indices + 4 * k, false)
                                     : load_number<std::int64_t>(indices + 8 * k, false);
    };
    for (std::int64_t k = 0; k < count; ++k) {
      const double value = header.value_bytes == 4 ? load_number<float, double>(values + 4 * k, false)
                                                   : load_number<double>(values + 8 * k, false);
      const std::int64_t first = header.rows.first;
      add_entry(header.is_matrix    ? FileEntry{index(k), index(count + k), value}
                : header.is_by_rows ? FileEntry{first + k / header.cols.count, k % header.cols.count, value}
                                    : FileEntry{first + k % header.rows.count, k / header.rows.count, value},
                part, collector);
    }
  }

  std::string name_;
  ReadOptions options_;
  std::optional<PartName> numbered_;
  std::optional<Stream> only_part_;  ///< of a file without a number, which may be a pipe
  std::vector<PartHeader> parts_;
  Range rows_;
  Range cols_;
  bool is_complex_ = false;
};

}  // namespace

fs::path or_first_hypre_part(const fs::path& path) {
  for (const char* const suffix : {"", ".00000", ".00000.bin", ".00000.gz"}) {
    if (fs::path part = path.native() + suffix; is_present(part)) return part;
  }
  return path;
}

bool is_hypre(Stream& stream, const fs::path& path) {
  std::optional<PartHeader> header = peek_header(stream, true);
  if (!header) header = peek_header(stream, false);
  return header && (header->is_unmistakable || PartName::of(path));
}

Reader read_hypre(Stream stream, const fs::path& path, const ReadOptions& options) {
  const auto file = std::make_shared<HypreParts>(std::move(stream), path, options);
  const auto right_hand_side = [=]() -> Opener {
    const std::optional<fs::path> beside = file->right_hand_side();
    if (!beside) return nullptr;
    return [=] { return open_reader(*beside, options); };
  };
  return {file->description(), std::bind_front(&HypreParts::read, file), right_hand_side};
}

}  // namespace krylith::detail
