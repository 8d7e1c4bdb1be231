#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/collector.hpp"

namespace krylith::detail {

enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

/// The value across the diagonal.
inline Value mirrored(Symmetry symmetry, Value value) {
  if (symmetry == Symmetry::skew) return -value;
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// Passes a file's entries on, each with its mirror image. Either triangle may hold an entry. But if both do, adding
/// them and keeping one are equally likely to be wrong, so the file is refused.
class Mirror {
 public:
  Mirror(Symmetry symmetry, Collector& collector) : symmetry_(symmetry), collector_(collector), buffer_(collector) {}

  /// `place_of(k)` says where entry k is in the file, as a number that rises along it. It is seldom asked.
  void add(std::span<const FileEntry> entries, const std::function<std::int64_t(std::size_t)>& place_of);

  /// `locate` turns such a place into the file's name and a line.
  void finish(const std::function<std::string(std::int64_t)>& locate);

 private:
  /// An entry in the other triangle than the first. It waits until it can be looked for among all the rest.
  struct Stray {
    FileEntry entry;
    std::int64_t place;
  };

  void add_both(const FileEntry& entry);

  Symmetry symmetry_;
  Collector& collector_;
  EntryBuffer buffer_;
  int first_side_ = 0;  ///< of the diagonal
  std::vector<Stray> strays_;
};

}  // namespace krylith::detail
