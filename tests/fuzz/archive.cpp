// A mutated archive would fail its checksums, so the input lists the members, and is packed here. Each member is its
// path, a line end and its bytes, and "\n--\n" lies between two.

#include <cstddef>
#include <ranges>

#include "fuzz/reading.hpp"
#include "io/packers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  constexpr std::size_t longest_path = 99;
  krylith::test::Files files;
  for (const auto part : std::views::split(std::string_view(data, size), std::string_view("\n--\n"))) {
    const std::string_view member(part.begin(), part.end());
    const std::size_t path_length = member.find('\n');
    if (path_length <= longest_path) files.emplace_back(member.substr(0, path_length), member.substr(path_length + 1));
  }
  krylith::test::read_every_way(krylith::test::tar(files));
  return 0;
}
