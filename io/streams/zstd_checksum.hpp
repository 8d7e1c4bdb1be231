#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace krylith::detail {

/// Gives one zstd frame the content checksum of RFC 8878, which libarchive 3.6 leaves out and has no option for.
class ZstdChecksum {
 public:
  ZstdChecksum();

  /// Takes the next bytes that are to be compressed.
  void add(std::string_view content);

  /// The next bytes of the frame, with the flag in its header set.
  std::string flagged(std::string_view compressed);

  /// What must follow the frame. Empty if the compressor has written a checksum itself.
  std::string trailer() const;

 private:
  std::uint64_t xxh64() const;

  std::array<std::uint64_t, 4> lanes_;
  std::string pending_;  ///< less than a word for each lane
  std::uint64_t content_size_ = 0;
  std::size_t frame_size_ = 0;
  bool has_its_own_ = false;
};

}  // namespace krylith::detail
