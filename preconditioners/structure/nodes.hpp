#pragma once

#include <array>
#include <optional>

#include "core/numbers/hash.hpp"
#include "preconditioners/structure/real_matrix.hpp"

// Systems with several kinds of unknown at each node.

namespace krylith::detail::structure {

inline constexpr int most_detected_kinds = 6;

/// How the unknowns are numbered: node by node, or if they are stacked kind by kind.
struct Nodes {
  std::int32_t count = 0;
  int kinds = 1;
  bool are_stacked = false;

  bool operator==(const Nodes&) const = default;

  constexpr std::int32_t row(std::int32_t node, int kind) const {
    return are_stacked ? kind * count + node : node * kinds + kind;
  }
  constexpr int kind_of(std::int32_t row) const { return are_stacked ? row / count : row % kinds; }
  constexpr std::int32_t node_of(std::int32_t row) const { return are_stacked ? row % count : row / kinds; }

  /// A row's place if the unknowns are interleaved, and the way back.
  constexpr std::int64_t place_of(std::int64_t i) const {
    const auto own = static_cast<std::int32_t>(i);
    return are_stacked ? node_of(own) * kinds + kind_of(own) : i;
  }
  constexpr std::int64_t row_at(std::int64_t place) const {
    const auto own = static_cast<std::int32_t>(place);
    return are_stacked ? row(own / kinds, own % kinds) : place;
  }
};

inline Nodes interleaved_nodes(std::int64_t rows, int kinds) {
  return {static_cast<std::int32_t>(rows / kinds), kinds};
}

struct NodeFinding {
  Nodes nodes;
  std::optional<int> pressure = std::nullopt;  ///< the one kind that diffuses, if the others don't
};

/// From a sample of rows. Over ranks, the nodes count over all of them.
NodeFinding find_nodes(const Matrix<double>& A);

/// The pattern with stacked unknowns renumbered node by node. Its sources point into A.
CsrPattern32 interleaved(const CsrPattern32& A, Nodes nodes);

/// The entries that join two unknowns of one kind. Its sources point into A, whose unknowns are interleaved.
CsrPattern32 within_kinds(const CsrPattern32& A, int kinds);

/// Those of the first kind, as a matrix with a row for each node. Any ghosts must be whole nodes.
CsrPattern32 node_graph(const CsrPattern32& A, int kinds);

/// What one row shows under one numbering.
struct KindVote {
  /// Shifting all the unknowns of one kind exerts no force on another kind, so the row's entries for each other kind
  /// cancel. Unlike dense blocks, that survives dropped zeros, and high-order scalar elements don't show it.
  bool is_balanced = false;
  bool shares_nodes = false;  ///< its entries for another kind are at nodes where it has its own kind too
  bool is_unlike = false;     ///< the node's next row has another length
  unsigned cancelling = 0;    ///< a bit for each kind whose entries cancel to 1%, as a pressure's do
  unsigned met = 0;           ///< a bit for each kind that it has an entry for
  int own = 0;                ///< its kind
};

/// Over pairs of a sample and a numbering.
struct VoteOnKinds {
  static constexpr int samples = 256;
  static constexpr int numberings = 2 * (most_detected_kinds - 1);

  Rows<double> A;
  GlobalNumbers numbers;
  std::int64_t all_rows;
  KindVote* votes;

  /// The most kinds first, since a divisor of the true number is balanced too.
  constexpr Nodes numbering(int index) const {
    const int kinds = most_detected_kinds - index / 2;
    return {static_cast<std::int32_t>(all_rows / kinds), kinds, index % 2 == 1};
  }

  KRYLITH_PORTABLE void operator()(std::int64_t item) const {
    const Nodes nodes = numbering(static_cast<int>(item % numberings));
    const auto i = static_cast<std::int32_t>(mix(item / numberings) % A.rows);
    votes[item] = all_rows % nodes.kinds == 0 && A.row(i).length <= longest_sampled ? vote(nodes, i) : KindVote{};
  }

  KRYLITH_PORTABLE KindVote vote(Nodes nodes, std::int32_t i) const {
    std::array<double, most_detected_kinds> sums{};
    std::array<double, most_detected_kinds> sizes{};
    const auto whole = [&](std::int32_t j) { return static_cast<std::int32_t>(numbers(j)); };
    const int own = nodes.kind_of(whole(i));
    KindVote vote{.own = own};
    std::int32_t foreign = -1;
    for_each_in_row(A, i, [&](std::int32_t j, double a) {
      const int kind = nodes.kind_of(whole(j));
      sums[kind] += a;
      sizes[kind] += std::abs(a);
      vote.met |= 1U << kind;
      if (kind != own) foreign = whole(j);
    });
    if (foreign < 0) return vote;

    const std::int32_t beside_foreign = nodes.row(nodes.node_of(foreign), own);
    for_each_in_row(A, i, [&](std::int32_t j, double /*a*/) { vote.shares_nodes |= whole(j) == beside_foreign; });
    const std::int64_t next = nodes.row(nodes.node_of(whole(i)), (own + 1) % nodes.kinds) - numbers.first;
    vote.is_unlike = next >= 0 && next < A.rows && A.row(next).length != A.row(i).length;
    double left = 0;
    double size = 0;
    for (int kind = 0; kind < nodes.kinds; ++kind) {
      if (std::abs(sums[kind]) < 0.01 * sizes[kind]) vote.cancelling |= 1U << kind;
      left += kind == own ? 0 : std::abs(sums[kind]);
      size += kind == own ? 0 : sizes[kind];
    }
    vote.is_balanced = size > 0 ? left < 1e-4 * size : vote.shares_nodes;
    return vote;
  }
};

struct StackedRowLength {
  SortedRows A;
  Nodes nodes;

  constexpr std::int32_t operator()(std::int32_t place) const {
    const std::int64_t i = nodes.row_at(place);
    return A.offsets[i + 1] - A.offsets[i];
  }
};

/// Over entries. Each counts those of its row that will precede it, kind by kind.
struct InterleaveEntries {
  SortedRows A;
  Nodes nodes;
  const std::int32_t* offsets;
  std::int32_t* columns;
  std::int32_t* sources;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t j = A.columns[k];
    const std::int32_t node = nodes.node_of(j);
    const int own = nodes.kind_of(j);
    std::int32_t place = offsets[nodes.place_of(i)];
    for (int kind = 0; kind < nodes.kinds; ++kind) {
      const std::int32_t end = kind == own ? k : A.lower_bound(i, nodes.row(node, kind) + (kind < own ? 1 : 0));
      place += end - (kind == 0 ? A.offsets[i] : A.lower_bound(i, nodes.row(0, kind)));
    }
    columns[place] = static_cast<std::int32_t>(nodes.place_of(j));
    sources[place] = k;
  }
};

/// Over entries.
struct FlagWithinKinds {
  const std::int32_t* columns;
  int kinds;
  int last_kind;
  std::int32_t* flags;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    flags[k] = i % kinds <= last_kind && columns[k] % kinds == i % kinds ? 1 : 0;
  }
};

struct EveryNth {
  const std::int32_t* list;
  std::int64_t n;

  constexpr std::int32_t operator()(std::int32_t k) const { return list[k * n]; }
};

struct Quotient {
  const std::int32_t* list;
  int divisor;

  constexpr std::int32_t operator()(std::int32_t k) const { return list[k] / divisor; }
};

}  // namespace krylith::detail::structure
