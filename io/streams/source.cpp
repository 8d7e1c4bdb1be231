#include "io/streams/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/memory/host_capacity.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

/// It fits a core's cache beside the entries that it gives.
constexpr std::size_t text_block = 1U << 18U;

}  // namespace

std::int64_t count_line_ends(std::string_view lines) {
  const char* const text = lines.data();
  const std::size_t size = lines.size();
  constexpr std::size_t run = 240;  // so that a count fits a byte, of which a vector holds many
  std::int64_t total = 0;
  for (std::size_t begin = 0; begin < size; begin += run) {
    std::uint8_t count = 0;
    for (std::size_t i = begin; i < std::min(begin + run, size); ++i)
      count += static_cast<std::uint8_t>((text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n')));
    total += count;
  }
  return total;
}

std::int64_t Source::line_of(std::string_view place) const {
  return first_line + count_line_ends(std::string_view(bytes).substr(0, place.data() - bytes.data()));
}

std::string Source::locate(std::int64_t line) const { return fmt::format("{}, line {}", name, line); }

Lines::Lines(Stream stream, const ReadOptions& options)
    : stream_(std::move(stream)), longest_(options.max_line_length) {}

bool Lines::next(Source& block) {
  block.name = stream_.name();
  block.first_line = next_line_;
  block.bytes.clear();
  read_whole_lines(block);
  if (block.bytes.ends_with('\r') && stream_.peek(1) == "\n") stream_.append_to(block.bytes, 1);
  next_line_ += count_line_ends(block.bytes);
  return !block.bytes.empty();
}

/// A block ends within the limit, so every line that is too long leaves one without a line end.
void Lines::read_whole_lines(Source& block) {
  std::string& bytes = block.bytes;
  while (bytes.size() <= longest_) {
    const std::size_t wanted = std::min(text_block, longest_ - bytes.size() + 1);
    if (stream_.append_to(bytes, wanted) < wanted) return;
    const std::size_t unfinished = std::find_if(bytes.rbegin(), bytes.rbegin() + wanted, is_line_end) - bytes.rbegin();
    if (unfinished == wanted) continue;
    stream_.put_back(std::string_view(bytes).substr(bytes.size() - unfinished));
    bytes.resize(bytes.size() - unfinished);
    return;
  }
  block.fail(bytes, fmt::format("the line is longer than the limit of {} bytes; {}", longest_,
                                how_to_raise("max_line_length")));
}

void Lines::put_back(const Source& block, std::string_view rest) {
  next_line_ = block.line_of(rest);
  stream_.put_back(rest);
}

Source Lines::read_all(const std::function<void(const Source&)>& check) {
  Source all{stream_.name(), "", next_line_};
  for (Source block; next(block);) {
    all.bytes += block.bytes;
    check_host_capacity(all.name, 2 * static_cast<double>(all.bytes.size()));
    if (check) check(all);
  }
  return all;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "\"";
  for (const char byte : text.substr(0, longest)) {
    const bool printable = (byte >= ' ' && byte <= '~') || byte == '\t';
    shown += printable ? std::string(1, byte) : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return shown + (text.size() > longest ? "...\"" : "\"");
}

}  // namespace krylith::detail
