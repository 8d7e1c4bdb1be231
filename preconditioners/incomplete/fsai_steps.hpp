#pragma once

#include "core/memory/strided.hpp"
#include "formats/conversion/canonical.hpp"

// The factor G of Kolotilina and Yeremin (1993). Its row i is the last row of the inverse Cholesky factor of the
// principal submatrix of A on that row's columns.

namespace krylith::detail {

inline constexpr int longest_fsai_row = 32;

struct FsaiRowLength {
  SortedRows A;

  constexpr std::int32_t operator()(std::int32_t i) const {
    const std::int32_t left = A.lower_bound(i, i) - A.offsets[i];
    return left < longest_fsai_row ? left + 1 : longest_fsai_row;
  }
};

/// Over rows: the strongest of the columns left of the diagonal, in order, and then the diagonal.
template <class T>
struct ChooseColumns {
  SortedRows A;
  SortedValues<T> values;
  const T* diagonal;
  const std::int32_t* offsets;
  std::int32_t* columns;

  KRYLITH_PORTABLE double strength(std::int32_t k) const {
    return magnitude(values[k]) / std::sqrt(magnitude(diagonal[A.columns[k]]));
  }

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    std::int32_t* const kept = columns + offsets[i];  // entries of A at first
    const int room = offsets[i + 1] - offsets[i] - 1;
    for (int p = 0; p < room; ++p) kept[p] = A.offsets[i] + p;
    for (std::int32_t k = A.offsets[i] + room; k < A.offsets[i + 1] && A.columns[k] < i; ++k) {
      kept[room] = k;
      int weakest = 0;
      for (int p = 1; p <= room; ++p) weakest = strength(kept[p]) < strength(kept[weakest]) ? p : weakest;
      for (int p = weakest; p < room; ++p) kept[p] = kept[p + 1];
    }
    for (int p = 0; p < room; ++p) kept[p] = A.columns[kept[p]];
    kept[room] = static_cast<std::int32_t>(i);
  }
};

/// Over a batch of rows. If a row's submatrix isn't definite, the row is flagged, and only scales by the diagonal.
template <class T>
struct SolveFsaiRows {
  using Sums = Flagged;
  using W = Wide<T>;
  SortedRows A;
  SortedValues<T> values;
  double sign;  ///< of a definite A
  SortedRows G;
  T* g;
  std::int64_t first;
  Block<W> scratch;  ///< a row of it for each row in the batch

  static constexpr int triangle(int rows) { return rows * (rows + 1) / 2; }

  KRYLITH_PORTABLE void operator()(std::int64_t position, Sums& sums) const {
    const std::int64_t i = first + position;
    const int last = G.offsets[i + 1] - G.offsets[i] - 1;
    const auto L = [&](int p, int q) -> W& { return scratch(position, triangle(p) + q); };
    T* const row = g + G.offsets[i];
    if (!factorise(G.columns + G.offsets[i], last, L)) {
      sums.add(i);
      const auto root = static_cast<Real<T>>(1 / std::sqrt(magnitude(values[A.find(i, i)])));
      for (int p = 0; p <= last; ++p) row[p] = p < last ? 0 : (is_finite(root) ? root : 1);
      return;
    }
    // Solves g L = (0, ..., 0, 1) in the place of L's diagonal.
    for (int q = last; q >= 0; --q) {
      W sum = q == last ? 1 : 0;
      for (int p = q + 1; p <= last; ++p) sum -= L(p, p) * L(p, q);
      L(q, q) = sum / real(L(q, q));
      row[q] = static_cast<T>(L(q, q));
    }
  }

  template <class Factor>
  KRYLITH_PORTABLE bool factorise(const std::int32_t* columns, int last, const Factor& L) const {
    for (int p = 0; p <= last; ++p) {
      for (int q = 0; q <= p; ++q) {
        const W a = sign * wide(values[A.find(columns[p], columns[q])]);
        W sum = a;
        for (int k = 0; k < q; ++k) sum -= L(p, k) * conj(L(q, k));
        if (q == p && !(real(sum) > 64 * epsilon<double> * magnitude(a))) return false;
        L(p, q) = q < p ? sum / real(L(q, q)) : W{std::sqrt(real(sum))};
      }
    }
    return true;
  }
};

}  // namespace krylith::detail
