#pragma once

#include <limits>

#include "core/loops/shared_words.hpp"
#include "core/loops/teams.hpp"
#include "core/numbers/hash.hpp"
#include "formats/clusters/clusters.hpp"
#include "formats/conversion/canonical.hpp"

// The loop bodies of the clustering. They serve both the matrix's graph and that of its cells.

namespace krylith::detail::clusters {

/// A hash for passes that are short enough for `mix` to slow them (Knuth's, with one more round).
constexpr std::uint32_t scramble(std::int64_t number) {
  const std::uint32_t key = static_cast<std::uint32_t>(number) * 0x9e3779b1U;
  return (key ^ (key >> 15U)) * 0x85ebca6bU;
}

struct Graph {
  std::int32_t size;
  const std::int32_t* offsets;
  const std::int32_t* neighbours;

  /// Of the vertices' weights. If null, a vertex weighs a quarter of its degree plus `least_weight`, so that all fit 31
  /// bits.
  const std::int32_t* weight_sums;
  std::int32_t least_weight;

  constexpr std::int32_t weight_before(std::int64_t v) const {
    return weight_sums != nullptr ? weight_sums[v] : static_cast<std::int32_t>((offsets[v] + v * least_weight) / 4);
  }
  constexpr std::int32_t weight(std::int64_t v) const { return weight_before(v + 1) - weight_before(v); }
  constexpr std::int64_t total_weight() const { return weight_before(size) + 1; }

  constexpr bool is_hub(std::int64_t v) const { return clusters::is_hub(offsets, v); }
  constexpr std::int32_t end(std::int64_t v) const { return offsets[is_hub(v) ? v : v + 1]; }
};

/// A label takes the low bits of a word. The high ones say when it arrived, or hold a random priority.
inline constexpr int label_bits = 22;
inline constexpr std::int32_t no_label = std::numeric_limits<std::int32_t>::max();

constexpr std::int32_t label_in(std::int32_t word) { return word & ((1 << label_bits) - 1); }

constexpr std::int32_t with_priority(std::int32_t label, std::uint32_t random) {
  return static_cast<std::int32_t>(random >> (label_bits + 2) << label_bits) | label;
}

/// Over labels. Each starts at a random vertex of its own share of the weight.
struct PlantSeeds {
  Graph graph;
  std::int32_t count;
  std::int32_t* labels;

  KRYLITH_PORTABLE void operator()(std::int64_t label) const {
    const std::int64_t total = graph.total_weight();
    const std::int64_t weight = (label * total + static_cast<std::int64_t>(mix(label) % total)) / count;
    std::int32_t v = 0;
    for (std::int32_t end = graph.size; end - v > 1;) {
      const std::int32_t middle = v + (end - v) / 2;
      (graph.weight_before(middle) <= weight ? v : end) = middle;
    }
    if (!graph.is_hub(v)) lower_shared(labels[v], static_cast<std::int32_t>(label));
  }
};

/// Over vertices. One without a label takes that of a random neighbour which got it before this round.
struct Spread {
  Graph graph;
  std::int32_t round;
  std::int32_t* labels;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t v) const {
    std::int32_t best = no_label;
    const std::int32_t end = load_shared(labels[v]) == no_label ? graph.end(v) : 0;
    for (std::int32_t k = end > 0 ? graph.offsets[v] + team.lane : 0; k < end; k += team.size) {
      const std::int32_t word = load_shared(labels[graph.neighbours[k]]);
      if (word >> label_bits < round) best = std::min(best, with_priority(label_in(word), scramble(k)));
    }
    best = team.min(best);
    if (team.lane == 0 && best != no_label) store_shared(labels[v], round << label_bits | label_in(best));
  }
};

/// Over vertices: the weight that a round has labelled.
struct WeighRound {
  using Sums = Total;
  Graph graph;
  std::int32_t round;
  const std::int32_t* labels;

  constexpr void operator()(std::int64_t v, Sums& sums) const {
    if (labels[v] >> label_bits == round) sums.value += graph.weight(v);
  }
};

/// Over vertices. It leaves plain labels and sums their loads. A vertex that none has reached goes by its number.
struct Settle {
  Graph graph;
  std::int32_t count;
  std::int32_t* labels;
  std::int32_t* loads;

  KRYLITH_PORTABLE void operator()(std::int64_t v) const {
    const auto by_number = [&] { return std::int64_t{graph.weight_before(v)} * count / graph.total_weight(); };
    labels[v] = labels[v] == no_label ? static_cast<std::int32_t>(by_number()) : label_in(labels[v]);
    add_shared(loads[labels[v]], graph.weight(v));
  }
};

/// A cell keeps so many of the entries that leave it. A neighbour's share of them stands for their edge's weight.
inline constexpr std::int32_t edges_a_cell = 32;

/// Over rows. An entry competes for a random place among its cell's edges.
struct SampleEdges {
  Graph graph;
  const std::int32_t* cells;
  std::int32_t* edges;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    constexpr int stride = 3;  // a cell has some ten times as many entries as it keeps
    const std::int32_t own = cells[i];
    const auto first = static_cast<std::int32_t>(scramble(i) >> 8U) % stride + team.lane * stride;
    for (std::int64_t k = std::int64_t{graph.offsets[i]} + first; k < graph.end(i); k += stride * team.size) {
      const std::int32_t other = cells[graph.neighbours[k]];
      const std::uint32_t random = scramble(k);
      if (other != own)
        lower_shared(edges[own * edges_a_cell + (random >> 16U) % edges_a_cell], with_priority(other, random));
    }
  }
};

/// Of those places: the neighbour, or the cell itself if no entry came.
struct SampledNeighbour {
  const std::int32_t* edges;

  constexpr std::int32_t operator()(std::int32_t k) const {
    return edges[k] == no_label ? k / edges_a_cell : label_in(edges[k]);
  }
};

/// In these units, a price is the share of a vertex's edges that it would give up to leave a cluster.
inline constexpr std::int32_t whole_share = 1 << 12;

/// A proportional and integral control of the clusters' loads.
struct Pricing {
  std::int64_t mean_load;
  std::int32_t proportional;  ///< in tenths, as is the next
  std::int32_t integral;
};

/// Over clusters.
struct SetPrices {
  Pricing pricing;
  const std::int32_t* loads;
  std::int32_t* integrals;
  std::int32_t* prices;

  constexpr void operator()(std::int64_t c) const {
    const auto excess = static_cast<std::int32_t>(
        std::min<std::int64_t>(std::int64_t{loads[c]} * whole_share / pricing.mean_load - whole_share, +whole_share));
    integrals[c] = integrals[c] * 15 / 16 + excess * pricing.integral / 10;
    prices[c] = integrals[c] + excess * pricing.proportional / 10;
  }
};

/// Over vertices. Half of them look at a random neighbouring cluster, and move if it is worth the price.
struct Propagate {
  Graph graph;
  std::uint32_t round;
  const std::int32_t* labels;
  const std::int32_t* prices;
  std::int32_t* next;
  std::int32_t* loads;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t v) const {
    const bool takes_turn = (scramble(static_cast<std::uint32_t>(v) + (round / 2 << 24U)) >> 31U) == round % 2;
    const std::int32_t own = labels[v];
    const std::int32_t first = takes_turn ? graph.offsets[v] : 0;
    const std::int32_t end = takes_turn ? graph.end(v) : 0;
    std::int32_t other = no_label;
    std::int32_t gain = 0;
    for (std::int32_t k = first + team.lane; k < end; k += team.size) {
      const std::int32_t label = labels[graph.neighbours[k]];
      if (label != own) other = std::min(other, with_priority(label, scramble(k + round)));
      gain -= label == own && graph.neighbours[k] != v ? 1 : 0;
    }
    other = team.min(other);
    const bool is_on_border = other != no_label;
    other = label_in(other);
    for (std::int32_t k = first + team.lane; is_on_border && k < end; k += team.size) {
      gain += labels[graph.neighbours[k]] == other ? 1 : 0;
    }
    gain = team.sum(gain);
    if (team.lane != 0) return;
    const bool moves = is_on_border && gain * whole_share > (prices[other] - prices[own]) * (end - first);
    next[v] = moves ? other : own;
    if (!moves) return;
    add_shared(loads[own], -graph.weight(v));
    add_shared(loads[other], graph.weight(v));
  }
};

/// Over samples of the entries. It counts those near whose column one of the next rows has an entry. The diagonal
/// always would, so the first entry of the row stands in for it.
struct FindNeighbours {
  using Sums = Total;
  static constexpr int rows = 8;
  static constexpr int line = 16;
  SortedRows A;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto i = static_cast<std::int64_t>(mix(sample) % (A.rows - rows));
    const std::int32_t length = A.offsets[i + 1] - A.offsets[i];
    std::int64_t j = length == 0 ? i : A.columns[A.offsets[i] + scramble(sample) / 256 % length];
    if (j == i && length > 0) j = A.columns[A.offsets[i]];
    bool found = false;
    for (std::int64_t next = i + 1; next <= i + rows; ++next)
      found |= A.lower_bound(next, j - line) < A.lower_bound(next, j + line);
    sums.value += found ? 1 : 0;
  }
};

}  // namespace krylith::detail::clusters
