#pragma once

#include "preconditioners/amg/coarsening/split_steps.hpp"

// Extended+i interpolation (De Sterck, Falgout, Nolting and Yang, 2008), in the form that needs only a product with
// direct interpolation (Li, Sjogreen and Yang, 2021). It takes a_ki to be a_ik.

namespace krylith::detail::multigrid {

/// Inserts an entry into a row that keeps only its largest weights, in falling order. It starts with zero weights.
KRYLITH_PORTABLE void insert(NarrowRow& row, std::int32_t column, float weight) {
  bool moves = false;
  for_each_below<NarrowRow::width>(NarrowRow::width, [&](int k) {
    moves = moves || weight > row.weights[k];
    const std::int32_t held_column = row.columns[k];
    const float held_weight = row.weights[k];
    row.columns[k] = moves ? column : held_column;
    row.weights[k] = moves ? weight : held_weight;
    column = moves ? held_column : column;
    weight = moves ? held_weight : weight;
  });
}

KRYLITH_PORTABLE void scale_to_sum(NarrowRow& row, double sum) {
  double kept = 0;
  for (const float weight : row.weights) kept += weight;
  const double factor = kept > 0 ? sum / kept : 0;
  for (float& weight : row.weights) weight = static_cast<float>(factor * weight);
}

struct CoarseNumber {
  const std::int32_t* coarse_before;  ///< the prefix sums of IsCoarse
  std::int32_t first;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return coarse_before[i + 1] > coarse_before[i] ? first + coarse_before[i] : -1;
  }
};

/// What an isolated point has in place of its first column.
inline constexpr std::int32_t isolated_mark = -2;

/// Over points: direct interpolation, a weighted mean of the strong coarse neighbours.
struct InterpolateDirectly {
  StrongConnections S;
  const RowNorms* norms;
  const std::int32_t* numbers;  ///< of the coarse points on the next level, and -1 for the rest
  const std::uint32_t* states;
  NarrowRow* direct;
  double* inverse_sums;  ///< 1 / (sum of |a_ij| over those neighbours); 0 for a coarse point

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    NarrowRow row{{states[i] == point::isolated ? isolated_mark : -1, -1, -1, -1}, {}};
    float sum = 0;
    if (states[i] == point::coarse) {
      insert(row, numbers[i], 1);
    } else {
      for (std::int32_t k = S.begin(i), end = S.end(i); k < end; ++k) {
        const std::int32_t j = S.columns[k];
        if (numbers[j] < 0) continue;
        insert(row, numbers[j], S.strengths[k]);
        sum += S.strengths[k];
      }
      scale_to_sum(row, 1);
    }
    direct[i] = row;
    inverse_sums[i] = sum > 0 ? 1 / (sum * std::abs(norms[i].diagonal)) : 0;
  }
};

/// Over points: the rows of P, whose weights it counts. A fine point's row comes from its equation, with each strong
/// neighbour replaced by that neighbour's direct interpolation.
struct InterpolateExtended {
  using Sums = Total;
  static constexpr bool walks_rows = true;

  /// Beyond so many coarse points within two connections, a row ignores the rest.
  static constexpr int most_candidates = 32;

  /// A weight below this share of its row's largest would add entries to the next level, and save no iteration.
  static constexpr float least_share = 0.125F;

  StrongConnections S;
  const RowNorms* norms;
  const float* excess;
  const std::uint32_t* states;
  const NarrowRow* direct;
  const double* inverse_sums;
  NarrowRow* P;
  std::int32_t* lengths;
  bool fills_gaps_only;  ///< it keeps the direct rows that aren't empty

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const NarrowRow row =
        states[i] == point::fine && (!fills_gaps_only || direct[i].empty()) ? of_fine_point(i) : direct[i];
    int length = 0;
    for (const float weight : row.weights) length += weight > 0 ? 1 : 0;
    P[i] = row;
    lengths[i] = length;
    sums.value += length;
  }

  KRYLITH_PORTABLE NarrowRow of_fine_point(std::int64_t i) const {
    std::int32_t columns[most_candidates + 1];
    float weights[most_candidates + 1];
    int count = 0;
    float total = 0;
    float leak = excess[i];
    const double diagonal = std::abs(norms[i].diagonal);
    for (std::int32_t k = S.begin(i), end = S.end(i); k < end; ++k) {
      const NarrowRow neighbour = direct[S.columns[k]];
      const float s = S.strengths[k];
      if (neighbour.columns[0] == isolated_mark) leak += s;
      if (neighbour.empty()) continue;
      // The "+i": a fine neighbour hands part of the connection back to i.
      const float passed_on = s / (1 + s * static_cast<float>(std::min(diagonal * inverse_sums[S.columns[k]], 1e20)));
      total += passed_on;
      for_each_below<NarrowRow::width>(NarrowRow::width, [&](int place) {
        if (neighbour.weights[place] == 0) return;
        columns[count] = neighbour.columns[place];
        weights[count] = 0;
        int found = 0;
        while (columns[found] != neighbour.columns[place]) ++found;
        weights[found] += passed_on * neighbour.weights[place];
        if (found == count && count < most_candidates) ++count;
      });
    }

    NarrowRow row{{-1, -1, -1, -1}, {}};
    for (int k = 0; k < count; ++k) insert(row, columns[k], weights[k]);
    const float least = least_share * row.weights[0];
    for (float& weight : row.weights) weight = weight < least ? 0 : weight;
    // Set from the row's sum, so that where A annihilates constants, P keeps them to the rounding of its floats.
    if (count > 0) scale_to_sum(row, total / std::max(double{total} + leak, total / largest_weight));
    return row;
  }
};

/// Over points.
struct ListWeights {
  const NarrowRow* P;
  const std::int32_t* offsets;
  std::int32_t* columns;
  float* values;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const NarrowRow row = P[i];
    const std::int32_t first = offsets[i];
    for_each_below<NarrowRow::width>(offsets[i + 1] - first, [&](int k) {
      columns[first + k] = row.columns[k];
      values[first + k] = row.weights[k];
    });
  }
};

}  // namespace krylith::detail::multigrid
