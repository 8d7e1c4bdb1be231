#pragma once

#include "core/numbers/hash.hpp"
#include "preconditioners/amg/galerkin/galerkin_steps.hpp"

// Aggregates of nodes around a distance-2 independent set of roots (Bell, Dalton and Olson, 2012).

namespace krylith::detail::multigrid {

/// The terms of the couplings between nodes: the squared Frobenius norms of the blocks of A, scaled by its diagonal.
struct CouplingTerms {
  Rows<double> A;
  const RowNorms* norms;
  int block_size;

  template <class Team, class Emit>
  KRYLITH_PORTABLE void for_each(const Team& team, std::int64_t node, const Emit& emit) const {
    for (std::int64_t i = node * block_size; i < (node + 1) * block_size; ++i) {
      for_each_entry_of(team, A, i, [&](std::int32_t j, double a) {
        const bool counts =
            j != no_column && j / block_size != node && norms[i].diagonal != 0 && norms[j].diagonal != 0;
        const double square = counts ? std::abs(a / norms[i].diagonal * (a / norms[j].diagonal)) : 0;
        emit(counts ? j / block_size : no_column, std::min(square, 1.0));
      });
    }
  }

  template <class Team>
  KRYLITH_PORTABLE double bound(const Team& /*team*/, std::int64_t /*node*/) const {
    return block_size * block_size;
  }
};

/// Over nodes.
struct FindLargestCoupling {
  Rows<double> C;
  double* largest;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    double found = 0;
    for (std::int32_t k = C.offsets[i]; k < C.offsets[i + 1]; ++k) found = std::max(found, C.values[k]);
    largest[i] = found;
  }
};

struct NodeGraph {
  Rows<double> C;
  const double* largest;
  double threshold;

  /// Calls visit(j, coupling) for each strong neighbour of node i.
  template <class Visit>
  KRYLITH_PORTABLE void for_each_neighbour(std::int64_t i, const Visit& visit) const {
    const double factor = squared(squared(threshold)) * largest[i];
    for (std::int32_t k = C.offsets[i]; k < C.offsets[i + 1]; ++k) {
      if (squared(C.values[k]) > factor * largest[C.columns[k]]) visit(C.columns[k], C.values[k]);
    }
  }
};

/// A node's key is one of these, or while it is undecided a priority between them that no other has.
inline constexpr std::uint64_t no_root = 0;
inline constexpr std::uint64_t root = ~std::uint64_t{0};

/// Over nodes.
struct DrawKeys {
  NodeGraph graph;
  std::int64_t first_node;
  std::uint64_t* keys;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const std::int64_t node = first_node + i;
    keys[i] = no_root;
    graph.for_each_neighbour(i,
                             [&](std::int32_t /*j*/, double /*coupling*/) { keys[i] = mix(node) << 32U | (node + 1); });
  }
};

/// Over nodes: the highest key within one connection.
struct SpreadKeys {
  NodeGraph graph;
  const std::uint64_t* keys;
  std::uint64_t* highest;

  KRYLITH_PORTABLE std::uint64_t around(std::int64_t i) const {
    std::uint64_t key = keys[i];
    graph.for_each_neighbour(i, [&](std::int32_t j, double /*coupling*/) { key = std::max(key, keys[j]); });
    return key;
  }

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { highest[i] = around(i); }
};

/// Over nodes: the highest key within two connections becomes a root. It counts those left undecided.
struct ChooseRoots {
  using Sums = Total;
  SpreadKeys second_step;
  std::uint64_t* keys;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (keys[i] == root || keys[i] == no_root) return;
    const std::uint64_t highest = second_step.around(i);
    if (highest == keys[i] || highest == root) {
      keys[i] = highest == root ? no_root : root;
    } else {
      ++sums.value;
    }
  }
};

struct IsRoot {
  const std::uint64_t* keys;

  constexpr std::int32_t operator()(std::int32_t i) const { return keys[i] == root ? 1 : 0; }
};

// A node in no aggregate has the number after the last.

struct AggregateOfRoot {
  const std::int32_t* numbers;  ///< the prefix sums of IsRoot
  std::int32_t first;
  std::int32_t count;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return numbers[i + 1] > numbers[i] ? first + numbers[i] : count;
  }
};

/// An aggregate's number among this rank's, or the number after the last of those.
struct OwnAggregate {
  const std::int32_t* aggregates;
  std::int32_t first;
  std::int32_t count;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return aggregates[i] >= first && aggregates[i] - first < count ? aggregates[i] - first : count;
  }
};

/// A node's own aggregate, or else that of its closest neighbour that has one.
struct JoinAggregate {
  NodeGraph graph;
  const std::int32_t* aggregates;
  std::int32_t count;

  KRYLITH_PORTABLE std::int32_t operator()(std::int32_t i) const {
    std::int32_t joined = aggregates[i];
    if (joined < count) return joined;
    double closest = 0;
    graph.for_each_neighbour(i, [&](std::int32_t j, double coupling) {
      if (aggregates[j] == count || coupling <= closest) return;
      joined = aggregates[j];
      closest = coupling;
    });
    return joined;
  }
};

}  // namespace krylith::detail::multigrid
