#include "io/streams/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <clocale>
#include <exception>
#include <initializer_list>
#include <new>

#include "io/streams/source.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

constexpr std::string_view gzip_signature = "\x1f\x8b";
constexpr std::string_view damaged = "the compressed data is cut short or damaged; copy or download the file again";

/// What may follow compressed data.
bool is_padding(char byte) { return byte == 0 || is_blank(byte); }

/// zlib reads gzip in libarchive's place because it tests the checksum: libarchive turns a damaged file into wrong
/// numbers without a word.
class Gunzip {
 public:
  explicit Gunzip(Stream input) : input_(std::move(input)) {
    if (inflateInit2(&state_, 32 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&state_); }

  std::size_t pull(char* buffer, std::size_t room) {
    const auto wanted = static_cast<uInt>(std::min(room, stream_block));
    state_.next_out = reinterpret_cast<Bytef*>(buffer);
    state_.avail_out = wanted;
    while (state_.avail_out == wanted && has_input()) {
      const int status = inflate(&state_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && status != Z_STREAM_END) input_.fail(damaged);
      if (status == Z_STREAM_END) inflateReset(&state_);  // another may follow
    }
    return wanted - state_.avail_out;
  }

 private:
  bool has_input() {
    const bool is_between_members = state_.total_in == 0;
    for (;; ++state_.next_in, --state_.avail_in) {
      if (state_.avail_in == 0) {
        state_.avail_in = static_cast<uInt>(input_.read(block_.data(), block_.size()));
        state_.next_in = reinterpret_cast<Bytef*>(block_.data());
      }
      if (!is_between_members) return true;  // with none, inflate says that the member is cut short
      if (state_.avail_in == 0) return false;
      if (!is_padding(static_cast<char>(*state_.next_in))) return true;
    }
  }

  Stream input_;
  std::string block_ = std::string(stream_block, '\0');
  z_stream state_ = {};
};

}  // namespace

/// libarchive, reading from a stream.
class Archive::Decoder {
 public:
  Decoder(Stream input, std::initializer_list<int (*)(archive*)> abilities)
      : input_(std::move(input)), reader_(archive_read_new(), archive_read_free) {
    if (!reader_) throw std::bad_alloc();
    for (const auto enable : abilities) enable(reader_.get());
    const auto supply = [](archive*, void* client, const void** bytes) -> la_ssize_t {
      Decoder& self = *static_cast<Decoder*>(client);
      *bytes = self.block_.data();
      try {
        return static_cast<la_ssize_t>(self.fetch());
      } catch (...) {
        self.failure_ = std::current_exception();
        return -1;
      }
    };
    check(archive_read_open(reader_.get(), this, nullptr, supply, nullptr) == ARCHIVE_OK);
  }

  Stream& input() { return input_; }

  /// Null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    // libarchive drops a path that the locale can't spell.
    static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const auto callers = uselocale(utf8);
    const int status = archive_read_next_header(reader_.get(), &entry);
    uselocale(callers);
    check(status == ARCHIVE_OK || status == ARCHIVE_WARN || status == ARCHIVE_EOF);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  std::size_t pull(char* buffer, std::size_t room) {
    const la_ssize_t count = archive_read_data(reader_.get(), buffer, room);
    check(count >= 0);
    return count;
  }

  /// For compressed data alone. libarchive takes a damaged start of a later bzip2 or lz4 stream for the end.
  std::size_t pull_to_end(char* buffer, std::size_t room) {
    const std::size_t count = pull(buffer, room);
    if (count == 0) check_nothing_is_left();
    return count;
  }

  void check_nothing_is_left() {
    const std::int64_t decoded = archive_filter_bytes(reader_.get(), -1);
    while (fetch() > 0) check(data_end_ <= decoded);
    check(data_end_ <= decoded);
  }

 private:
  std::size_t fetch() {
    const std::size_t count = input_.read(block_.data(), block_.size());
    const std::string_view bytes(block_.data(), count);
    const std::int64_t data = bytes.rend() - std::find_if_not(bytes.rbegin(), bytes.rend(), is_padding);
    if (data > 0) data_end_ = fetched_ + data;
    fetched_ += std::ssize(bytes);
    return count;
  }

  void check(bool succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    if (!succeeded) input_.fail(damaged);
  }

  Stream input_;
  std::string block_ = std::string(stream_block, '\0');
  std::int64_t fetched_ = 0;
  std::int64_t data_end_ = 0;   ///< of those bytes, without the padding at their end
  std::exception_ptr failure_;  ///< kept here, because it can't be thrown through libarchive
  std::unique_ptr<archive, int (*)(archive*)> reader_;
};

Stream inflated(Stream stream) {
  const std::string name = stream.name();
  return {name, std::bind_front(&Gunzip::pull, std::make_shared<Gunzip>(std::move(stream)))};
}

Stream decompressed(Stream stream) {
  const std::string name = stream.name();
  // A web server may compress a .gz file once more.
  for (int layer = 0; layer < 2 && stream.peek(2) == gzip_signature; ++layer) stream = inflated(std::move(stream));
  const auto abilities = {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                          archive_read_support_filter_zstd,  archive_read_support_filter_lz4,
                          archive_read_support_format_raw,   archive_read_support_format_empty};
  const auto decoder = std::make_shared<Archive::Decoder>(std::move(stream), abilities);
  if (decoder->next() != nullptr) return {name, std::bind_front(&Archive::Decoder::pull_to_end, decoder)};
  decoder->check_nothing_is_left();
  return Stream::of_bytes(name, "");
}

std::optional<Archive> Archive::open(Stream& stream) {
  const std::string_view opening = stream.peek(262);
  const bool is_zip = opening.starts_with("PK\3\4");
  const bool is_tar = opening.size() == 262 && opening.ends_with("ustar") && opening.find('\0') < 257;
  if (!is_zip && !is_tar) return std::nullopt;
  const auto abilities = {is_zip ? archive_read_support_format_zip_streamable : archive_read_support_format_tar};
  return Archive(std::make_shared<Decoder>(std::move(stream), abilities), is_zip ? "zip" : "tar");
}

const std::string& Archive::name() const { return decoder_->input().name(); }

std::optional<std::string> Archive::next() {
  while (archive_entry* entry = decoder_->next()) {
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    if (archive_entry_is_encrypted(entry) != 0) decoder_->input().fail("it is encrypted; unpack it first");
    const char* path = archive_entry_pathname(entry);
    return path_ = path != nullptr ? path : "(unnamed)";
  }
  // Reads to the end, where a decoder tests its checksum.
  for (std::string rest; decoder_->input().append_to(rest, stream_block) > 0;) rest.clear();
  return std::nullopt;
}

Stream Archive::member() const {
  return {fmt::format("{} in {}", quote(path_), name()), std::bind_front(&Decoder::pull, decoder_)};
}

}  // namespace krylith::detail
