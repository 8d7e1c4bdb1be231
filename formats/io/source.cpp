#include "formats/io/source.hpp"

#include <archive.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <optional>
#include <system_error>

#include "core/host_capacity.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

constexpr unsigned block_size = 1U << 17U;

[[noreturn]] void fail_to_read(const std::string& name) {
  throw FileError(fmt::format("can't read {}: {}", name, std::generic_category().message(errno)));
}

[[noreturn]] void fail_to_decompress(const std::string& name) {
  throw FileError(
      fmt::format("{}: the compressed data is cut short or damaged; copy or download the file again", name));
}

/// Joins the blocks that `read(buffer)` gives, up to the first empty one.
template <class Read>
std::string collect(const std::string& name, const Read& read) {
  std::string bytes;
  std::string block(block_size, '\0');
  while (const auto count = read(block.data())) {
    if (bytes.size() + count > bytes.capacity()) check_host_capacity(name, 3 * static_cast<double>(bytes.size()));
    bytes.append(block, 0, count);
  }
  return bytes;
}

/// zlib passes other files through unchanged. It reads gzip in libarchive's place because it tests the checksum:
/// libarchive turns a damaged file into wrong numbers without a word.
std::string read_through_gzip(const std::filesystem::path& path, const std::string& name) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
      path == "-" ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb") : gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) fail_to_read(name);
  return collect(name, [&](char* buffer) {
    const int count = gzread(file.get(), buffer, block_size);
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) fail_to_read(name);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK) fail_to_decompress(name);
    return count;
  });
}

/// Nothing, if the bytes aren't compressed.
std::optional<std::string> decompress(std::string_view bytes, const std::string& name) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  archive_read_support_filter_bzip2(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) fail_to_decompress(name);
  if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) return std::nullopt;

  archive_entry* entry = nullptr;
  if (archive_read_next_header(reader.get(), &entry) == ARCHIVE_EOF) return "";
  return collect(name, [&](char* buffer) {
    const la_ssize_t count = archive_read_data(reader.get(), buffer, block_size);
    if (count < 0) fail_to_decompress(name);
    return count;
  });
}

std::string from_utf16(std::string bytes, const std::string& name) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) throw FileError(fmt::format("{}: it can't be decoded as UTF-16; save it as UTF-8", name));
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

Source::Source(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()), bytes_(read_through_gzip(path, name_)) {
  if (auto plain = bytes_.empty() ? std::nullopt : decompress(bytes_, name_)) bytes_ = std::move(*plain);
  if (bytes_.starts_with("\xFF\xFE") || bytes_.starts_with("\xFE\xFF")) bytes_ = from_utf16(std::move(bytes_), name_);
  if (bytes_.starts_with("\xEF\xBB\xBF")) bytes_.erase(0, 3);
}

std::int64_t Source::line_of(std::string_view place) const {
  // A line ends at LF, at CR LF, or at a lone CR.
  std::int64_t line = 1;
  for (const char* byte = bytes_.data(); byte != place.data(); ++byte) {
    if (*byte == '\n' || (*byte == '\r' && byte[1] != '\n')) ++line;
  }
  return line;
}

std::string Source::locate(std::string_view place) const { return fmt::format("{}, line {}", name_, line_of(place)); }

void Source::fail(std::string_view cause) const { throw FileError(fmt::format("{}: {}", name_, cause)); }

void Source::fail(std::string_view place, std::string_view cause) const {
  throw FileError(fmt::format("{}: {}", locate(place), cause));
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
