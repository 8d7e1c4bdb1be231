#pragma once

#include <optional>

#include "core/loops/fill.hpp"
#include "core/loops/loops.hpp"
#include "krylith/array.hpp"

// The steps of a conversion that touch values.

namespace krylith::detail {

/// to[k] = from[sources[k]]. Null sources stand for 0, 1, 2...
template <class T, class I>
struct Gather {
  const T* from;
  const I* sources;
  T* to;
  bool conjugate;

  constexpr void operator()(std::int64_t k) const {
    const T value = from[sources == nullptr ? k : sources[k]];
    to[k] = conjugate ? conj(value) : value;
  }
};

/// to[slots[k]] = from[k].
template <class T>
struct Scatter {
  const T* from;
  const std::int32_t* slots;
  T* to;

  constexpr void operator()(std::int64_t k) const { to[slots[k]] = from[k]; }
};

/// Over a list of slots. A filled-in zero that the caller has since overwritten has become an entry.
template <class T>
struct FlagEntries {
  const std::int32_t* slots;
  const std::int32_t* entry_bits;
  const T* values;
  std::int32_t* flags;

  constexpr void operator()(std::int64_t k) const {
    const std::int32_t slot = slots[k];
    flags[k] = (entry_bits[slot / 32] >> slot % 32 & 1) != 0 || values[slot] != T{0};
  }
};

template <class T, class I>
void gather_into(const Array<T>& from, const std::optional<Array<I>>& sources, Array<T>& to, bool conjugate = false) {
  for_each(to.executor(), to.size(),
           Gather<Native<T>, I>{as_native(from.data()), sources ? sources->data() : nullptr, as_native(to.data()),
                                conjugate});
}

template <class T, class I>
Array<T> gathered(const Array<T>& from, const Array<I>& sources) {
  auto to = Array<T>::uninitialized(sources.executor(), sources.size());
  gather_into<T, I>(from, sources, to);
  return to;
}

/// An array of `size`, with `from` in its distinct `slots` and `padding` elsewhere.
template <class T>
Array<T> scattered(const Array<T>& from, const Array<std::int32_t>& slots, std::int64_t size, Native<T> padding = 0) {
  const Executor& exec = slots.executor();
  auto to = Array<T>::uninitialized(exec, size);
  if (size > slots.size()) fill_adjacent(exec, as_native(to.data()), size, padding);
  for_each(exec, slots.size(), Scatter<Native<T>>{as_native(from.data()), slots.data(), as_native(to.data())});
  return to;
}

}  // namespace krylith::detail
