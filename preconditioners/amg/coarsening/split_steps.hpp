#pragma once

#include "core/loops/shared_words.hpp"
#include "core/numbers/hash.hpp"
#include "preconditioners/amg/level_matrix.hpp"

// Classical strength, and the split into coarse and fine points by PMIS (De Sterck, Yang and Heys, 2006).

namespace krylith::detail::multigrid {

/// The points that each point strongly depends on. They use A's offsets, so each row is followed by unused places.
struct StrongConnections {
  const std::int32_t* offsets;
  std::int32_t* counts;
  std::int32_t* columns;
  float* strengths;  ///< -a_ij / a_ii

  constexpr std::int32_t begin(std::int64_t i) const { return offsets[i]; }
  constexpr std::int32_t end(std::int64_t i) const { return offsets[i] + counts[i]; }
};

/// A point's state is one of these, or while it is undecided its priority, which lies between the last two.
namespace point {
inline constexpr std::uint32_t isolated = 0;  ///< depends on none, so smoothing alone removes its error
inline constexpr std::uint32_t fine = 1;
inline constexpr std::uint32_t coarse = ~0U;

constexpr bool is_undecided(std::uint32_t state) { return state > fine && state < coarse; }
}  // namespace point

/// Over teams of rows. In a system, an unknown depends only on others of its kind (Ruge and Stueben, 1987).
struct FindStrongConnections {
  static constexpr double negligible = 1e-6;  ///< a few roundings of the floats that strengths are kept in

  Rows<double> A;
  const RowNorms* norms;
  const std::int32_t* kinds;  ///< null for a scalar problem
  double threshold;
  double rounding;
  std::int64_t longest;  ///< a row beyond this would make its coarse neighbours dense
  bool on_one_thread;
  StrongConnections S;
  float* excess;            ///< the row's sum over its diagonal
  std::int32_t* influence;  ///< how many points depend on each; zero at first

  /// Positive for a connection of the usual sign, and zero for another kind.
  KRYLITH_PORTABLE double strength(std::int64_t i, std::int64_t k, double factor) const {
    const std::int32_t j = A.columns[k];
    return j == i || (kinds != nullptr && kinds[j] != kinds[i]) ? 0 : factor * A.values[k];
  }

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t i) const {
    const std::int64_t first = A.offsets[i];
    std::int64_t end = A.offsets[i + 1];
    const RowNorms row = norms[i];
    const bool lacks_diagonal = is_null(row, rounding) || std::abs(row.diagonal) < negligible * row.l1;
    if (lacks_diagonal || is_dominant(row, 0.1) || end - first > longest) end = first;
    const double factor = end == first ? 0 : -1 / row.diagonal;

    double largest = 0;
    double contrary = 0;
    double sum = 0;
    for (std::int64_t k = first + team.lane; k < end; k += team.size) {
      const double s = strength(i, k, factor);
      largest = std::max(largest, s);
      contrary = std::max(contrary, -s);
      sum += s;
    }
    largest = team.max(largest);
    sum = team.sum(sum);
    contrary = team.max(contrary);
    // Stretched bilinear elements couple their corners by a quarter of the largest entry, though the error isn't smooth
    // that way. They are recognised by large entries of the other sign.
    const double bar = (contrary > 0.3 * largest ? std::max(threshold, 0.45) : threshold) * largest;

    int count = 0;
    for (std::int64_t k = first + team.lane; team.any(k < end); k += team.size) {
      const double s = k < end ? strength(i, k, factor) : 0;
      // A tie, as on a regular grid, mustn't be decided by rounding.
      const bool is_strong = s > (1 + negligible) * bar + squared(negligible);
      const std::int64_t place = first + team.enlist(is_strong, count);
      if (!is_strong) continue;
      S.columns[place] = A.columns[k];
      S.strengths[place] = static_cast<float>(s);
      add_shared(influence[A.columns[k]], 1, on_one_thread);
    }
    if (team.lane != 0) return;
    S.counts[i] = count;
    excess[i] = static_cast<float>(1 - sum);
  }
};

/// Over points. The unknowns of a node draw the same number, so that like kinds coarsen alike.
struct DrawPriorities {
  const std::int32_t* counts;
  const std::int32_t* influence;
  std::int64_t first_row;
  int block_size;
  std::uint32_t* states;
  std::uint32_t if_uninfluential;  ///< the state of a point that none depends on

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const auto draw = static_cast<std::uint32_t>(mix(static_cast<std::int32_t>(first_row + i) / block_size) >> 40U);
    const std::uint32_t priority = static_cast<std::uint32_t>(std::min(influence[i], 254)) << 24U | draw;
    states[i] = counts[i] == 0 ? point::isolated : (influence[i] == 0 ? if_uninfluential : priority);
  }
};

/// Over points: of two connected undecided points, marks the one of lower priority as beaten in this round.
struct Compete {
  StrongConnections S;
  GlobalNumbers numbers;
  const std::uint32_t* states;
  std::uint8_t* beaten;
  std::uint8_t round;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const std::uint32_t own = states[i];
    if (!point::is_undecided(own)) return;
    bool loses = false;
    for (std::int32_t k = S.begin(i), end = S.end(i); k < end; ++k) {
      const std::int32_t j = S.columns[k];
      const std::uint32_t other = states[j];
      if (!point::is_undecided(other)) continue;
      if (other > own || (other == own && numbers(j) > numbers(i))) {
        loses = true;
      } else {
        store_shared(beaten[j], round);
      }
    }
    if (loses) store_shared(beaten[i], round);
  }
};

/// Over points: unbeaten points become coarse, and points that depend on a coarse one become fine. It counts the rest.
struct Decide {
  using Sums = Total;
  StrongConnections S;
  std::uint32_t* states;
  const std::uint8_t* beaten;
  std::uint8_t round;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (!point::is_undecided(states[i])) return;
    if (beaten[i] != round) return store_shared(states[i], point::coarse);
    for (std::int32_t k = S.begin(i), end = S.end(i); k < end; ++k) {
      const std::int32_t j = S.columns[k];
      const std::uint32_t other = load_shared(states[j]);
      if (other == point::coarse || (other > point::fine && beaten[j] != round)) {
        return store_shared(states[i], point::fine);
      }
    }
    ++sums.value;
  }
};

// Aggressive coarsening keeps the coarse points at least three strong connections apart (Stueben, 2001).

/// Over samples of rows, a vote for or against three dimensions. Two steps reach under three times as many points as
/// one in a plane, and over that in space.
struct VoteOnSpace {
  using Sums = Total;
  Rows<double> A;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto i = static_cast<std::int64_t>(mix(sample) % A.rows);
    std::uint64_t seen[64] = {};  // a few points share a bit, which changes no vote
    std::int64_t reached = 0;
    bool is_unknown = A.row(i).length > structure::longest_sampled;
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1] && !is_unknown; ++k) {
      is_unknown = A.columns[k] >= A.rows || A.row(A.columns[k]).length > structure::longest_sampled;
      if (is_unknown) break;
      for_each_in_row(A, A.columns[k], [&](std::int32_t j, double /*a*/) {
        const std::uint64_t bit = mix(j) % 4096;
        reached += static_cast<std::int64_t>(~seen[bit / 64] >> bit % 64 & 1U);
        seen[bit / 64] |= std::uint64_t{1} << bit % 64;
      });
    }
    if (!is_unknown) sums.value += 10 * reached > std::int64_t{31} * A.row(i).length ? 1 : -1;
  }
};

/// The highest state of a point and of those that it depends on.
KRYLITH_PORTABLE std::uint32_t highest_around(const StrongConnections& S, const std::uint32_t* states, std::int64_t i) {
  std::uint32_t highest = states[i];
  for (std::int32_t k = S.begin(i), end = S.end(i); k < end; ++k) highest = std::max(highest, states[S.columns[k]]);
  return highest;
}

/// Over points. That changes no more once it is a decided state.
struct SpreadStates {
  StrongConnections S;
  const std::uint32_t* states;
  std::uint32_t* highest;
  bool is_first;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    if (is_first || point::is_undecided(highest[i])) highest[i] = highest_around(S, states, i);
  }
};

/// Over points: the highest within two connections becomes coarse, and those that reach one become fine. It counts the
/// rest.
struct DecideFarApart {
  using Sums = Total;
  StrongConnections S;
  const std::uint32_t* highest;
  std::uint32_t* states;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (!point::is_undecided(states[i])) return;
    const std::uint32_t found = highest_around(S, highest, i);
    if (found == point::coarse || found == states[i]) {
      states[i] = found == point::coarse ? point::fine : point::coarse;
    } else {
      ++sums.value;
    }
  }
};

struct IsCoarse {
  const std::uint32_t* states;

  constexpr std::int32_t operator()(std::int32_t i) const { return states[i] == point::coarse ? 1 : 0; }
};

struct KindOf {
  int block_size;

  constexpr std::int32_t operator()(std::int32_t i) const { return i % block_size; }
};

}  // namespace krylith::detail::multigrid
