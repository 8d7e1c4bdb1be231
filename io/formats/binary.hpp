#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string_view>

#include "io/collector.hpp"
#include "io/streams/stream.hpp"

// What the binary formats share.

namespace krylith::detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view npy_signature = "\x93NUMPY";
inline constexpr std::string_view amgx_signature = "%%NVAMGBinary\n";

template <class Number, class Result = Number>
Result load_number(const char* bytes, bool big_endian) {
  std::array<char, sizeof(Number)> copy;
  std::copy_n(bytes, copy.size(), copy.begin());
  if (big_endian) std::ranges::reverse(copy);
  return static_cast<Result>(std::bit_cast<Number>(copy));
}

/// Throws FileError unless the entry's value is finite in the collector's precision.
inline FileEntry checked(const FileEntry& entry, const Collector& collector, std::string_view file) {
  for (const double part : {entry.value.real(), entry.value.imag()}) {
    if (collector.in_float() ? std::isfinite(static_cast<float>(part)) : std::isfinite(part)) continue;
    fail_at(file, fmt::format("the value at [{}, {}] is {}, which is {}", entry.row, entry.col, part,
                              std::isfinite(part) ? "too large for float; read the file in double precision"
                                                  : "not finite; every value must be"));
  }
  return entry;
}

/// Gives the collector every `value_at(row, col)`.
template <class ValueAt>
void collect_table(Collector& collector, const StatedSize& size, bool is_complex, const ValueAt& value_at) {
  collector.begin(size);
  Table table{is_complex};
  table.numbers.reserve(size.rows * size.cols * (is_complex ? 2 : 1));
  for (std::int64_t j = 0; j < size.cols && size.rows > 0; ++j) {
    for (std::int64_t i = 0; i < size.rows; ++i)
      table.push_back(checked({i, j, value_at(i, j)}, collector, size.location).value);
  }
  collector.take(std::move(table));
}

}  // namespace krylith::detail
