#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

// Binary files, built byte by byte with none of the library's code.

namespace krylith::test {

using Files = std::vector<std::pair<std::string, std::string>>;

inline std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                       bool fortran = false) {
  std::string dictionary =
      "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }";
  dictionary.resize(117, ' ');
  return std::string("\x93NUMPY\1\0v\0", 10) + dictionary + "\n" + data;
}

/// From paths and contents.
inline std::string tar(const Files& files) {
  const auto octal = [](std::size_t number, int digits) {
    std::array<char, 24> text{};
    return std::string(text.data(), std::snprintf(text.data(), text.size(), "%0*zo", digits, number));
  };
  std::string bytes;
  for (const auto& [path, content] : files) {
    std::string header(512, '\0');
    const auto put = [&](std::size_t place, const std::string& text) { header.replace(place, text.size(), text); };
    put(0, path);
    put(100, octal(0644, 7));
    put(124, octal(content.size(), 11));
    put(148, "        0");
    put(257, "ustar");
    put(263, "00");
    put(148, octal(std::accumulate(header.begin(), header.end(), 0), 6) + '\0');
    bytes += header + content + std::string(511 - (content.size() + 511) % 512, '\0');
  }
  return bytes + std::string(1024, '\0');
}

template <class Number>
std::string big_endian(const std::vector<Number>& numbers) {
  std::string bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
  for (auto first = bytes.begin(); first != bytes.end(); first += sizeof(Number))
    std::reverse(first, first + sizeof(Number));
  return bytes;
}

}  // namespace krylith::test
