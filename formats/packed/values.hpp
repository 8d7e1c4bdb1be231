#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/loops/shared_words.hpp"
#include "core/numbers/hash.hpp"
#include "core/numbers/number.hpp"

// The ways to keep the values of a packed matrix. Each has
//
//   Stored* data;
//   T decode(Stored) const;
//   T operator[](slot) const;
//   bool store(slot, T value) const;  // whether it will read back unchanged

namespace krylith::detail::packed {

/// From the narrowest.
enum class Storage { dictionary, single, full };

template <class T>
inline constexpr Storage narrowest_storage = is_complex<T> ? Storage::full : Storage::dictionary;

template <class T>
constexpr Storage wider_than(Storage storage) {
  return storage == Storage::dictionary && std::is_same_v<T, double> ? Storage::single : Storage::full;
}

template <class T, class Stored = T>
struct PlainValues {
  Stored* data;

  static constexpr T decode(Stored stored) { return stored; }
  constexpr T operator[](std::int64_t slot) const { return data[slot]; }
  KRYLITH_PORTABLE bool store(std::int64_t slot, T value) const {
    if constexpr (!std::is_same_v<T, Stored>) {
      // The range comes first, for callers who trap an overflow.
      if (std::abs(value) > std::numeric_limits<Stored>::max() || static_cast<Stored>(value) != value) return false;
    }
    data[slot] = static_cast<Stored>(value);
    return true;
  }
};

/// The types that CUDA's atomics take.
template <class R>
using BitsOf = std::conditional_t<sizeof(R) == 4, unsigned, unsigned long long>;

inline constexpr int dictionary_size = 256;

/// A byte for each value: its place in a hash table that starts as zeros, and that threads fill as they meet values.
/// Which place a value gets depends on who came first. What is read back, and whether all fit, does not.
template <class T>
struct CodedValues {
  using Bits = BitsOf<T>;

  std::uint8_t* data;
  T* dictionary;

  constexpr T decode(std::uint8_t code) const { return dictionary[code]; }
  constexpr T operator[](std::int64_t slot) const { return decode(data[slot]); }

  KRYLITH_PORTABLE bool store(std::int64_t slot, T value) const {
    const auto bits = std::bit_cast<Bits>(value);
    data[slot] = 0;  // this place keeps its zero
    if (bits == 0) return true;
    auto code = static_cast<std::uint8_t>(mix(bits));
    for (int tries = 0; tries < dictionary_size; ++tries, ++code) {
      if (code == 0) continue;
      const Bits held = claim_shared(reinterpret_cast<Bits*>(dictionary)[code], Bits{0}, bits);
      if (held != 0 && held != bits) continue;
      data[slot] = code;
      return true;
    }
    return false;
  }
};

/// Values in a storage that is known only at run time.
template <class T>
struct AnyValues {
  Storage storage;
  std::byte* data;
  T* dictionary;

  KRYLITH_ANY_RUNNER
  template <class Use>
  KRYLITH_PORTABLE auto visit(const Use& use) const {
    if constexpr (!is_complex<T>) {
      if (storage == Storage::dictionary) return use(CodedValues<T>{reinterpret_cast<std::uint8_t*>(data), dictionary});
    }
    if constexpr (std::is_same_v<T, double>) {
      if (storage == Storage::single) return use(PlainValues<T, float>{reinterpret_cast<float*>(data)});
    }
    return use(PlainValues<T>{reinterpret_cast<T*>(data)});
  }

  std::int64_t bytes_each() const {
    return visit([](auto values) { return std::int64_t{sizeof(*values.data)}; });
  }
};

}  // namespace krylith::detail::packed
