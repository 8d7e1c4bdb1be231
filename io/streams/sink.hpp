#pragma once

#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/streams/destination.hpp"
#include "krylith/io.hpp"

struct archive;
struct ZSTD_CCtx_s;

namespace krylith::detail {

/// Compresses bytes if the path's extension asks for it, and passes them to the destination. A .npz is a zip archive.
class Sink {
 public:
  Sink(const std::filesystem::path& path, WriteOptions options);

  /// In a zip archive, each file must be announced.
  void begin_member(const char* name, std::int64_t size);

  void write(std::string_view bytes);

  /// Tells the caller's callback, and throws Cancelled if that asks for it.
  void report(double fraction) const;

  /// Until this returns, an earlier file at the path is untouched.
  void commit();

  [[noreturn]] void fail(std::string_view cause) const { destination_.fail(cause); }

 private:
  void check(bool succeeded) const;
  void deliver(std::string_view bytes, bool is_last);

  Destination destination_;
  std::string name_;
  WriteOptions options_;
  std::int64_t written_ = 0;
  std::shared_ptr<ZSTD_CCtx_s> zstd_;  ///< libarchive 3.6 would leave its checksum out
  std::exception_ptr failure_;         ///< kept here, because it can't be thrown through libarchive
  std::unique_ptr<archive, int (*)(archive*)> compressor_;
};

}  // namespace krylith::detail
