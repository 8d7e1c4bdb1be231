#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "io/collector.hpp"
#include "io/streams/stream.hpp"

namespace krylith::detail {

enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

/// The value across the diagonal.
inline Value mirrored(Symmetry symmetry, Value value) {
  if (symmetry == Symmetry::skew) return -value;
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// Which sides of the diagonal have entries, in a square matrix whose file doesn't state its symmetry.
class Triangles {
 public:
  void add(const FileEntry& entry) {
    has_lower_ |= entry.row > entry.col;
    has_upper_ |= entry.row < entry.col;
  }

  void refuse_one(std::string_view file) const {
    if (has_lower_ == has_upper_) return;
    fail_at(file, fmt::format("it holds one triangle, and doesn't say whether the matrix is symmetric. If so, pass "
                              "--mirror symmetric; to take it as it is, {}",
                              how_to_pass("layout", "triplets")));
  }

 private:
  bool has_lower_ = false;
  bool has_upper_ = false;
};

/// Passes a file's entries on, each with its mirror image. Either triangle may hold an entry. But if both do, adding
/// them and keeping one are equally likely to be wrong, so the file is refused.
class SymmetryExpander {
 public:
  SymmetryExpander(Symmetry symmetry, Collector& collector) : symmetry_(symmetry), collector_(collector) {}

  /// `place_of(k)` says where entry k is in the file, as a number that rises along it. It is seldom asked.
  void add(std::span<const FileEntry> entries, const std::function<std::int64_t(std::size_t)>& place_of) {
    if (symmetry_ == Symmetry::general) return collector_.add_all(entries);
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const FileEntry& entry = entries[k];
      const int side = entry.row == entry.col ? 0 : (entry.row > entry.col ? 1 : -1);
      if (first_side_ == 0) first_side_ = side;
      if (side * first_side_ < 0) {
        deferred_.push_back({entry, place_of(k)});
      } else {
        add_both(entry);
      }
    }
  }

  /// `locate` turns such a place into the file's name and a line.
  void finish(const std::function<std::string(std::int64_t)>& locate) {
    if (deferred_.empty()) return;
    collector_.flush();
    const auto position = [](const Deferred& waiting) { return std::pair(waiting.entry.row, waiting.entry.col); };
    std::ranges::sort(deferred_, {},
                      [&](const Deferred& waiting) { return std::pair(position(waiting), waiting.place); });
    const Deferred* first = nullptr;
    collector_.for_each_position([&](std::int64_t row, std::int64_t col) {
      const auto found = std::ranges::lower_bound(deferred_, std::pair(row, col), {}, position);
      const bool collides = found != deferred_.end() && position(*found) == std::pair(row, col);
      if (collides && (first == nullptr || found->place < first->place)) first = &*found;
    });
    if (first != nullptr) {
      fail_at(locate(first->place),
              fmt::format("entry ({0}, {1}) mirrors entry ({1}, {0}), but a file with symmetry stores only one "
                          "triangle; if this one holds the whole matrix, its header should say that it has none",
                          first->entry.row + 1, first->entry.col + 1));
    }
    for (const Deferred& waiting : deferred_) add_both(waiting.entry);
  }

 private:
  /// An entry in the other triangle than the first. It waits until it can be looked for among all the rest.
  struct Deferred {
    FileEntry entry;
    std::int64_t place;
  };

  void add_both(const FileEntry& entry) {
    collector_.add(entry);
    if (entry.row != entry.col) collector_.add({entry.col, entry.row, mirrored(symmetry_, entry.value)});
  }

  Symmetry symmetry_;
  Collector& collector_;
  int first_side_ = 0;  ///< of the diagonal
  std::vector<Deferred> deferred_;
};

}  // namespace krylith::detail
