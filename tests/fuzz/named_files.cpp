// For the formats that go by names. The input lists files as for fuzz_archive, and the first is read.

#include <cstddef>
#include <fstream>
#include <ranges>

#include "fuzz/reading.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  namespace fs = std::filesystem;
  static const fs::path folder = fs::temp_directory_path() / ("krylith-fuzz-" + std::to_string(getpid()));
  fs::create_directory(folder);
  fs::path first;
  for (const auto part : std::views::split(std::string_view(data, size), std::string_view("\n--\n"))) {
    const std::string_view file(part.begin(), part.end());
    const std::size_t length = file.find('\n');
    if (length > 20 || length == 0 || file.find_first_of(std::string_view("/\0", 2)) < length || file[0] == '.')
      continue;
    std::ofstream(folder / file.substr(0, length), std::ios::binary) << file.substr(length + 1);
    if (first.empty()) first = folder / file.substr(0, length);
  }
  if (!first.empty()) krylith::test::read_every_way(first, size);
  fs::remove_all(folder);
  return 0;
}
