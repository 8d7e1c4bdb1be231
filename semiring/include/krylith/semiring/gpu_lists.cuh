#pragma once

#include <bit>
#include <cstdint>

#include "krylith/semiring/gpu_teams.cuh"

// The kernels of packed storage. A launch is a wave, with one block on each multiprocessor. A team takes a list, and
// keeps its slots in shared memory. No thread touches another's, so there are no barriers and no conflicts of banks.

namespace krylith::detail::semiring::gpu {

/// Fewer for a large part, so that a list has ten slots or so. With less, its last quad would be much of it.
template <class Lane>
inline constexpr int list_threads =
    sizeof(typename Lane::Part) <= 32 ? 512 : (sizeof(typename Lane::Part) <= 64 ? 256 : 128);

/// A thread's part of a list's slots.
template <class Lane>
class Slots {
 public:
  __device__ Slots() {
    extern __shared__ __align__(128) std::byte slot_memory[];
    first_ = reinterpret_cast<Lane::Part*>(slot_memory) + threadIdx.x;
  }

  __device__ Lane::Part& operator[](int slot) const { return first_[std::ptrdiff_t{slot} * list_threads<Lane>]; }

 private:
  Lane::Part* first_;
};

/// This thread's list, or -1.
template <class Lane>
__device__ std::int64_t own_list(const Lists& A, std::int64_t wave) {
  constexpr int teams = list_threads<Lane> / Lane::parts;
  const int team = static_cast<int>(threadIdx.x) / Lane::parts;
  const int in_wave = static_cast<int>(blockIdx.x) * teams + team;
  return team < teams && in_wave < A.per_wave ? wave * A.per_wave + in_wave : -1;
}

/// A few quads of a list that follow one another.
template <int quads>
struct Batch {
  static constexpr int size = quads * Quad::size;
  std::int64_t first;
  std::array<Quad, quads> loaded;

  /// They are read once, and so mustn't push x out of the cache.
  __device__ static Batch load(const Lists& A, std::int64_t first, std::int64_t end) {
    return {first, array_of<quads>([&](int i) {
              const std::int64_t quad = first + std::int64_t{i} * Lists::slice;
              if (quad >= end) return Lists::empty_quad();
              return std::bit_cast<Quad>(__ldcs(reinterpret_cast<const uint4*>(A.quads + quad)));
            })};
  }

  constexpr std::uint32_t entry(int i) const { return loaded[i / Quad::size].entries[i % Quad::size]; }
  constexpr std::int64_t index(int i) const {
    return (first + std::int64_t{i} / Quad::size * Lists::slice) * Quad::size + i % Quad::size;
  }
};

/// Calls take(batch) for each batch of a list, with the next on its way.
template <class Batch, class Take>
__device__ __forceinline__ void for_each_batch(const Lists& A, Lists::Range range, const Take& take) {
  for (Batch batch = Batch::load(A, range.first, range.end); batch.first < range.end;) {
    const Batch next = Batch::load(A, batch.first + Batch::size / Quad::size * Lists::slice, range.end);
    take(batch);
    batch = next;
  }
}

template <class Lane>
__global__ void __launch_bounds__(list_threads<Lane>, 1)
    gather_lists(const __grid_constant__ typename Lane::Whole operands, Lists A, std::int64_t wave) {
  constexpr int reads = reads_in_flight<typename Lane::Part>;
  using Entries = Batch<(reads + Quad::size - 1) / Quad::size>;
  const std::int64_t list = own_list<Lane>(A, wave);
  if (list < 0) return;
  const Lane lane(operands, threadIdx.x % Lane::parts);
  const Slots<Lane> sums;

  for (int slot = 0; slot < A.slots; ++slot) sums[slot] = lane.identity();
  for_each_batch<Entries>(A, A.range(list), [&](const Entries& batch) {
#pragma unroll
    for (int done = 0; done < Entries::size; done += reads) {
      const auto terms = array_of<reads>([&](int i) {
        const std::uint32_t entry = batch.entry(done + i);
        if (entry == Lists::padding) return lane.identity();
        return lane.times(batch.index(done + i), lane.x(A.column_of(entry)));
      });
#pragma unroll
      for (int i = 0; i < reads; ++i) {
        const std::uint32_t entry = batch.entry(done + i);
        if (entry != Lists::padding) sums[A.slot_of(entry)] = lane.plus(sums[A.slot_of(entry)], terms[i]);
      }
    }
  });
  for (int slot = 0; slot < A.slots; ++slot) lane.deliver(A.targets[A.place(list, slot)], sums[slot]);
}

template <class Lane>
__global__ void __launch_bounds__(list_threads<Lane>, 1)
    scatter_lists(const __grid_constant__ typename Lane::Whole operands, Lists A, std::int64_t wave) {
  const std::int64_t list = own_list<Lane>(A, wave);
  if (list < 0) return;
  const Lane lane(operands, threadIdx.x % Lane::parts);
  const Slots<Lane> factors;

  for (int slot = 0; slot < A.slots; ++slot) factors[slot] = lane.x_of_slot(A.targets[A.place(list, slot)]);
  for_each_batch<Batch<1>>(A, A.range(list), [&](const Batch<1>& batch) {
#pragma unroll
    for (int i = 0; i < Quad::size; ++i) {
      const std::uint32_t entry = batch.entry(i);
      if (entry == Lists::padding) continue;
      add_atomically(lane, A.column_of(entry), lane.times(batch.index(i), factors[A.slot_of(entry)]));
    }
  });
}

}  // namespace krylith::detail::semiring::gpu
