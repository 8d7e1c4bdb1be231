#include "io/streams/sink.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#include <new>

#include "io/streams/file_name.hpp"

namespace krylith::detail {

Sink::Sink(const std::filesystem::path& path, WriteOptions options)
    : destination_(path),
      name_(path),
      options_(std::move(options)),
      compressor_(archive_write_new(), archive_write_free) {
  if (!compressor_) throw std::bad_alloc();
  const auto receive = [](archive*, void* client, const void* bytes, std::size_t count) {
    Sink& sink = *static_cast<Sink*>(client);
    const std::string_view data(static_cast<const char*>(bytes), count);
    try {
      if (!sink.failure_) sink.deliver(data, /*is_last=*/false);
    } catch (...) {
      sink.failure_ = std::current_exception();
    }
    return static_cast<la_ssize_t>(count);
  };
  const FileName name(path);
  const bool is_zip = name.extension == ".npz";
  if (name.compression == "zstd") {
    zstd_ = {ZSTD_createCCtx(), ZSTD_freeCCtx};
    if (!zstd_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1);
  }
  archive* const writer = compressor_.get();
  check((name.compression.empty() || zstd_ ||
         archive_write_add_filter_by_name(writer, name.compression.c_str()) >= ARCHIVE_WARN) &&
        (is_zip ? archive_write_set_format_zip(writer) : archive_write_set_format_raw(writer)) == ARCHIVE_OK &&
        // Deflating would take many times as long as the rest, and gain little on the values.
        (!is_zip || archive_write_zip_set_compression_store(writer) == ARCHIVE_OK) &&
        archive_write_set_bytes_per_block(writer, 0) == ARCHIVE_OK &&
        archive_write_open(writer, this, nullptr, receive, nullptr) == ARCHIVE_OK);
  if (!is_zip) begin_member(nullptr, 0);
}

void Sink::begin_member(const char* name, std::int64_t size) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
  if (!entry) throw std::bad_alloc();
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644U);
  archive_entry_set_pathname(entry.get(), name);
  archive_entry_set_size(entry.get(), size);
  check(archive_write_header(compressor_.get(), entry.get()) == ARCHIVE_OK);
}

void Sink::write(std::string_view bytes) {
  check(archive_write_data(compressor_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  written_ += std::ssize(bytes);
}

void Sink::report(double fraction) const {
  if (options_.progress && !options_.progress({written_, fraction}))
    throw Cancelled("writing " + name_ + " was cancelled");
}

void Sink::commit() {
  check(archive_write_close(compressor_.get()) == ARCHIVE_OK);
  if (zstd_) deliver({}, /*is_last=*/true);
  report(1);
  destination_.commit();
}

void Sink::deliver(std::string_view bytes, bool is_last) {
  if (!zstd_) return destination_.write(bytes);
  std::string block(ZSTD_CStreamOutSize(), '\0');
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  for (std::size_t left = 1; is_last ? left > 0 : input.pos < input.size;) {
    ZSTD_outBuffer output{block.data(), block.size(), 0};
    left = ZSTD_compressStream2(zstd_.get(), &output, &input, is_last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0) fail(ZSTD_getErrorName(left));
    destination_.write({block.data(), output.pos});
  }
}

void Sink::check(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded) return;
  const char* cause = archive_error_string(compressor_.get());
  destination_.fail(cause != nullptr ? cause : "the data could not be compressed");
}

}  // namespace krylith::detail
