#pragma once

#include <limits>

#include "core/loops/teams.hpp"
#include "core/operator/row_statistics.hpp"
#include "formats/inspection.hpp"

namespace krylith::detail {

/// Over rows, by teams. See Entries::weigh_rows. It runs before every solve, so it reads the matrix only once.
template <class T, class View, class Numbers = SameNumbers>
struct WeighRows {
  using Sums = RowStatistics;
  View A;
  double* weights;
  Numbers in_whole = {};  ///< for a view of one rank's rows

  /// Beside a row's size, a tie below this can leave an eigenvalue far below the rest, unless it is only rounding.
  static constexpr double weak = 1e-5;
  static constexpr double rounding = (std::is_same_v<Real<T>, float> ? 16 : 256) * epsilon<T>;

  static constexpr double largest_double = std::numeric_limits<double>::max();

  struct Totals {
    double size = 0;
    double least = largest_double;  ///< of the magnitudes above `ignored`
    double lower = 0;
    double upper = 0;
    double squares = 0;  ///< of the entries times `factor`
    double moment = 0;   ///< of the entries about the diagonal
    Wide<T> diagonal = 0;
    Wide<T> sum = 0;

    constexpr void operator+=(const Totals& other) {
      size = other.size > size ? other.size : size;
      least = other.least < least ? other.least : least;
      lower += other.lower;
      upper += other.upper;
      squares += other.squares;
      moment += other.moment;
      diagonal += other.diagonal;
      sum += other.sum;
    }
  };

  template <class Team>
  KRYLITH_PORTABLE Totals totals(const Team& team, std::int64_t position, double ignored, double factor) const {
    const auto row = A.row(position);
    const std::int64_t i = in_whole(A.target(position));
    Totals totals;
    KRYLITH_UNROLL_FOUR
    for (auto k = static_cast<decltype(row.length)>(team.lane); k < row.length; k += team.size) {
      const auto column = row.column(k);
      const Wide<T> stored = wide(A.values[row.slot(k)]);  // even of padding, so that no load waits for another
      const Wide<T> value = column < 0 ? Wide<T>{0} : stored;
      const std::int64_t offset = column < 0 ? 0 : in_whole(column) - i;
      const double a = magnitude(value);
      totals += {a,
                 a > ignored ? a : largest_double,
                 offset < 0 ? a : 0,
                 offset > 0 ? a : 0,
                 squared(factor * a),
                 static_cast<double>(offset) * real(value),
                 offset == 0 ? value : Wide<T>{0},
                 value};
    }
    return team.total(totals);
  }

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t position, bool counts, Sums& sums) const {
    Totals row = totals(team, position, 0, 1);
    const double weight = row.size == 0 ? 0 : (1 / row.size < largest_double ? 1 / row.size : largest_double);
    const double noise = rounding * row.size;
    // Only now is it known which entries are rounding, and whether squares stay in range.
    const bool needs_more = row.least <= noise || weight > 1e150 || row.size > 1e150;
    if (team.any(needs_more)) {
      row = totals(team, position, noise, weight);
    } else {
      row.squares *= squared(weight);
    }
    if (!counts) return;

    const double sign = real(row.diagonal) < 0 ? -1 : 1;
    const double leak = magnitude(row.sum);
    const double ties = row.lower + row.upper;
    const double positive_ties = (ties + sign * real(row.sum - row.diagonal)) / 2;
    const bool leaks = leak > noise;
    const bool gains = sign * real(row.sum) < -noise;
    const bool is_inner = leak < weak * row.size;
    weights[A.target(position)] = weight;
    sums.sizes.add(row.size);
    sums.weights.add(weight);
    sums.squares += row.squares;
    sums.leak += weight * leak;
    sums.positive_ties += weight * positive_ties;
    sums.empty += row.size == 0;
    sums.dominant += ties < 0.99 * magnitude(row.diagonal);
    sums.regular += magnitude(row.diagonal) >= row.size && row.least >= weak * row.size && !(leaks && is_inner);
    sums.positive += real(row.diagonal) > 0;
    sums.lower += row.lower > 0;
    sums.upper += row.upper > 0;
    sums.leaking += leaks;
    sums.gaining += gains;
    sums.deficient += gains && positive_ties <= noise;
    sums.drifting_up += is_inner && sign * row.moment < -noise;
    sums.drifting_down += is_inner && sign * row.moment > noise;
  }
};

}  // namespace krylith::detail
