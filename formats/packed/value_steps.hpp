#pragma once

#include "formats/packed/match_slots.hpp"
#include "formats/packed/values.hpp"

// The loop bodies that touch the values of a packed matrix.

namespace krylith::detail::packed {

/// Over the stored rows. It counts values that the storage can't hold, and a thread gives up at its first.
template <class T, class Layout, class Values>
struct StoreRows {
  using Sums = Total;
  static constexpr bool walks_rows = true;
  SortedRows A;
  SortedValues<T> from;
  Layout layout;
  Values values;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (sums.value > 0) return;
    bool fits = true;
    const auto store = [&](std::int64_t slot, Mirror mirror, std::int32_t k) {
      if (mirror == Mirror::none && fits) fits = values.store(slot, from[k]);
    };
    match_slots(A, layout, i, store, [](std::int32_t /*k*/) {});
    sums.value += !fits;
  }
};

/// Over rows, once they are stored. It counts those that differ from their mirror image, and gives up likewise.
template <class T, class Values>
struct CheckMirror {
  using Sums = Total;
  static constexpr bool walks_rows = true;
  SortedRows A;
  SortedValues<T> from;
  DiagonalLayout layout;
  Values values;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (sums.value > 0) return;
    bool same = true;
    const auto compare = [&](std::int64_t slot, Mirror mirror, std::int32_t k) {
      if (mirror != Mirror::none) same &= as_seen(mirror, values[slot]) == from[k];
    };
    match_slots(A, layout, i, compare, [](std::int32_t /*k*/) {});
    sums.value += !same;
  }
};

/// Over rows: the value of each entry that has a slot.
template <class T, class Layout>
struct LoadRows {
  SortedRows A;
  Layout layout;
  AnyValues<T> values;
  T* to;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const auto load = [&](std::int64_t slot, Mirror mirror, std::int32_t k) {
      if (k >= 0) to[k] = as_seen(mirror, values.visit([&](const auto& typed) -> T { return typed[slot]; }));
    };
    match_slots(A, layout, i, load, [](std::int32_t /*k*/) {});
  }
};

/// Over odd entries.
template <class T>
struct StoreOdd {
  SortedValues<T> from;
  const std::int32_t* entries;
  T* values;

  constexpr void operator()(std::int64_t k) const { values[k] = from[entries[k]]; }
};

struct Checksum {
  std::uint64_t bits = 0;

  constexpr void operator+=(Checksum other) { bits += other.bits; }
};

/// Over the real numbers in an array. Each is hashed with its place by one wide multiplication, which keeps up with the
/// memory where `mix` would not.
template <class R>
struct SumUp {
  using Sums = Checksum;
  const R* numbers;

  KRYLITH_PORTABLE void operator()(std::int64_t k, Sums& sums) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    __extension__ using Uint128 = unsigned __int128;
    const Uint128 product = Uint128{std::bit_cast<BitsOf<R>>(numbers[k]) ^ (k * golden_ratio)} * golden_ratio;
    sums.bits += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }
};

}  // namespace krylith::detail::packed
