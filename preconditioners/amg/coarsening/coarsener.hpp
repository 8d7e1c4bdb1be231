#pragma once

#include <functional>
#include <optional>

#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// Gives the interpolation to each level in turn, from the finest. It has no columns if nothing is strongly connected,
/// and there is none if it would have over `budget` entries. Over ranks, all get the same answer.
using Coarsener = std::function<std::optional<Matrix<float>>(const LevelMatrix& level, std::int64_t budget)>;

Coarsener make_classical(const LevelMatrix& finest, double strength, int block_size, int aggressive_levels);

/// The identity, which only takes a level's rows to one rank.
Matrix<float> gathering_interpolation(const LevelMatrix& level);

/// Links each point to its heaviest neighbour, and takes the components for aggregates. It suits graphs with hubs.
std::optional<Matrix<float>> aggregate_by_heaviest_neighbour(const LevelMatrix& level, bool is_symmetric);

/// `vectors` holds the near-null vectors row by row. Without them it takes one constant for each kind of unknown.
Coarsener make_aggregation(const LevelMatrix& finest, double strength, int block_size,
                           const std::optional<Array<double>>& vectors);

}  // namespace krylith::detail::multigrid
