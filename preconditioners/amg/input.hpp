#pragma once

#include <optional>

#include "krylith/amg.hpp"
#include "preconditioners/amg/matrix.hpp"
#include "preconditioners/amg/numbering.hpp"

// The caller's vectors as the real numbers in double that a hierarchy is built from.

namespace krylith::detail {

/// Throws unless they are possible for a matrix with so many rows here, and split so.
void check_amg_options(const AmgOptions& options, const Executor& exec, std::int64_t rows,
                       const RowDistribution& distribution);

namespace multigrid {

/// The options' near-null vectors in double, row by row.
std::optional<Array<double>> near_null_vectors(const AmgOptions& options, const Executor& exec, std::int64_t rows,
                                               const RowDistribution& distribution);

inline std::int64_t near_null_count(const AmgOptions& options) {
  const auto& vectors = options.near_null_space;
  return vectors ? std::visit([](const auto& block) { return block.cols(); }, *vectors) : 0;
}

/// Over the rows of one vector, which it brings near 1 so that its squares stay in range. It flags the entries that
/// aren't real and finite.
template <class T>
struct TakeRealVector {
  using Sums = Flagged;
  Column<const T> vector;
  double scale;
  Column<double> real_vector;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (!is_finite(vector[i]) || imag(vector[i]) != 0) sums.add(i);
    real_vector[i] = scale * real(vector[i]);
  }
};

/// Over the entries of vectors that lie row by row: those of the listed rows, or else all of them, in the hierarchy's
/// order.
struct TakeVectorRows {
  const double* from;
  std::int64_t count;  ///< of vectors
  const std::int32_t* list;
  NumberingView numbering;
  double* to;

  constexpr void operator()(std::int64_t k) const {
    to[k] = from[numbering.row_at(list == nullptr ? k / count : list[k / count]) * count + k % count];
  }
};

}  // namespace multigrid
}  // namespace krylith::detail
