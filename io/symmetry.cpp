#include "io/symmetry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/streams/source.hpp"

namespace krylith::detail {

void Mirror::add(std::span<const FileEntry> entries, const std::function<std::int64_t(std::size_t)>& place_of) {
  if (symmetry_ == Symmetry::general) return collector_.add(entries);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const FileEntry& entry = entries[k];
    const int side = entry.row == entry.col ? 0 : (entry.row > entry.col ? 1 : -1);
    if (first_side_ == 0) first_side_ = side;
    if (side * first_side_ < 0) {
      strays_.push_back({entry, place_of(k)});
    } else {
      add_both(entry);
    }
  }
}

void Mirror::finish(const std::function<std::string(std::int64_t)>& locate) {
  buffer_.flush();
  if (strays_.empty()) return;
  const auto position = [](const Stray& stray) { return std::pair(stray.entry.row, stray.entry.col); };
  std::ranges::sort(strays_, {}, [&](const Stray& stray) { return std::pair(position(stray), stray.place); });
  const Stray* first = nullptr;
  collector_.for_each_position([&](std::int64_t row, std::int64_t col) {
    const auto found = std::ranges::lower_bound(strays_, std::pair(row, col), {}, position);
    const bool collides = found != strays_.end() && position(*found) == std::pair(row, col);
    if (collides && (first == nullptr || found->place < first->place)) first = &*found;
  });
  if (first != nullptr) {
    Source::fail_at(locate(first->place),
                    fmt::format("entry ({0}, {1}) mirrors entry ({1}, {0}), but a file with symmetry stores only one "
                                "triangle; if this one holds the whole matrix, its header should say that it has none",
                                first->entry.row + 1, first->entry.col + 1));
  }
  for (const Stray& stray : strays_) add_both(stray.entry);
  buffer_.flush();
}

void Mirror::add_both(const FileEntry& entry) {
  buffer_.add(entry);
  if (entry.row != entry.col) buffer_.add({entry.col, entry.row, mirrored(symmetry_, entry.value)});
}

}  // namespace krylith::detail
