#pragma once

#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "formats/io/destination.hpp"

struct archive;

namespace krylith::detail {

/// Buffers bytes, compresses them if the path's extension asks for it, and passes them to the destination.
class Sink {
 public:
  explicit Sink(const std::filesystem::path& path);

  void write(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() >= flush_size) flush();
  }

  /// Until this returns, an earlier file at the path is untouched.
  void commit();

 private:
  static constexpr std::size_t flush_size = 1U << 17U;

  void flush();
  void check(bool succeeded) const;

  Destination destination_;
  std::string buffer_;
  std::exception_ptr failure_;  ///< kept here, because it can't be thrown through libarchive
  std::unique_ptr<archive, int (*)(archive*)> compressor_;
};

}  // namespace krylith::detail
