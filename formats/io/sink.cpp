#include "formats/io/sink.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <new>

#include "formats/io/file_name.hpp"

namespace krylith::detail {
namespace {

int filter_code(Compression compression) {
  switch (compression) {
    case Compression::gzip:
      return ARCHIVE_FILTER_GZIP;
    case Compression::bzip2:
      return ARCHIVE_FILTER_BZIP2;
    case Compression::xz:
      return ARCHIVE_FILTER_XZ;
    case Compression::zstd:
      return ARCHIVE_FILTER_ZSTD;
    default:
      return ARCHIVE_FILTER_NONE;
  }
}

}  // namespace

Sink::Sink(const std::filesystem::path& path)
    : destination_(path), compressor_(archive_write_new(), archive_write_free) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
  if (!compressor_ || !entry) throw std::bad_alloc();
  archive_entry_set_filetype(entry.get(), AE_IFREG);

  const auto deliver = [](archive*, void* client, const void* bytes, std::size_t count) {
    Sink& sink = *static_cast<Sink*>(client);
    try {
      if (!sink.failure_) sink.destination_.write({static_cast<const char*>(bytes), count});
    } catch (...) {
      sink.failure_ = std::current_exception();
    }
    return static_cast<la_ssize_t>(count);
  };
  check(archive_write_add_filter(compressor_.get(), filter_code(FileName(path).compression)) >= ARCHIVE_WARN &&
        archive_write_set_format_raw(compressor_.get()) == ARCHIVE_OK &&
        archive_write_set_bytes_per_block(compressor_.get(), 0) == ARCHIVE_OK &&
        archive_write_open(compressor_.get(), this, nullptr, deliver, nullptr) == ARCHIVE_OK &&
        archive_write_header(compressor_.get(), entry.get()) == ARCHIVE_OK);
}

void Sink::flush() {
  check(archive_write_data(compressor_.get(), buffer_.data(), buffer_.size()) == std::ssize(buffer_));
  buffer_.clear();
}

void Sink::commit() {
  flush();
  check(archive_write_close(compressor_.get()) == ARCHIVE_OK);
  destination_.commit();
}

void Sink::check(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded) return;
  const char* cause = archive_error_string(compressor_.get());
  destination_.fail(cause != nullptr ? cause : "the data could not be compressed");
}

}  // namespace krylith::detail
