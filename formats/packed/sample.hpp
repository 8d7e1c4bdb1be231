#pragma once

#include <vector>

#include "core/loops/loops.hpp"
#include "core/numbers/hash.hpp"
#include "formats/conversion/canonical.hpp"
#include "formats/packed/layouts.hpp"

// A fixed sample of a matrix's entries, from which the host judges the encodings.

namespace krylith::detail::packed {

struct SampledEntry {
  std::int32_t row;
  std::int32_t column;
  bool symmetric;  ///< a_ij = a_ji, or it lies on the main diagonal
  bool hermitian;
  std::int16_t padding = 0;  ///< named, so that every byte copied to the host has been written
};

using Sample = std::vector<SampledEntry>;

/// Over samples: one entry at random from each of `count` equal runs.
template <class T>
struct TakeSample {
  SortedRows A;
  SortedValues<T> values;
  std::int64_t count;
  SampledEntry* sample;

  KRYLITH_PORTABLE void operator()(std::int64_t s) const {
    const std::int64_t nnz = A.offsets[A.rows];
    const std::int64_t first = s * nnz / count;
    const auto k = static_cast<std::int32_t>(first + mix(s) % ((s + 1) * nnz / count - first));
    const auto i = static_cast<std::int32_t>(lower_bound(A.offsets + 1, std::int64_t{0}, A.rows, k + 1));
    const std::int32_t j = A.columns[k];
    const T image = values[j < A.rows ? A.find(j, i) : -1];
    sample[s] = {i, j, i == j || values[k] == image, i == j || values[k] == conj(image)};
  }
};

template <class T>
Sample take_sample(const CanonicalPattern& source, const T* values) {
  // A sample costs as much as packing some 20 entries. The fewest still hit each of 100 diagonals 20 times.
  const std::int64_t nnz = source.pattern().nnz();
  const std::int64_t count = std::min(nnz, std::clamp<std::int64_t>(nnz / 128, 1 << 11, 1 << 15));
  auto sample = Array<SampledEntry>::uninitialized(source.executor(), count);
  for_each(source.executor(), count, TakeSample<T>{source.rows(), source.values(values), count, sample.data()});
  return sample.to_vector();
}

}  // namespace krylith::detail::packed
