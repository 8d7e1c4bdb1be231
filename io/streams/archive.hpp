#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/streams/stream.hpp"

namespace krylith::detail {

/// From gzip or zlib data.
Stream inflated(Stream stream);

/// What a stream holds once any compression is undone.
Stream decompressed(Stream stream);

/// The files in a tar or zip archive, one after another.
class Archive {
 public:
  /// Nothing, with the stream untouched, unless it is such an archive.
  static std::optional<Archive> open(Stream& stream);

  const std::string& name() const;
  std::string_view kind() const { return kind_; }

  /// Moves on to the next regular file, and gives its path. Nothing at the end, once the checksums have been tested.
  std::optional<std::string> next();

  /// That file's bytes, until the next.
  Stream member() const;

  class Decoder;

 private:
  Archive(std::shared_ptr<Decoder> decoder, std::string_view kind) : decoder_(std::move(decoder)), kind_(kind) {}

  std::shared_ptr<Decoder> decoder_;
  std::string_view kind_;
  std::string path_;
};

}  // namespace krylith::detail
