#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace krylith::detail {

/// A file's whole content, decompressed. Parsers pass views of it around, and a view's address gives its line when an
/// error needs one, so that any stretch of lines can be parsed without knowing what came before.
class Source {
 public:
  /// "-" is standard input.
  explicit Source(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  std::string_view bytes() const { return bytes_; }

  /// The number of the line on which `place`, a view into bytes(), begins.
  std::int64_t line_of(std::string_view place) const;

  /// "A.mtx, line 3".
  std::string locate(std::string_view place) const;

  /// Both throw FileError.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail(std::string_view place, std::string_view cause) const;

 private:
  std::string name_;
  std::string bytes_;
};

/// A piece of a file as a message may show it: in quotes, cut short, and with unprintable bytes escaped.
std::string quote(std::string_view text);

}  // namespace krylith::detail
