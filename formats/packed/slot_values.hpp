#pragma once

#include "formats/packed/encoding.hpp"
#include "formats/packed/narrow_values.hpp"

// How the values of a packed matrix get into its slots, and out again.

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

/// Over the remainder's entries.
template <class T>
struct StoreRemainder {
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
struct HashValues {
  using Sums = Checksum;
  const R* numbers;

  KRYLITH_PORTABLE void operator()(std::int64_t k, Sums& sums) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    __extension__ using Uint128 = unsigned __int128;
    const Uint128 product = Uint128{std::bit_cast<BitsOf<R>>(numbers[k]) ^ (k * golden_ratio)} * golden_ratio;
    sums.bits += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }
};

template <Scalar T>
std::uint64_t checksum_of(const Array<T>& values) {
  const HashValues<Real<T>> hash_values{reinterpret_cast<const Real<T>*>(values.data())};
  return reduce(values.executor(), values.size() * (is_complex<T> ? 2 : 1), hash_values).bits;
}

/// The values in a layout's slots. New ones may end the mirror, for good.
template <class T>
class SlotValues {
 public:
  SlotValues(const Executor& exec, const AnyLayout& layout, Room room)
      : exec_(exec), layout_(layout), values_(exec, room == Room::as_needed ? 0 : slots_of(without_mirror(layout))) {}

  const AnyLayout& layout() const { return layout_; }
  const AnyValues<T>& values() const { return values_.get(); }
  std::int64_t bytes() const { return slots_of(layout_) * values().bytes_each(); }

  void store(const SortedRows& A, const SortedValues<T>& from) {
    const auto store_rows = [&]<class Layout>(const Layout& layout) {
      values_.store(layout.slots(), [&]<class Values>(const Values& values) {
        return reduce(exec_, layout.stored_rows(), StoreRows<T, Layout, Values>{A, from, layout, values}).value == 0;
      });
    };
    std::visit(store_rows, layout_);
    if (mirror_holds(A, from)) return;
    layout_ = without_mirror(layout_);
    store(A, from);
  }

  /// The reverse, for the entries that have a slot.
  void load(const SortedRows& A, T* to) const {
    const auto load_rows = [&]<class Layout>(const Layout& layout) {
      for_each(exec_, layout.rows, LoadRows<T, Layout>{A, layout, values(), to});
    };
    std::visit(load_rows, layout_);
  }

 private:
  static AnyLayout without_mirror(AnyLayout layout) {
    if (auto* diagonals = std::get_if<DiagonalLayout>(&layout)) diagonals->mirror = Mirror::none;
    return layout;
  }

  bool mirror_holds(const SortedRows& A, const SortedValues<T>& from) const {
    if (mirror_of(layout_) == Mirror::none) return true;
    const auto& layout = std::get<DiagonalLayout>(layout_);
    return values().visit([&]<class Values>(const Values& values) {
      return reduce(exec_, layout.rows, CheckMirror<T, Values>{A, from, layout, values}).value == 0;
    });
  }

  Executor exec_;
  AnyLayout layout_;
  NarrowValues<T> values_;
};

}  // namespace krylith::detail::packed
