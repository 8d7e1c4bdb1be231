#pragma once

#include <array>
#include <vector>

#include "core/loops/loops.hpp"
#include "core/numbers/hash.hpp"
#include "formats/clusters/clusters.hpp"
#include "formats/conversion/canonical.hpp"
#include "formats/tiles/code.hpp"

// A fixed sample of a matrix's entries, from which the host judges the encodings.

namespace krylith::detail::packed {

struct SampledEntry {
  std::int32_t row;
  std::int32_t column;
  bool symmetric;  ///< a_ij = a_ji, or it lies on the main diagonal
  bool hermitian;
  bool pairs_symmetrically;  ///< it could share a tile's slot with a_ji
  bool pairs_as_conjugates;
  bool in_hub;
  std::array<bool, 3> padding = {};  ///< named, so that every byte copied to the host has been written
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
    const std::int32_t mirrored = j < A.rows ? A.find(j, i) : -1;
    const T value = values[k];
    const T image = values[mirrored];
    const auto pairs = [&](Mirror mirror) {
      return i != j && mirrored >= 0 && tiles::correction_for(value, image, mirror) != tiles::no_correction;
    };
    sample[s] = {i,
                 j,
                 i == j || value == image,
                 i == j || value == conj(image),
                 pairs(Mirror::symmetric),
                 pairs(Mirror::hermitian),
                 clusters::is_hub(A.offsets, i)};
  }
};

template <class T>
Sample take_sample(const CanonicalPattern& source, const T* values) {
  // The host pays for each sample. There are enough to hit a full diagonal some 100 times, or in a small matrix, to hit
  // each of 100 diagonals 20 times.
  const std::int64_t nnz = source.pattern().nnz();
  const std::int64_t wanted = std::min(nnz / 128, 96 * nnz / source.pattern().rows);
  const std::int64_t count = std::min(nnz, std::clamp<std::int64_t>(wanted, 1 << 11, 1 << 15));
  auto sample = Array<SampledEntry>::uninitialized(source.executor(), count);
  for_each(source.executor(), count, TakeSample<T>{source.rows(), source.values(values), count, sample.data()});
  return sample.to_vector();
}

}  // namespace krylith::detail::packed
