#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "krylith/error.hpp"

namespace krylith::detail {

/// An empty file that only this user can read, for a library that takes only paths. It goes with the object.
class TemporaryFile {
 public:
  TemporaryFile() {
    std::error_code error;
    path_ = std::filesystem::temp_directory_path(error) / "krylith-XXXXXX";
    const int descriptor = error ? -1 : mkstemp(path_.data());
    if (descriptor < 0) throw FileError("can't create a temporary file; set TMPDIR to a folder that can be written");
    close(descriptor);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace krylith::detail
