#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/formats/binary.hpp"

namespace krylith::detail {

/// Gives one zstd frame the content checksum of RFC 8878, which libarchive 3.6 leaves out and has no option for.
class ZstdChecksum {
 public:
  /// Takes the next bytes that are to be compressed.
  void add(std::string_view content) {
    content_size_ += content.size();
    std::string_view rest = pending_ += content;
    while (rest.size() >= stripe) {
      for (std::uint64_t& lane : lanes_) lane = round(lane, take<std::uint64_t>(rest));
    }
    pending_.erase(0, pending_.size() - rest.size());
  }

  /// The next bytes of the frame, with the flag in its header set.
  std::string flagged(std::string_view compressed) {
    constexpr std::size_t descriptor = 4;  // the byte after the magic number
    constexpr char checksum_flag = 4;
    std::string bytes(compressed);
    if (frame_size_ <= descriptor && descriptor < frame_size_ + bytes.size()) {
      char& flags = bytes[descriptor - frame_size_];
      has_its_own_ = (flags & checksum_flag) != 0;
      flags |= checksum_flag;
    }
    frame_size_ += bytes.size();
    return bytes;
  }

  /// What must follow the frame. Empty if the compressor has written a checksum itself.
  std::string trailer() const {
    const auto low_half = std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(xxh64()));
    return has_its_own_ ? std::string() : std::string(low_half.begin(), low_half.end());
  }

 private:
  static constexpr std::uint64_t prime1 = 0x9E3779B185EBCA87;
  static constexpr std::uint64_t prime2 = 0xC2B2AE3D27D4EB4F;
  static constexpr std::uint64_t prime3 = 0x165667B19E3779F9;
  static constexpr std::uint64_t prime4 = 0x85EBCA77C2B2AE63;
  static constexpr std::uint64_t prime5 = 0x27D4EB2F165667C5;
  static constexpr std::size_t stripe = 32;

  static std::uint64_t round(std::uint64_t lane, std::uint64_t word) {
    return std::rotl(lane + word * prime2, 31) * prime1;
  }

  template <class Word>
  static std::uint64_t take(std::string_view& bytes) {
    const auto word = load_number<Word>(&bytes.front(), false);
    bytes.remove_prefix(sizeof(Word));
    return word;
  }

  /// Yann Collet's XXH64, with a seed of zero.
  std::uint64_t xxh64() const {
    std::uint64_t hash = prime5;
    if (content_size_ >= stripe) {
      hash = std::rotl(lanes_[0], 1) + std::rotl(lanes_[1], 7) + std::rotl(lanes_[2], 12) + std::rotl(lanes_[3], 18);
      for (const std::uint64_t lane : lanes_) hash = (hash ^ round(0, lane)) * prime1 + prime4;
    }
    hash += content_size_;
    std::string_view rest = pending_;
    while (rest.size() >= 8) hash = std::rotl(hash ^ round(0, take<std::uint64_t>(rest)), 27) * prime1 + prime4;
    if (rest.size() >= 4) hash = std::rotl(hash ^ (take<std::uint32_t>(rest) * prime1), 23) * prime2 + prime3;
    while (!rest.empty()) hash = std::rotl(hash ^ (take<std::uint8_t>(rest) * prime5), 11) * prime1;
    hash = (hash ^ (hash >> 33U)) * prime2;
    hash = (hash ^ (hash >> 29U)) * prime3;
    return hash ^ (hash >> 32U);
  }

  std::array<std::uint64_t, 4> lanes_{prime1 + prime2, prime2, 0, 0 - prime1};
  std::string pending_;  ///< less than a word for each lane
  std::uint64_t content_size_ = 0;
  std::size_t frame_size_ = 0;
  bool has_its_own_ = false;
};

}  // namespace krylith::detail
