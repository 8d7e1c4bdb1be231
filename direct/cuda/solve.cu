#include <array>

#include "core/cuda/await.cuh"
#include "core/cuda/reduction.cuh"
#include "core/instantiate.hpp"
#include "direct/numeric/numerical_factors.hpp"

// Each substitution is one launch for the whole tree. A warp takes a block of unknowns, one to a lane, and fetches each
// tile of the factors before it waits for the unknowns that the tile multiplies.

namespace krylith::detail::multifrontal::on_gpu {
namespace {

static_assert(block_width == cuda::warp_size);

template <class F, int Width>
class BlockSolver {
 public:
  using W = Wide<F>;
  using Row = std::array<W, Width>;
  using Tile = F[block_width][block_width + 1];

  struct Shared {
    Tile inverse;
    Tile transposed;
    Row known[block_width];
  };

  __device__ BlockSolver(const FactorsView<F>& factors, const Substitution<W>& vectors, Shared& shared)
      : factors_(factors),
        side_(vectors.is_transposed ? factors.opposite(0) : 0),
        b_(reinterpret_cast<Row*>(vectors.b)),
        x_(reinterpret_cast<Row*>(vectors.x)),
        y_(reinterpret_cast<Row*>(vectors.y)),
        updates_(reinterpret_cast<Row*>(vectors.updates)),
        shared_(shared),
        lane_(static_cast<int>(threadIdx.x)) {}

  __device__ void forwards(const Front& front, std::int32_t block) {
    const TreeView& tree = factors_.tree;
    const std::int32_t of_pivots = ceil_div(front.pivots, +block_width);
    const bool has_pivots = block < of_pivots;
    const std::int32_t top = has_pivots ? block * block_width : front.pivots + (block - of_pivots) * block_width;
    const int rows = min((has_pivots ? front.pivots : front.rows) - top, block_width);
    const Trapezoid<F> L = factors_.panel(front, side_);
    if (has_pivots) store(fetch(L, top, rows, top, rows), shared_.inverse);

    Row sum{};
    if (lane_ < rows) {
      if (has_pivots) sum = b_[front.first + top + lane_];
      const std::int32_t* const offsets = tree.received_offsets + front.slots() + top + lane_;
      for (std::int32_t k = offsets[0]; k < offsets[1]; ++k) {
        const Row received = cuda::await(updates_ + tree.received[k]);
        for (int c = 0; c < Width; ++c) sum[c] += received[c];
      }
    }
    for (std::int32_t left = 0; left < min(top, front.pivots); left += block_width) {
      const int columns = min(front.pivots - left, block_width);
      const Line line = fetch(L, top, rows, left, columns);
      share(lane_ < columns ? cuda::await(y_ + front.first + left + lane_) : Row{});
      subtract(sum, [&](int j) { return line[j]; });
    }
    if (has_pivots) {
      share(std::exchange(sum, Row{}));
      subtract(sum, [&](int j) { return -shared_.inverse[j][lane_]; });
    }
    if (lane_ < rows)
      cuda::publish((has_pivots ? y_ + front.first : updates_ + front.updates - front.pivots) + top + lane_, sum);
  }

  __device__ void backwards(const Front& front, std::int32_t block) {
    const std::int32_t left = block * block_width;
    const int columns = min(front.pivots - left, block_width);
    const Trapezoid<F> U = factors_.panel(front, factors_.opposite(side_));
    store(fetch(U, left, columns, left, columns), shared_.inverse);

    Row sum{};
    if (lane_ < columns) {
      const W inverse = W{1} / wide(factors_.pivot(front.first + left + lane_));
      for (int c = 0; c < Width; ++c) sum[c] = inverse * y_[front.first + left + lane_][c];
    }
    // From the bottom, whose unknowns are the first to be known.
    const std::int32_t below = left + columns;
    for (std::int32_t top = below + (ceil_div(front.rows - below, +block_width) - 1) * block_width; top >= below;
         top -= block_width) {
      const int rows = min(front.rows - top, block_width);
      const std::int32_t position = lane_ < rows ? factors_.tree.position(front, top + lane_) : 0;
      store(fetch(U, top, rows, left, columns), shared_.transposed);
      share(lane_ < rows ? cuda::await(x_ + position) : Row{});
      subtract(sum, [&](int i) { return factors_.mirrored(shared_.transposed[lane_][i]); });
    }
    share(std::exchange(sum, Row{}));
    subtract(sum, [&](int i) { return -factors_.mirrored(shared_.inverse[lane_][i]); });
    if (lane_ < columns) cuda::publish(x_ + front.first + left + lane_, sum);
  }

 private:
  using Line = std::array<F, block_width>;

  /// This lane's row of a tile, padded with zeros.
  __device__ __forceinline__ Line fetch(const Trapezoid<F>& from, std::int32_t top, int rows, std::int32_t left,
                                        int columns) const {
    const F* const first = from.column(left) + top + lane_;
    const std::int64_t pitch = from.pitch(left);
    Line line;
#pragma unroll
    for (int j = 0; j < block_width; ++j) line[j] = lane_ < rows && j < columns ? first[j * pitch] : F{0};
    return line;
  }

  __device__ __forceinline__ void store(const Line& line, Tile& tile) const {
    __syncwarp();
#pragma unroll
    for (int j = 0; j < block_width; ++j) tile[j][lane_] = line[j];
  }

  __device__ __forceinline__ void share(const Row& own) {
    __syncwarp();
    shared_.known[lane_] = own;
    __syncwarp();
  }

  /// Takes entry(j) times each shared row j from the sum. Two chains of additions halve the wait for one column.
  template <class Entry>
  __device__ __forceinline__ void subtract(Row& sum, const Entry& entry) const {
    Row odd{};
#pragma unroll
    for (int j = 0; j < block_width; ++j) {
      const W factor = wide(entry(j));
      Row& into = Width == 1 && j % 2 == 1 ? odd : sum;
#pragma unroll
      for (int c = 0; c < Width; ++c) into[c] -= factor * shared_.known[j][c];
    }
    if constexpr (Width == 1) sum[0] += odd[0];
  }

  const FactorsView<F>& factors_;
  int side_;
  const Row* b_;
  Row* x_;
  Row* y_;
  Row* updates_;
  Shared& shared_;
  int lane_;
};

template <class F, int Width, bool Forwards>
__global__ void __launch_bounds__(cuda::warp_size)
    substitute(FactorsView<F> factors, Substitution<Wide<F>> vectors, const SolveTask* tasks, std::int64_t count,
               unsigned* last_drawn) {
  if (vectors.control != nullptr && !vectors.control->wants_products()) return;
  __shared__ cuda::Uninitialized<typename BlockSolver<F, Width>::Shared, 1> shared;
  BlockSolver<F, Width> solver(factors, vectors, shared[0]);
  for (unsigned drawn = cuda::draw_task(last_drawn); drawn < count; drawn = cuda::draw_task(last_drawn)) {
    const SolveTask task = tasks[drawn];
    const Front front = factors.tree.fronts[task.front];
    if constexpr (Forwards) {
      solver.forwards(front, task.block);
    } else {
      solver.backwards(front, task.block);
    }
  }
}

template <class F, int Width>
void solve_in(const Tree& tree, const FactorsView<F>& factors, const Substitution<Wide<F>>& vectors) {
  const Executor& exec = tree.executor();
  const DeviceScope scope(exec.device());
  Wide<F>* const counters = vectors.y + tree.order.size() * Width;
  cuda::check(cudaMemsetAsync(vectors.x, 0xff, (counters + 1 - vectors.x) * sizeof(Wide<F>), exec.stream()),
              "clearing memory");
  const auto run = [&](auto kernel, const Array<SolveTask>& tasks, int counter) {
    const int blocks = cuda::resident_blocks_for(exec, kernel, tasks.size() * cuda::warp_size, cuda::warp_size);
    cuda::launch(exec, {.blocks = dim3(blocks), .threads = dim3(cuda::warp_size)}, kernel, factors, vectors,
                 tasks.data(), tasks.size(), reinterpret_cast<unsigned*>(counters) + counter);
  };
  run(substitute<F, Width, true>, tree.forwards, 0);
  run(substitute<F, Width, false>, tree.backwards, 1);
}

}  // namespace

template <class F>
void solve(const Tree& tree, const FactorsView<F>& factors, const Substitution<Wide<F>>& vectors) {
  vectors.width == 1 ? solve_in<F, 1>(tree, factors, vectors) : solve_in<F, wide_solve>(tree, factors, vectors);
}

#define KRYLITH_INSTANTIATE(T) \
  template void solve(const Tree&, const FactorsView<Native<T>>&, const Substitution<Wide<Native<T>>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal::on_gpu
