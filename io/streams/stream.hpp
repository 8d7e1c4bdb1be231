#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "krylith/io.hpp"

namespace krylith::detail {

/// Throws a FileError that says "location: cause".
[[noreturn]] void fail_at(std::string_view location, std::string_view cause);

/// Bytes that come once and in order, from a file or from a decoder over another stream.
class Stream {
 public:
  /// Writes up to so many bytes, and returns how many it wrote: 0 at the end.
  using Pull = std::function<std::size_t(char* buffer, std::size_t room)>;

  Stream(std::string name, Pull pull) : name_(std::move(name)), pull_(std::move(pull)) {}

  static Stream of_bytes(std::string name, std::string bytes);

  /// "-" is standard input.
  static Stream of_file(const std::filesystem::path& path, const ReadOptions& options);

  const std::string& name() const { return name_; }

  // These give fewer bytes than were asked for only at the end.
  std::size_t read(char* buffer, std::size_t count);
  std::size_t append_to(std::string& bytes, std::size_t count);
  std::string_view peek(std::size_t count);

  void put_back(std::string_view bytes);
  std::string read_all();

  [[noreturn]] void fail(std::string_view cause) const { fail_at(name_, cause); }

 private:
  std::string name_;
  Pull pull_;
  std::string ahead_;
  std::size_t taken_ = 0;  ///< of `ahead_`
  bool has_ended_ = false;
};

/// How much a decoder asks for at a time.
inline constexpr std::size_t stream_block = 1U << 17U;

[[noreturn]] void refuse_bytes(std::string_view file, std::int64_t limit);

/// The same bytes, refused once there are more than `max_decompressed_bytes`.
Stream limited(Stream stream, const ReadOptions& options);

/// As UTF-8 without a byte-order mark.
Stream as_text(Stream stream);

/// The end of a message about a limit: how to raise it.
std::string how_to_raise(std::string_view option);

/// The end of a message about what is ambiguous: how to settle it.
std::string how_to_pass(std::string_view option, std::string_view values);

}  // namespace krylith::detail
