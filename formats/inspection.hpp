#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/loops/teams.hpp"
#include "core/numbers/hash.hpp"
#include "core/numbers/sums.hpp"
#include "core/operator/operator_impl.hpp"
#include "formats/layouts/csr.hpp"

// Loop bodies that look at a matrix where it lives. All allow unsorted and repeated columns.

namespace krylith::detail {

struct RowSurvey {
  Flagged decreasing;
  std::int64_t longest = 0;
  double sum_of_squares = 0;  ///< of the row lengths

  constexpr void operator+=(const RowSurvey& other) {
    decreasing += other.decreasing;
    if (other.longest > longest) longest = other.longest;
    sum_of_squares += other.sum_of_squares;
  }
};

/// Over rows.
template <class I>
struct SurveyRows {
  using Sums = RowSurvey;
  const I* offsets;

  constexpr void operator()(std::int64_t row, Sums& sums) const {
    if (std::cmp_less(offsets[row], 0) || offsets[row + 1] < offsets[row]) return sums.decreasing.add(row);
    const auto length = static_cast<std::int64_t>(offsets[row + 1] - offsets[row]);
    sums += {.decreasing = {}, .longest = length, .sum_of_squares = squared(static_cast<double>(length))};
  }
};

/// Over a list.
template <class I>
struct FindOutOfRange {
  using Sums = Flagged;
  const I* indices;
  std::int64_t limit;

  constexpr void operator()(std::int64_t k, Sums& sums) const {
    if (std::cmp_less(indices[k], 0) || std::cmp_greater_equal(indices[k], limit)) sums.add(k);
  }
};

/// The lanes that share a row in a pass over a whole matrix. Only rows whose entries lie side by side are shared, so
/// that the lanes read adjacent memory. With a hub, all rows take a whole warp, or it alone would outlast the rest.
template <class View>
int lanes_to_inspect([[maybe_unused]] const View& A, [[maybe_unused]] bool has_hubs) {
  if constexpr (requires { A.nnz; }) {
    if (has_hubs) return 32;
    return team_size(static_cast<double>(A.nnz) / static_cast<double>(std::max<std::int64_t>(A.rows, 1)), 16);
  }
  return 1;
}

/// Calls visit(column, value) for this lane's share of the row at `position`.
template <class Team, class View, class Visit>
KRYLITH_PORTABLE void for_each_in_row(const Team& team, const View& A, std::int64_t position, const Visit& visit) {
  const auto row = A.row(position);
  for (auto k = static_cast<decltype(row.length)>(team.lane); k < row.length; k += team.size) {
    if (const auto column = row.column(k); column >= 0) visit(column, A.values[row.slot(k)]);
  }
}

/// Over rows, by teams.
template <class T, class View>
struct CopyDiagonal {
  View A;
  T* diagonal;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t position) const {
    const std::int64_t i = A.target(position);
    T sum = 0;
    for_each_in_row(team, A, position, [&](std::int64_t j, const T& value) {
      if (j == i) sum += value;
    });
    sum = team.total(sum);
    if (team.lane == 0) diagonal[i] = sum;
  }
};

/// Flags the indices that aren't their own positions.
template <class I>
struct FindDisplaced {
  using Sums = Flagged;
  const I* indices;

  KRYLITH_PORTABLE void operator()(std::int64_t k, Sums& sums) const {
    if (indices[k] != k) sums.add(k);
  }
};

/// Over samples of rows. It counts those whose diagonal is under 1.25 times the rest.
template <class T, class I>
struct CountWeakDiagonals {
  using Sums = Total;
  CsrView<T, I> A;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto i = static_cast<std::int64_t>(mix(sample) % A.rows);
    T diagonal = 0;
    double rest = 0;
    for_each_in_row(A, i, [&](I j, T a) {
      if (j == i) diagonal += a;
      if (j != i) rest += magnitude(a);
    });
    sums.value += !(rest <= 0.8 * magnitude(diagonal));
  }
};

/// See Profile. Its counts are doubles, so that ranks can add them up.
struct Probes {
  std::array<double, 2> defects{};
  double sum_of_squares = 0;  ///< of the terms in one defect
  double signs = 0;           ///< of the diagonal
  double diffusive = 0;
  double irregular = 0;
  double leaking = 0;
  double leak = 0;

  constexpr void operator+=(const Probes& other) {
    defects[0] += other.defects[0];
    defects[1] += other.defects[1];
    sum_of_squares += other.sum_of_squares;
    signs += other.signs;
    diffusive += other.diffusive;
    irregular += other.irregular;
    leaking += other.leaking;
    leak += other.leak;
  }
};

template <class T>
Profile profile_from(const Probes& probes, std::int64_t order) {
  // Room for the rounding of the probes, and of an assembly that added a_ij and a_ji in different orders.
  const double tolerance = std::max(1e-12, 4 * epsilon<T>) * std::sqrt(probes.sum_of_squares);
  const auto rows = static_cast<double>(order);
  const auto share = [&](double count) { return count / std::max(rows, 1.0); };
  return {.hermitian = is_finite(tolerance) && std::hypot(probes.defects[0], probes.defects[1]) <= tolerance,
          .diagonal_sign = probes.signs == rows ? 1 : (probes.signs == -rows ? -1 : 0),
          .diffusive = is_finite(tolerance) ? share(probes.diffusive) : 0,
          .irregular = share(probes.irregular),
          .leaking = share(probes.leaking),
          .leak = share(probes.leak)};
}

struct SameNumbers {
  constexpr std::int64_t operator()(std::int64_t i) const { return i; }
};

/// Over rows, by teams. Sums the entries with hashed weights, under which a_ij and a_ji cancel if they are conjugates.
/// That tests for a Hermitian matrix in one pass, with no transpose. Entries are scaled by the diagonal, so that no row
/// hides others.
template <class T, class View, class Numbers = SameNumbers>
struct ProbeRows {
  using Sums = Probes;
  View A;
  const T* diagonal;
  Numbers in_whole = {};  ///< for a view of one rank's rows

  KRYLITH_PORTABLE double scale(std::int64_t row) const {
    return diagonal[row] == T{0} ? 1 : 1 / std::sqrt(magnitude(diagonal[row]));
  }

  struct Totals {
    Wide<T> sum = 0;
    double opposed = 0;

    constexpr void operator+=(const Totals& other) {
      sum += other.sum;
      opposed += other.opposed;
    }
  };

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t position, bool counts, Sums& sums) const {
    const std::int64_t i = A.target(position);
    const double sign = (real(diagonal[i]) > 0) - (real(diagonal[i]) < 0);
    const bool is_repeat = team.max(counts ? 1 : 0) == 0;
    const double row_scale = is_repeat ? 0 : scale(i);
    Totals own;
    for_each_in_row(team, A, position, [&](std::int64_t j, T value) {
      const Wide<T> a = scale(j) * (row_scale * wide(value));
      const std::int64_t row = in_whole(i);
      const std::int64_t column = in_whole(j);
      const double side = row < column ? 1 : (row > column ? -1 : 0);
      std::uint64_t bits = row < column ? hash(row, column) : hash(column, row);
      for (double& defect : sums.defects) {
        defect += (2 * to_unit_interval(bits = mix(bits)) - 1) * side * real(a);
        if constexpr (is_complex<T>) defect += (2 * to_unit_interval(bits = mix(bits)) - 1) * imag(a);
      }
      sums.sum_of_squares += squared(a);
      own += {wide(value), j != i && sign * real(value) < 0 ? -sign * real(value) : 0};
    });
    const auto [row_sum, opposed] = team.total(own);
    if (!counts) return;
    const double size = magnitude(diagonal[i]);
    const double leak = magnitude(row_sum) < size ? magnitude(row_sum) / size : 1;
    sums.signs += sign;
    sums.diffusive += sign * real(row_sum) > -size / 16 && opposed < 2 * size;
    sums.irregular += position > 0 && A.row(position).length != A.row(position - 1).length;
    sums.leaking += leak > 1e-3;
    sums.leak += leak;
  }
};

}  // namespace krylith::detail
