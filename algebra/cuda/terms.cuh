#pragma once

#include "core/cuda/launch.cuh"
#include "formats/conversion/canonical.hpp"

// How a warp goes through the terms of a row of A B, and finds their columns in a hash table.

namespace krylith::detail::cuda::product {

inline constexpr std::int32_t none = -1;

__device__ inline int lane() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int warp() { return static_cast<int>(threadIdx.x / warp_size); }
__device__ inline unsigned earlier_lanes() { return (1U << lane()) - 1; }

/// Over this lane and the earlier ones.
__device__ inline int running_sum(int value) {
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int other = __shfl_up_sync(whole_warp, value, distance);
    if (lane() >= distance) value += other;
  }
  return value;
}

__device__ inline unsigned union_over_lanes(unsigned bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(whole_warp, bits);
#else
  for (int distance = 1; distance < warp_size; distance *= 2) bits |= __shfl_xor_sync(whole_warp, bits, distance);
  return bits;
#endif
}

/// An entry of A, and the entries of B that it multiplies.
struct Segment {
  std::int32_t a = 0;
  std::int32_t begin = 0;
  std::int32_t end = 0;
};

/// It is empty if `a` is past the end of its row.
__device__ inline Segment whole_segment(SortedRows A, SortedRows B, std::int64_t a, std::int32_t row_end) {
  if (a >= row_end) return {};
  const std::int32_t k = A.columns[a];
  return {static_cast<std::int32_t>(a), B.offsets[k], B.offsets[k + 1]};
}

/// The part in columns [low, high).
__device__ inline Segment clipped(Segment segment, SortedRows B, std::int64_t low, std::int64_t high) {
  const std::int32_t begin = lower_bound(B.columns, segment.begin, segment.end, low);
  return {segment.a, begin, lower_bound(B.columns, begin, segment.end, high)};
}

/// One for each lane, in shared memory.
struct alignas(8) Listed {
  std::int32_t a;
  std::int32_t shift;  ///< from a term's number to its entry of B
};

/// Lays the lanes' segments end to end, and deals their terms out a warp at a time, so that no lane idles whatever the
/// lengths of B's rows. A lane gets a Term from load(a, b), or Term{} if none is left. All lanes then call
/// use(term, firsts), where `firsts` has a bit for each lane at which a segment begins. The walk ends early if that
/// returns false. A Batch of loads is in flight at once.
template <int Batch, class Term, class Load, class Use>
__device__ bool for_each_term(Segment segment, Listed* list, const Load& load, const Use& use) {
  const std::int32_t length = segment.end - segment.begin;
  const std::int32_t start = running_sum(length) - length;  // distinct rows of B, so the sum fits
  const auto total = static_cast<unsigned>(__shfl_sync(whole_warp, start + length, warp_size - 1));
  const int rank = __popc(__ballot_sync(whole_warp, length > 0) & earlier_lanes());
  __syncwarp();
  if (length > 0) list[rank] = {segment.a, segment.begin - start};
  __syncwarp();

  int begun = 0;
  for (unsigned done = 0; done < total; done += Batch * warp_size) {
    Term terms[Batch] = {};
    unsigned firsts[Batch];
#pragma unroll
    for (int step = 0; step < Batch; ++step) {
      const unsigned base = done + step * warp_size;
      const unsigned ahead = start - base;
      firsts[step] = union_over_lanes(length > 0 && ahead < warp_size ? 1U << ahead : 0);
      if (base + lane() < total) {
        const Listed owner = list[begun + __popc(firsts[step] & (2 * earlier_lanes() + 1)) - 1];
        terms[step] = load(owner.a, owner.shift + static_cast<std::int32_t>(base + lane()));
      }
      begun += __popc(firsts[step]);
    }
#pragma unroll
    for (int step = 0; step < Batch; ++step) {
      if (done + step * warp_size < total && !use(terms[step], firsts[step])) return false;
    }
  }
  return true;
}

/// A warp's hash table of columns in shared memory, with quadratic probing. It must never fill up.
class ColumnTable {
 public:
  /// `slots` is aligned to 16 bytes, and `size` is a power of two from 4 on.
  __device__ ColumnTable(std::int32_t* slots, int size) : slots_(slots), mask_(size - 1) {
    for (int k = lane(); k < size / 4; k += warp_size)
      reinterpret_cast<int4*>(slots)[k] = make_int4(none, none, none, none);
    __syncwarp();
  }

  /// Whether the column is new. Lanes may insert at once.
  __device__ bool insert(std::int32_t column) const {
    for (int slot = home(column), stride = 1;; slot = (slot + stride++) & mask_) {
      const std::int32_t found = atomicCAS(slots_ + slot, none, column);
      if (found == none || found == column) return found == none;
    }
  }

  /// Inserts a column that is known to be new, and returns its slot.
  __device__ int place(std::int32_t column) const {
    int slot = home(column);
    for (int stride = 1; atomicCAS(slots_ + slot, none, column) != none; ++stride) slot = (slot + stride) & mask_;
    return slot;
  }

  /// The slot of a column that is there.
  __device__ int find(std::int32_t column) const {
    int slot = home(column);
    for (int stride = 1; slots_[slot] != column; ++stride) slot = (slot + stride) & mask_;
    return slot;
  }

 private:
  __device__ int home(std::int32_t column) const { return static_cast<int>(column * 0x9E3779B1U >> __clz(mask_)); }

  std::int32_t* slots_;
  int mask_;
};

}  // namespace krylith::detail::cuda::product
