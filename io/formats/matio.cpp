#include "io/formats/matio.hpp"

#include "io/formats/binary.hpp"
#include "io/streams/archive.hpp"

namespace krylith::detail {

std::unique_lock<std::mutex> lock_matio() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  [[maybe_unused]] static const int silenced = Mat_LogInitFunc("krylith", [](int /*level*/, auto* /*message*/) {});
  return lock;
}

std::int64_t count_sound_variables(Stream file, const ReadOptions& options) {
  constexpr std::string_view cut_short = "the file is cut short or damaged; copy or download it again";
  std::string bytes;
  if (file.append_to(bytes, 128) < 128) file.fail(cut_short);
  const bool big_endian = bytes.ends_with("MI");
  ReadOptions left = options;
  for (std::int64_t count = 0;; ++count) {
    bytes.clear();
    if (file.append_to(bytes, 8) < 8) return count;
    const auto type = load_number<std::uint32_t>(bytes.data(), big_endian);
    auto unread = load_number<std::uint32_t, std::size_t>(bytes.data() + 4, big_endian);
    if (type != MAT_T_MATRIX && type != MAT_T_COMPRESSED) file.fail(cut_short);
    Stream element(file.name(), [&](char* buffer, std::size_t room) {
      const std::size_t wanted = std::min(room, unread);
      if (file.read(buffer, wanted) < wanted) file.fail(cut_short);
      unread -= wanted;
      return wanted;
    });
    element = limited(type == MAT_T_COMPRESSED ? inflated(std::move(element)) : std::move(element), left);
    // Each part must be there, since libmatio allocates whatever its tag says. Those of a matrix follow its own tag.
    for (bytes.clear(); element.append_to(bytes, 8) == 8; bytes.clear()) {
      const auto kind = load_number<std::uint32_t>(bytes.data(), big_endian);
      const bool has_data_apart = kind != MAT_T_MATRIX && kind < 1U << 16U;
      const std::size_t length = has_data_apart ? load_number<std::uint32_t>(bytes.data() + 4, big_endian) : 0;
      left.max_decompressed_bytes -= static_cast<std::int64_t>(8 + length);
      for (std::size_t done = 0; done < length; done += bytes.size()) {
        bytes.clear();
        if (element.append_to(bytes, std::min(stream_block, length - done)) == 0) file.fail(cut_short);
      }
      element.append_to(bytes, -length % 8);
    }
  }
}

}  // namespace krylith::detail
