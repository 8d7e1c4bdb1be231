#pragma once

#include "core/cuda/teams.cuh"
#include "preconditioners/amg/galerkin/summed_rows.hpp"

namespace krylith::detail::multigrid {

/// A row's hash table in shared memory, with the interface of cpu/row_table.hpp.
template <bool HasSums>
class SharedTable {
 public:
  static constexpr bool must_note = false;

  /// A warp waits for its longest probe, so a table is kept sparse while that costs little memory.
  static constexpr int slots_for(int longest) {
    return std::max(longest + longest / 4, HasSums ? std::min(3 * longest, 256) : 0) + 1;
  }
  static constexpr int words_for(int longest) {
    return (HasSums ? 3 : 1) * slots_for(longest) + (HasSums ? longest : 1);
  }

  /// The group is the threads that share the row: the team, or a block of several warps.
  __device__ SharedTable(const cuda::Team& team, const cuda::Team& group, int* words, int longest)
      : team_(team), group_(group), keys_(words), slots_(slots_for(longest)) {}

  __device__ const cuda::Team& group() const { return group_; }

  __device__ void open(int length, int commonest) {
    commonest_ = commonest;
    slots_ = min(slots_, 4 * length + 1);
#pragma unroll 1
    for (int slot = group_.lane; slot < slots_; slot += group_.size) {
      keys_[slot] = no_column;
      if constexpr (HasSums) low()[slot] = high()[slot] = 0;
    }
    if (!HasSums && group_.lane == 0) keys_[slots_] = 0;
    sync_group();
  }

  __device__ void note(int column) { claim(claimed_ > longest_row ? +no_column : column); }

  __device__ int count() const {
    const int of_team = team_.sum(claimed_);
    if (team_.lane == 0) atomicAdd(keys_ + slots_, of_team);
    sync_group();
    return keys_[slots_];
  }

  /// Lanes would queue for the commonest column, so each sums its own terms there.
  __device__ void add(int column, std::int64_t term) {
    const bool is_commonest = column == commonest_;
    own_sum_ += is_commonest ? term : 0;
    has_own_sum_ = has_own_sum_ || is_commonest;
    add_to_slot(is_commonest ? no_column : column, term);
  }

  __device__ bool close(int* columns) {
    const std::int64_t sum = team_.sum(own_sum_);
    int holders = 0;
    add_to_slot(team_.enlist(has_own_sum_, holders) == 0 && has_own_sum_ ? commonest_ : no_column, sum);
    sync_group();
    if (group_.lane >= team_.size) return false;
    if (columns != nullptr) write_in_order(columns);
    return true;
  }

  __device__ std::int64_t take(int column) const {
    int slot = home_of(column);
    while (keys_[slot] != column) slot = after(slot);
    return static_cast<std::int64_t>(std::uint64_t{high()[slot]} << 32U | low()[slot]);
  }

 private:
  __device__ unsigned* low() const { return reinterpret_cast<unsigned*>(keys_) + slots_; }
  __device__ unsigned* high() const { return low() + slots_; }
  __device__ int home_of(int column) const { return static_cast<int>(__umulhi(column * 0x9e3779b1U, slots_)); }
  __device__ int key_in(int slot) const { return static_cast<volatile int*>(keys_)[slot]; }
  __device__ int after(int slot) const { return slot + 1 == slots_ ? 0 : slot + 1; }
  __device__ void sync_group() const { group_.size > team_.size ? __syncthreads() : team_.sync(); }

  /// The column's slot. A vacant one holds `no_column`. The whole warp goes round together, or it would stay split.
  __device__ int claim(int column) {
    int slot = home_of(column);
    int key = column == no_column ? column : key_in(slot);
#pragma unroll 1
    for (int probes = 0; team_.any(key != column); ++probes) {
      const bool takes = key == no_column && column != no_column;
      if (takes) key = atomicCAS(keys_ + slot, no_column, column);
      const bool took = takes && key == no_column;
      claimed_ += took ? 1 : 0;
      key = took ? column : key;
      slot = key == column ? slot : after(slot);
      if (key != column) key = key_in(slot);
      if (HasSums || probes < slots_) continue;
      claimed_ = longest_row + 1;  // only a count can find the table full
      break;
    }
    return slot;
  }

  /// Shared memory has no 64-bit addition, but the carry of the low half can be read off its old value.
  __device__ void add_to_slot(int column, std::int64_t term) {
    const int slot = claim(column);
    if (column == no_column) return;
    const auto low_part = static_cast<unsigned>(term);
    const unsigned carry = atomicAdd(low() + slot, low_part) + low_part < low_part ? 1 : 0;
    atomicAdd(high() + slot, static_cast<unsigned>(term >> 32) + carry);
  }

  __device__ void write_in_order(int* columns) const {
    int* const list = reinterpret_cast<int*>(high()) + slots_;
    int length = 0;
    for (int slot = team_.lane; team_.any(slot < slots_); slot += team_.size) {
      const int key = slot < slots_ ? keys_[slot] : no_column;
      const int place = team_.enlist(key != no_column, length);
      if (key != no_column) list[place] = key;
    }
    team_.sync();
    for (int k = team_.lane; k < length; k += team_.size) {
      const int key = list[k];
      int rank = 0;
      for (int other = 0; other < length; ++other) rank += list[other] < key ? 1 : 0;
      columns[rank] = key;
    }
    team_.sync();
  }

  cuda::Team team_;
  cuda::Team group_;
  int* keys_;
  int slots_;
  int claimed_ = 0;
  int commonest_ = no_column;
  std::int64_t own_sum_ = 0;
  bool has_own_sum_ = false;
};

/// `lanes` share a row: up to a warp, or the whole block.
template <class Pass>
__global__ void __launch_bounds__(cuda::max_block_size)
    sum_rows_kernel(std::int64_t rows, int lanes, int longest, Pass pass) {
  using Table = SharedTable<Pass::has_sums>;
  extern __shared__ int words[];
  const cuda::Team team(min(lanes, cuda::warp_size));
  cuda::Team group = team;
  group.lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  group.size = lanes;
  if (group.in_grid() >= rows) return;
  int first = group.in_block() * Table::words_for(longest);
  asm volatile("" : "+r"(first));  // or it is computed anew for each term
  Table table(team, group, words + first, longest);
  pass(team, table, group.in_grid());
}

template <class Pass>
void run_on_gpu(const Executor& exec, const Extent& extent, const Pass& pass) {
  constexpr int words_a_thread = 32;  // more would leave a multiprocessor half empty
  const int words = SharedTable<Pass::has_sums>::words_for(extent.longest);
  constexpr std::int64_t enough_threads = 1 << 20;
  int lanes = team_size(extent.terms_a_row, terms_a_lane);
  const auto wants_more = [&] {
    return extent.rows * lanes < enough_threads && extent.terms_a_row > terms_a_lane * lanes;
  };
  while (lanes < cuda::max_block_size && (words > words_a_thread * lanes || wants_more())) lanes *= 2;
  const int threads = std::max(lanes, 64);  // few, as a block holds its memory until its slowest row ends
  cuda::launch(exec,
               {.blocks = dim3(cuda::blocks_for(extent.rows * lanes, threads)),
                .threads = dim3(threads),
                .shared_bytes = sizeof(int) * words * (threads / lanes)},
               sum_rows_kernel<Pass>, extent.rows, lanes, extent.longest, pass);
}

}  // namespace krylith::detail::multigrid

/// Inside namespace krylith::detail::multigrid.
#define KRYLITH_COMPILE_SUMMED_ROWS(...)                                                      \
  template void run_on_gpu(const Executor&, const Extent&, const CountColumns<__VA_ARGS__>&); \
  template void run_on_gpu(const Executor&, const Extent&, const SumTerms<__VA_ARGS__>&);
