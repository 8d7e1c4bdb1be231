#pragma once

#include "core/numbers/sums.hpp"
#include "preconditioners/structure/real_matrix.hpp"

namespace krylith::detail {

/// Over the rows of a gradient: 1 for each nonzero. It flags a row that is no difference along an edge. An end may be
/// missing, where its vertex was eliminated.
struct MarkEnds {
  using Sums = Flagged;
  structure::Rows<double> G;
  double* ends;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    double count = 0;
    double sum = 0;
    double size = 0;
    for (std::int32_t k = G.offsets[i]; k < G.offsets[i + 1]; ++k) {
      count += ends[k] = G.values[k] != 0 ? 1 : 0;
      sum += G.values[k];
      size += std::abs(G.values[k]);
    }
    if (!is_finite(size) || count > 2 || (count == 2 && std::abs(sum) > 1e-6 * size)) sums.add(i);
  }
};

}  // namespace krylith::detail
