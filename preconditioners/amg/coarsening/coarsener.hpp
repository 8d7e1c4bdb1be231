#pragma once

#include <memory>
#include <optional>

#include "preconditioners/amg/grid.hpp"

namespace krylith::detail::multigrid {

/// Finds the interpolation to each level in turn, from the finest.
class Coarsener {
 public:
  Coarsener() = default;
  Coarsener(const Coarsener&) = delete;
  Coarsener& operator=(const Coarsener&) = delete;
  virtual ~Coarsener() = default;

  /// It has no columns if nothing is strongly connected. Nothing if it would have over `budget` entries.
  virtual std::optional<Matrix<float>> interpolation_to(const Grid& grid, std::int64_t budget) = 0;
};

std::unique_ptr<Coarsener> make_classical(const Grid& finest, double strength, int block_size);

/// `vectors` holds the near-null vectors row by row. Without them it takes one constant for each kind of unknown.
std::unique_ptr<Coarsener> make_aggregation(const Grid& finest, double strength, int block_size,
                                            const std::optional<Array<double>>& vectors);

}  // namespace krylith::detail::multigrid
