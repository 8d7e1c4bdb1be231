#pragma once

#include <algorithm>
#include <cstdint>
#include <variant>

#include "core/portable.hpp"
#include "krylith/pattern.hpp"
#include "krylith/semiring/layouts.hpp"

// A pattern's indices, as the loops that prepare its products read and write them.

namespace krylith::detail::semiring {

/// The writable twin of an IndexList.
struct IndexOutput {
  std::uint32_t* narrow = nullptr;
  std::int64_t* wide = nullptr;

  constexpr void set(std::int64_t k, std::int64_t index) const {
    if (wide != nullptr) wide[k] = index;
    if (wide == nullptr) narrow[k] = static_cast<std::uint32_t>(index);
  }
};

/// An IndexList or an IndexOutput. No index is negative, so its width is all that matters.
template <class List, class Indices>
List list_of(Indices& indices) {
  const auto by_width = [](auto& array) {
    List list;
    if constexpr (sizeof(*array.data()) == 4) {
      list.narrow = reinterpret_cast<decltype(list.narrow)>(array.data());
    } else {
      list.wide = reinterpret_cast<decltype(list.wide)>(array.data());
    }
    return list;
  };
  return std::visit(by_width, indices);
}

/// A pattern, as loop bodies see it.
struct Rows {
  explicit Rows(const AnyPattern& A)
      : count(A.rows), offsets(list_of<IndexList>(A.offsets)), columns(list_of<IndexList>(A.columns)) {}

  std::int64_t count;
  IndexList offsets;
  IndexList columns;

  constexpr std::int64_t length(std::int64_t row) const { return offsets[row + 1] - offsets[row]; }
};

/// The last place in [begin, end) whose start is at most `position`.
template <class Starts>
constexpr std::int64_t owner_of(std::int64_t position, Starts starts, std::int64_t begin, std::int64_t end) {
  while (end - begin > 1) {
    const std::int64_t middle = begin + (end - begin) / 2;
    (starts[middle] <= position ? begin : end) = middle;
  }
  return begin;
}

/// Entries are sorted so many at a time, since a sort needs several times their memory.
constexpr std::int64_t slab_size(std::int64_t nnz) { return std::clamp<std::int64_t>(nnz / 32, 4096, 1 << 24); }

}  // namespace krylith::detail::semiring
