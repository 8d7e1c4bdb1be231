#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "core/hash.hpp"
#include "core/sums.hpp"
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

/// Over rows.
template <class T, class View>
struct CopyDiagonal {
  View A;
  T* diagonal;

  KRYLITH_PORTABLE void operator()(std::int64_t position) const {
    const std::int64_t i = A.target(position);
    T sum = 0;
    for_each_in_row(A, position, [&](std::int64_t j, const T& value) {
      if (j == i) sum += value;
    });
    diagonal[i] = sum;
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

/// See Profile.
struct Probes {
  std::array<double, 2> defects{};
  double sum_of_squares = 0;  ///< of the terms in one defect
  std::int64_t signs = 0;     ///< of the diagonal
  std::int64_t diffusive = 0;
  std::int64_t leaking = 0;
  double leak = 0;

  constexpr void operator+=(const Probes& other) {
    defects[0] += other.defects[0];
    defects[1] += other.defects[1];
    sum_of_squares += other.sum_of_squares;
    signs += other.signs;
    diffusive += other.diffusive;
    leaking += other.leaking;
    leak += other.leak;
  }
};

/// Over rows. Sums the entries with hashed weights, under which a_ij and a_ji cancel if they are conjugates. That tests
/// for a Hermitian matrix in one pass, with no transpose. Entries are scaled by the diagonal, so that no row hides
/// others.
template <class T, class View>
struct ProbeRows {
  using Sums = Probes;
  static constexpr bool walks_rows = true;
  View A;
  const T* diagonal;

  KRYLITH_PORTABLE double scale(std::int64_t row) const {
    return diagonal[row] == T{0} ? 1 : 1 / std::sqrt(magnitude(diagonal[row]));
  }

  KRYLITH_PORTABLE void operator()(std::int64_t position, Sums& sums) const {
    const std::int64_t i = A.target(position);
    const double sign = (real(diagonal[i]) > 0) - (real(diagonal[i]) < 0);
    Wide<T> row_sum = 0;
    double opposed = 0;
    const double row_scale = scale(i);
    for_each_in_row(A, position, [&](std::int64_t j, T value) {
      const Wide<T> a = scale(j) * (row_scale * wide(value));
      const double side = i < j ? 1 : (i > j ? -1 : 0);
      std::uint64_t bits = i < j ? hash(i, j) : hash(j, i);
      for (double& defect : sums.defects) {
        defect += (2 * to_unit_interval(bits = mix(bits)) - 1) * side * real(a);
        if constexpr (is_complex<T>) defect += (2 * to_unit_interval(bits = mix(bits)) - 1) * imag(a);
      }
      sums.sum_of_squares += squared(a);
      row_sum += wide(value);
      if (j != i && sign * real(value) < 0) opposed -= sign * real(value);
    });
    const double size = magnitude(diagonal[i]);
    const double leak = magnitude(row_sum) < size ? magnitude(row_sum) / size : 1;
    sums.signs += static_cast<std::int64_t>(sign);
    sums.diffusive += sign * real(row_sum) > -size / 16 && opposed < 2 * size;
    sums.leaking += leak > 1e-3;
    sums.leak += leak;
  }
};

}  // namespace krylith::detail
