#include "io/formats/matio.hpp"

#include "io/formats/binary.hpp"
#include "io/streams/archive.hpp"

namespace krylith::detail {
namespace {

constexpr std::string_view cut_short = "the file is cut short or damaged; copy or download it again";

/// libmatio allocates whatever a tag or a shape says, so each part must be there, and each array must have a byte for
/// each element. An array's tag is followed by its flags, its shape and its other parts. Returns the bytes read.
std::int64_t check_parts(Stream& variable, std::size_t array_bytes, bool big_endian) {
  std::int64_t total = 0;
  std::string bytes;
  const auto word = [&](std::size_t k) { return load_number<std::uint32_t>(&bytes[4 * k], big_endian); };
  bool is_full = false;
  bool has_shape = true;
  for (int part = 0; variable.append_to(bytes, 8) == 8; ++part, bytes.clear()) {
    total += 8;
    if (word(0) == MAT_T_MATRIX && (part > 1 || array_bytes == 0)) std::tie(part, array_bytes) = std::pair(-1, word(1));
    // libmatio reads these two by their places, and would otherwise take other bytes for tags.
    if (part == 0 && (word(0) != MAT_T_UINT32 || word(1) != 8)) variable.fail(cut_short);
    if (part == 1 && has_shape && word(0) != MAT_T_INT32) variable.fail(cut_short);
    if (word(0) == MAT_T_MATRIX || word(0) >= 1U << 16U) continue;  // a small part lies within its tag
    const std::size_t length = word(1);
    for (std::size_t done = 0; done < length; done += bytes.size()) {
      bytes.clear();
      if (variable.append_to(bytes, std::min(stream_block, length - done)) == 0) variable.fail(cut_short);
    }
    if (part == 0) {
      const std::uint32_t kind = word(0) & 0xffU;
      has_shape = kind != MAT_C_OPAQUE;
      is_full = kind <= MAT_C_UINT64 && kind != MAT_C_SPARSE && (word(0) & MAT_F_LOGICAL) == 0;
    }
    double elements = 1;
    for (std::size_t k = 0; part == 1 && is_full && 4 * k + 4 <= bytes.size(); ++k) elements *= word(k);
    // A struct without fields, and a text of blanks, may have no bytes.
    if (elements > static_cast<double>(array_bytes) + 1e4) variable.fail(cut_short);
    total += static_cast<std::int64_t>(length + variable.append_to(bytes, -length % 8));
  }
  return total;
}

}  // namespace

std::unique_lock<std::mutex> lock_matio() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  [[maybe_unused]] static const int silenced = Mat_LogInitFunc("krylith", [](int /*level*/, auto* /*message*/) {});
  return lock;
}

std::int64_t count_sound_variables(Stream file, const ReadOptions& options) {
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
    left.max_decompressed_bytes -= check_parts(element, type == MAT_T_MATRIX ? unread : 0, big_endian);
  }
}

}  // namespace krylith::detail
