#pragma once

#include <filesystem>
#include <string_view>

namespace krylith::detail {

/// Where a write lands. A file is written beside its place and renamed into it by `commit`, so that a failed write
/// leaves the earlier file whole. A pipe, a device and standard output ("-") can only be written directly.
class Destination {
 public:
  /// Throws FileError.
  explicit Destination(std::filesystem::path path);
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  /// Throws what the constructor would, and changes nothing.
  static void check(const std::filesystem::path& path);

  /// These throw WriteError.
  void write(std::string_view bytes) const;
  void commit();
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void open_temporary();

  std::filesystem::path path_;
  std::filesystem::path target_;     ///< where the path's symbolic links lead
  std::filesystem::path temporary_;  ///< empty when writing directly, and once committed
  int descriptor_ = -1;
};

}  // namespace krylith::detail
