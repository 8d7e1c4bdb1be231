#pragma once

#include <vector>

#include "core/loops/shared_words.hpp"
#include "core/numbers/hash.hpp"
#include "formats/conversion/canonical.hpp"

namespace krylith::detail::factor {

/// Classes of rows, within each of which no two are coupled.
struct Colouring {
  Indices order;                     ///< the rows, class after class
  std::vector<std::int32_t> starts;  ///< of each class in that, and then the end
};

/// For a canonical pattern with a row for each node, whose `block_size` unknowns are eliminated one after another. If
/// the natural order has few levels, those are the classes. Otherwise they are colours (Jones and Plassmann, 1993).
Colouring colour(const CsrPattern32& nodes, int block_size);

inline constexpr std::int32_t no_colour = -1;

/// Over vertices. Each waits for the neighbours that precede it, so its colour doesn't depend on when it is taken.
/// It counts those that are left. No level goes beyond `most`.
struct TakeColours {
  using Sums = Total;
  SortedRows graph;
  bool by_level;  ///< in the natural order, and one above all that precede it; or else at random, and the least free
  std::int32_t most;
  std::int32_t* colours;

  KRYLITH_PORTABLE bool precedes(std::int64_t j, std::int64_t i) const { return by_level ? j < i : mix(j) < mix(i); }

  KRYLITH_PORTABLE std::int32_t choose(std::int64_t i) const {
    for (std::int32_t first = 0;; first += 64) {
      std::uint64_t taken = 0;
      std::int32_t highest = no_colour;
      for (std::int32_t k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) {
        if (!precedes(graph.columns[k], i)) continue;
        const std::int32_t other = load_shared(colours[graph.columns[k]]);
        if (other == no_colour) return no_colour;
        highest = std::max(highest, other);
        if (other >= first && other < first + 64) taken |= std::uint64_t{1} << (other - first);
      }
      if (by_level) return highest < most ? highest + 1 : no_colour;
      for (int free = 0; free < 64; ++free) {
        if ((taken >> free & 1U) == 0) return first + free;
      }
    }
  }

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (colours[i] != no_colour) return;
    const std::int32_t chosen = choose(i);
    store_shared(colours[i], chosen);
    sums.value += chosen == no_colour ? 1 : 0;
  }
};

struct ClassOfRow {
  const std::int32_t* colours;
  int block_size;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return colours[i / block_size] * block_size + i % block_size;
  }
};

struct StartOfClass {
  const std::int32_t* sorted;
  std::int32_t rows;

  constexpr std::int32_t operator()(std::int32_t c) const { return lower_bound(sorted, 0, rows, c); }
};

}  // namespace krylith::detail::factor
