#pragma once

#include <atomic>
#include <cstdint>

#include "core/portable.hpp"

// Several threads may access these words at once, but the outcome doesn't depend on their order.

namespace krylith::detail {

template <class Word>
KRYLITH_PORTABLE Word load_shared(Word& place) {
#ifdef __CUDA_ARCH__
  return place;
#else
  return std::atomic_ref(place).load(std::memory_order_relaxed);
#endif
}

template <class Word>
KRYLITH_PORTABLE void store_shared(Word& place, Word value) {
#ifdef __CUDA_ARCH__
  place = value;
#else
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
#endif
}

/// A thread that `is_alone` saves the atomic operation.
KRYLITH_PORTABLE void add_shared(std::int32_t& total, std::int32_t term, [[maybe_unused]] bool is_alone = false) {
#ifdef __CUDA_ARCH__
  atomicAdd(&total, term);
#else
  is_alone ? total += term : std::atomic_ref(total).fetch_add(term, std::memory_order_relaxed);
#endif
}

/// Puts `value` in a place that holds `vacant`. Returns what was there. Looking first keeps its cache line shared.
template <class Word>
KRYLITH_PORTABLE Word claim_shared(Word& place, Word vacant, Word value) {
  Word held = load_shared(place);
#ifdef __CUDA_ARCH__
  if (held == vacant) held = atomicCAS(&place, vacant, value);
#else
  if (held == vacant) std::atomic_ref(place).compare_exchange_strong(held, value, std::memory_order_relaxed);
#endif
  return held;
}

/// Keeps the lesser of the two, and returns what was there. Word is an int or an unsigned long long.
template <class Word>
KRYLITH_PORTABLE Word lower_shared(Word& place, Word value) {
#ifdef __CUDA_ARCH__
  return atomicMin(&place, value);
#else
  Word before = load_shared(place);
  while (value < before && !std::atomic_ref(place).compare_exchange_weak(before, value, std::memory_order_relaxed)) {
  }
  return before;
#endif
}

}  // namespace krylith::detail
