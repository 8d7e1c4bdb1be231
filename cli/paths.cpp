#include "paths.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "krylith/io.hpp"

namespace krylith::cli {
namespace {

/// Whether writing to `output` would replace `other`, which need not exist yet.
bool overwrites(const std::filesystem::path& output, const std::filesystem::path& other) {
  namespace fs = std::filesystem;
  if (other.empty() || is_pipe_or_device(output)) return false;
  std::error_code missing;
  return fs::equivalent(output, other, missing) ||
         fs::absolute(output).lexically_normal() == fs::absolute(other).lexically_normal();
}

bool is_standard_output(const std::string& path) {
  struct stat named = {};
  struct stat output = {};
  return path == "-" || (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
                         named.st_dev == output.st_dev && named.st_ino == output.st_ino);
}

}  // namespace

void check_inputs(const std::vector<std::string>& paths) {
  if (std::ranges::count(paths, "-") > 1) throw InvalidArgument("only one file can come from standard input ('-')");
}

void check_apart_from_json(const std::vector<std::string>& outputs) {
  for (const std::string& path : outputs) {
    if (path != "/dev/null" && is_standard_output(path))
      throw InvalidArgument(fmt::format("--json and the output '{}' can't both have standard output", path));
  }
}

bool is_pipe_or_device(const std::string& path) {
  std::error_code unknown;
  return is_other(std::filesystem::status(path, unknown));
}

std::string format_extension(std::string path) {
  std::ranges::transform(path, path.begin(), [](unsigned char c) { return std::tolower(c); });
  std::filesystem::path name = path;
  if (std::ranges::count(std::array{".gz", ".bz2", ".xz", ".zst", ".lz4"}, name.extension()) > 0) name = name.stem();
  return name.extension();
}

void check_output(std::string_view flag, const std::string& path, const std::vector<std::string>& to_keep) {
  if (path.empty()) return;
  if (path == "-") throw InvalidArgument(fmt::format("{} needs a file's name, not '-'", flag));
  check_writable(path);
  const std::string extension = format_extension(path);
  if ((flag == "--report" || flag == "--history") &&
      std::ranges::count(std::array{".mtx", ".mm", ".npz", ".npy"}, extension) > 0)
    throw InvalidArgument(
        fmt::format("{} doesn't write a matrix, but {} is named like one; choose another name", flag, path));
  for (const std::string& other : to_keep) {
    if (overwrites(path, other)) {
      throw InvalidArgument(fmt::format("{} {} would overwrite {}; choose another name", flag, path, other));
    }
  }
}

}  // namespace krylith::cli
