#pragma once

#include <array>

#include "core/numbers/hash.hpp"
#include "formats/conversion/canonical.hpp"
#include "preconditioners/amg/matrix.hpp"

// Properties of a matrix that are guessed from a sample of its rows. A wrong guess only costs iterations.

namespace krylith::detail::multigrid {

inline constexpr int largest_detected_block = 6;

struct BlockVotes {
  std::array<std::int32_t, largest_detected_block + 1> for_size{};

  constexpr void operator+=(const BlockVotes& other) {
    for (std::size_t b = 0; b < for_size.size(); ++b) for_size[b] += other.for_size[b];
  }
};

/// Over samples of rows. In a system, shifting all the unknowns of one kind exerts no force on another kind, so a row's
/// entries for each other kind cancel. Unlike dense blocks, that survives dropped zeros, and high-order scalar elements
/// don't show it.
struct VoteOnBlocks {
  using Sums = BlockVotes;
  Rows<double> A;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto i = static_cast<std::int32_t>(mix(sample / (largest_detected_block - 1)) % A.rows);
    const int b = 2 + static_cast<int>(sample % (largest_detected_block - 1));
    if (A.offsets[i + 1] - A.offsets[i] > 1024) return;
    std::array<double, largest_detected_block> of_kind{};
    double sizes = 0;
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const int kind = A.columns[k] % b;
      if (kind == i % b) continue;
      of_kind[kind] += A.values[k];
      sizes += std::abs(A.values[k]);
    }
    double left = 0;
    for (const double sum : of_kind) left += std::abs(sum);
    if (left < 1e-4 * sizes) ++sums.for_size[b];
  }
};

/// Over samples of entries.
struct CountUnmirrored {
  using Sums = Total;
  Rows<double> A;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto k = static_cast<std::int64_t>(mix(sample) % A.nnz);
    const auto i = lower_bound<std::int64_t>(A.offsets + 1, 0, A.rows, k + 1);
    const SortedRows rows{A.rows, A.offsets, A.columns};
    const SortedValues<double> values{A.values, nullptr, nullptr};
    const double difference = values[rows.find(A.columns[k], i)] - A.values[k];
    if (std::abs(difference) > 1e-6 * std::abs(values[rows.find(i, i)])) ++sums.value;
  }
};

/// The number of interleaved kinds of unknown.
inline int detect_block_size(const Matrix<double>& A) {
  constexpr std::int64_t rows = 256;
  if (A.nnz() == 0) return 1;
  const BlockVotes votes = reduce(A.executor(), rows * (largest_detected_block - 1), VoteOnBlocks{A.view()});
  for (int b = largest_detected_block; b > 1; --b) {
    if (A.rows() % b == 0 && votes.for_size[b] > rows / 4) return b;
  }
  return 1;
}

/// A matrix's `profile` would read every entry, at each refresh, and refuse values that a file has rounded.
inline bool looks_symmetric(const Matrix<double>& A) {
  constexpr std::int64_t entries = 4096;
  return A.nnz() == 0 || reduce(A.executor(), entries, CountUnmirrored{A.view()}).value == 0;
}

}  // namespace krylith::detail::multigrid
