#pragma once

#include <cstdint>

#include "core/portable.hpp"

// Counter-based random numbers: a value depends on its key alone, and so not on threads, order or the executor.

namespace krylith::detail {

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's constants.
KRYLITH_PORTABLE std::uint64_t mix(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

KRYLITH_PORTABLE std::uint64_t hash(std::uint64_t stream, std::uint64_t counter) { return mix(mix(stream) + counter); }

/// Uniform in [0, 1).
KRYLITH_PORTABLE double to_unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11U) * 0x1p-53; }

}  // namespace krylith::detail
