#pragma once

#include "core/loops/teams.hpp"
#include "formats/conversion/canonical.hpp"

// One system of a batch belongs to a group: a GPU's block of threads, or one CPU thread.

namespace krylith::detail::batch {

/// The CPU's group, which shows the interface. Each loop ends at a barrier.
struct SoloGroup {
  /// Calls body(team, i, leads) for each i in [begin, end), as `reduce_teams` does.
  template <class Body>
  static void for_each(std::int32_t begin, std::int32_t end, const Body& body) {
    for (std::int32_t i = begin; i < end; ++i) body(Solo{}, i, true);
  }

  /// One thread does it, after all have come so far.
  template <class Work>
  static void once(const Work& work) {
    work();
  }

  /// Every thread gets it.
  template <class Sums>
  static Sums total(const Sums& sums) {
    return sums;
  }
};

/// A NaN sticks.
struct Largest {
  double value = 0;

  constexpr void operator+=(Largest other) { value = other.value <= value || value != value ? value : other.value; }
};

template <class Sum>
struct Pair {
  Sum first{};
  Sum second{};

  constexpr void operator+=(const Pair& other) {
    first += other.first;
    second += other.second;
  }
};

/// What an inverse works on. The two vectors are in the inverse's own order.
template <class T>
struct SmallSystem {
  std::int32_t order;
  SortedRows pattern;
  SortedValues<T> values;
  Wide<T>* y;
  Wide<T>* weights;  ///< real, and equilibrate the rows

  KRYLITH_PORTABLE double weight(std::int32_t p) const { return real(weights[p]); }
};

}  // namespace krylith::detail::batch
