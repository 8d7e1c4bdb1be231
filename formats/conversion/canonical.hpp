#pragma once

#include <optional>

#include "core/numbers/sums.hpp"
#include "formats/conversion/pattern.hpp"

// A matrix of any format as sorted rows without repeats, whose values stay where they are.

namespace krylith::detail {

/// The pattern as kernels see it.
struct SortedRows {
  std::int64_t rows;
  const std::int32_t* offsets;
  const std::int32_t* columns;

  /// The first entry of row i at column j or beyond, or else the row's end.
  constexpr std::int32_t lower_bound(std::int64_t i, std::int64_t j) const {
    return detail::lower_bound(columns, offsets[i], offsets[i + 1], j);
  }

  /// The entry at (i, j), or -1.
  constexpr std::int32_t find(std::int64_t i, std::int64_t j) const {
    const std::int32_t k = lower_bound(i, j);
    return k < offsets[i + 1] && columns[k] == j ? k : -1;
  }
};

inline SortedRows rows_of(const CsrPattern32& pattern) {
  return {pattern.rows, pattern.offsets.data(), pattern.columns.data()};
}

/// The value of each entry of the pattern, read from the matrix's own array.
template <class T>
struct SortedValues {
  const T* values;
  const std::int32_t* places;  ///< of the sorted values; null if they lie in order
  const std::int32_t* runs;    ///< entry k is the sum of the sorted values from runs[k]; null if nothing repeats

  constexpr T sorted(std::int32_t k) const { return values[places == nullptr ? k : places[k]]; }

  /// Zero for k = -1.
  KRYLITH_PORTABLE T operator[](std::int32_t k) const {
    if (k < 0) return T{0};
    if (runs == nullptr) return sorted(k);
    T sum = sorted(runs[k]);
    for (std::int32_t repeat = runs[k] + 1; repeat < runs[k + 1]; ++repeat) sum += sorted(repeat);
    return sum;
  }
};

/// Over entries.
template <class T>
struct ReadValues {
  SortedValues<T> from;
  T* to;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const { to[k] = from[static_cast<std::int32_t>(k)]; }
};

class CanonicalPattern {
 public:
  /// Shares the arrays of a pattern that is canonical already.
  explicit CanonicalPattern(const CsrPattern32& stored);

  const Executor& executor() const { return pattern_.executor(); }
  const CsrPattern32& pattern() const { return pattern_; }
  SortedRows rows() const { return rows_of(pattern_); }

  template <class T>
  SortedValues<T> values(const T* stored) const {
    return {stored, places_ ? places_->data() : nullptr, runs_ ? runs_->data() : nullptr};
  }

  /// The values side by side: `stored` itself if they lie so already, or else a copy.
  template <Scalar T>
  Array<T> values_in_order(const Array<T>& stored) const;

 private:
  CsrPattern32 pattern_;  ///< has no sources
  std::optional<Indices> places_;
  std::optional<Indices> runs_;
};

/// Of entries: whether one doesn't repeat the one before.
struct StartsRun {
  const std::int32_t* rows;
  const std::int32_t* columns;

  constexpr bool operator()(std::int32_t k) const {
    return k == 0 || rows[k] != rows[k - 1] || columns[k] != columns[k - 1];
  }
};

/// Over rows: an insertion sort, which suits rows that are short or nearly in order. Repeats keep their order.
struct SortRows {
  SortedRows A;
  const std::int32_t* sources;  ///< may be null
  std::int32_t* columns;
  std::int32_t* places;

  constexpr void operator()(std::int64_t i) const {
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      std::int32_t to = k;
      for (; to > A.offsets[i] && columns[to - 1] > A.columns[k]; --to) {
        columns[to] = columns[to - 1];
        places[to] = places[to - 1];
      }
      columns[to] = A.columns[k];
      places[to] = sources == nullptr ? k : sources[k];
    }
  }
};

}  // namespace krylith::detail
