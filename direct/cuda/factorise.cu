#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "core/interruption.hpp"
#include "direct/cuda/blas.hpp"
#include "direct/cuda/update.cuh"
#include "direct/numeric/assembly.hpp"
#include "direct/numeric/numerical_factors.hpp"

// Each step is one launch for a whole batch. A grid has the fronts along x, shares each one's work along y, and has the
// sides along z. Only the largest updates go to cuBLAS, one front at a time.

namespace krylith::detail::multifrontal::on_gpu {
namespace {

/// From this many rows on, an update through a whole strip is cuBLAS's.
struct Large {
  std::int32_t rows;

  constexpr bool takes(const Update& update) const {
    return update.rows >= rows && update.columns >= strip_width && update.depth >= strip_width;
  }
};

template <class F>
__global__ void __launch_bounds__(cuda::block_size)
    assemble_fronts(FactorsView<F> factors, const std::int32_t* batch, MatrixView<Wide<F>> B, Large large) {
  const Front front = factors.tree.fronts[batch[blockIdx.x]];
  const cuda::Team warp(cuda::warp_size);
  constexpr int warps = cuda::block_size / cuda::warp_size;
  for (std::int32_t j = blockIdx.y * warps + warp.in_block(); j < front.rows; j += gridDim.y * warps)
    assemble_column(warp, factors, B, front, blockIdx.z, j, /*clears_strip=*/front.rows >= large.rows);
}

/// A warp for each column.
struct BlockGrid {
  static constexpr int rows = cuda::warp_size;
  static constexpr int columns = 16;
  int row;
  int column;

  __device__ void sync() const { __syncthreads(); }
  __device__ bool any(bool holds) const { return __any_sync(cuda::whole_warp, holds) != 0; }
};

template <class F>
__global__ void __launch_bounds__(BlockGrid::rows* BlockGrid::columns)
    factorise_blocks(FactorsView<F> factors, const std::int32_t* batch, std::int32_t step, Pivoting pivoting) {
  __shared__ cuda::Uninitialized<PivotBlock<F>, 1> block;
  const Front front = factors.tree.fronts[batch[blockIdx.x]];
  block[0].factorise(BlockGrid{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y)}, factors, front, step,
                     pivoting);
}

constexpr int rows_a_block = 64;

/// A thread for each row.
template <class F>
__global__ void __launch_bounds__(rows_a_block)
    solve_below_blocks(FactorsView<F> factors, const std::int32_t* batch, std::int32_t step) {
  __shared__ cuda::Uninitialized<F, block_width * block_width> inverse;
  __shared__ cuda::Uninitialized<F, block_width> inverse_pivots;
  const Front front = factors.tree.fronts[batch[blockIdx.x]];
  const std::int32_t first = step * block_width;
  const int n = min(front.pivots - first, block_width);
  const std::int32_t top = first + n + blockIdx.y * rows_a_block;
  if (top >= front.rows) return;

  const Trapezoid<F> own = factors.panel(front, blockIdx.z);
  const std::int64_t pitch = own.pitch(first);
  const F* const block = factors.panel(front, factors.opposite(blockIdx.z)).column(first) + first;
#pragma unroll
  for (int k = 0; k < block_width * block_width; k += rows_a_block) {
    const int i = (k + threadIdx.x) % block_width;
    const int j = (k + threadIdx.x) / block_width;
    inverse[k + threadIdx.x] = i < n && j < n ? factors.mirrored(block[i + j * pitch]) : F{0};
  }
  if (threadIdx.x < n) inverse_pivots[threadIdx.x] = F{1} / factors.pivot(front.first + first + threadIdx.x);
  __syncthreads();

  for (std::int32_t row = top + threadIdx.x; row < front.rows; row += gridDim.y * rows_a_block) {
    F* const entries = own.column(first) + row;
    F old[block_width];
#pragma unroll
    for (int j = 0; j < block_width; ++j) old[j] = j < n ? entries[j * pitch] : F{0};
    constexpr int together = 4;
    for (int i = 0; i < n; i += together) {
      F sums[together] = {};
#pragma unroll
      for (int j = 0; j < block_width; ++j) {
#pragma unroll
        for (int k = 0; k < together; ++k) sums[k] += old[j] * inverse[i + k + j * block_width];
      }
      for_each_below<together>(n - i, [&](int k) { entries[(i + k) * pitch] = inverse_pivots[i + k] * sums[k]; });
    }
  }
}

constexpr std::int32_t tiles_in(const Update& update) {
  return ceil_div(update.rows, +tile_size) * ceil_div(update.columns, +tile_size);
}

template <class F>
__global__ void __launch_bounds__(tile_threads, sizeof(F) > 8 ? 1 : 3)
    update_fronts(FactorsView<F> factors, const std::int32_t* batch, std::int32_t step, Large large) {
  __shared__ cuda::Uninitialized<F, 2 * sizeof(typename TileUpdate<F>::Slab) / sizeof(F)> memory;
  auto* const slabs = reinterpret_cast<typename TileUpdate<F>::Slab*>(&memory[0]);
  const Front front = factors.tree.fronts[batch[blockIdx.x]];
  const Update update = Update::at(front, step);
  if (update.columns == 0 || large.takes(update)) return;
  const std::int32_t down = ceil_div(update.rows, +tile_size);
  for (std::int32_t tile = blockIdx.y; tile < tiles_in(update); tile += gridDim.y) {
    const std::int32_t i = tile % down * tile_size;
    const std::int32_t j = tile / down * tile_size;
    if (i >= j) TileUpdate<F>(slabs[0], slabs[1]).run(factors, front, update, blockIdx.z, i, j);
  }
}

/// Over the entries of a strip of U, from row `top` down: a copy of them times D.
template <class F>
struct ScaleStrip {
  FactorsView<F> factors;
  const F* top;
  std::int32_t pitch;
  std::int32_t rows;
  std::int32_t first_pivot;
  F* scaled;

  __device__ void operator()(std::int64_t k) const {
    const auto j = static_cast<std::int32_t>(k / rows);
    scaled[k] = factors.pivot(first_pivot + j) * factors.mirrored(top[k + std::int64_t{j} * (pitch - rows)]);
  }
};

/// The kernels for one batch after another.
template <class F>
class BatchKernels {
 public:
  BatchKernels(const Tree& tree, const FactorsView<F>& factors, const MatrixView<Wide<F>>& B, Pivoting pivoting)
      : tree_(tree),
        exec_(tree.executor()),
        factors_(factors),
        B_(B),
        pivoting_(pivoting),
        // Loading cuBLAS takes longer than all of a small factorisation.
        large_{tree.schedule.multiplications > 5e11 ? 4096 : INT32_MAX},
        scaled_(Array<F>::uninitialized(exec_, 0)) {}

  void run(std::int32_t index) {
    batch_ = tree_.schedule.batch(index);
    on_device_ = tree_.batched.data() + tree_.schedule.batches.begin(index);
    eliminate(*this, front(0).pivots);
  }

  void assemble() {
    const std::int32_t rows = most(batch_.size(), [](const Front& one) { return one.rows; });
    cuda::launch(exec_, {.blocks = grid(batch_.size(), ceil_div(rows, cuda::block_size / cuda::warp_size))},
                 assemble_fronts<F>, factors_, on_device_, B_, large_);
  }

  void factorise_block(std::int32_t step) {
    cuda::launch(exec_, {.blocks = dim3(active(step)), .threads = dim3(BlockGrid::rows, BlockGrid::columns)},
                 factorise_blocks<F>, factors_, on_device_, step, pivoting_);
  }

  void solve_below_block(std::int32_t step) {
    const std::int32_t rows =
        most(active(step), [&](const Front& one) { return one.rows - std::min(one.pivots, (step + 1) * block_width); });
    if (rows == 0) return;
    cuda::launch(exec_, {.blocks = grid(active(step), ceil_div(rows, rows_a_block)), .threads = dim3(rows_a_block)},
                 solve_below_blocks<F>, factors_, on_device_, step);
  }

  void update(std::int32_t step) {
    const std::size_t fronts = active(step + 1);
    std::int32_t tiles = 0;
    double work = 0;
    for (std::size_t f = 0; f < fronts; ++f) {
      const Update update = Update::at(front(f), step);
      if (large_.takes(update)) {
        for (int side = 0; side < factors_.sides(); ++side) update_by_library(front(f), update, side);
      } else {
        tiles = std::max(tiles, tiles_in(update));
        work += update.multiplications();
      }
    }
    if (tiles == 0) return;
    cuda::launch(exec_, {.blocks = grid(fronts, tiles), .threads = dim3(tile_threads)}, update_fronts<F>, factors_,
                 on_device_, step, large_);
    count(work);
  }

 private:
  const Front& front(std::size_t index) const { return tree_.schedule.fronts[batch_[index]]; }

  /// How many fronts have that block.
  unsigned active(std::int32_t step) const {
    const auto has_it = [&](std::int32_t f) { return tree_.schedule.fronts[f].pivots > step * block_width; };
    return static_cast<unsigned>(std::ranges::partition_point(batch_, has_it) - batch_.begin());
  }

  template <class Size>
  std::int32_t most(std::size_t fronts, const Size& size) const {
    std::int32_t largest = 0;
    for (std::size_t f = 0; f < fronts; ++f) largest = std::max(largest, size(front(f)));
    return largest;
  }

  /// The more fronts there are, the fewer blocks each gets, since most would find nothing to do.
  dim3 grid(std::size_t fronts, std::int32_t most_parts) const {
    const auto share = static_cast<std::int32_t>(std::max<std::size_t>(65535 / fronts, 3)) | 1;
    return {static_cast<unsigned>(fronts), static_cast<unsigned>(std::min(most_parts, share)),
            static_cast<unsigned>(factors_.sides())};
  }

  void update_by_library(const Front& one, const Update& update, int side) {
    const Trapezoid<F> target = update.target(factors_, one, side);
    const Trapezoid<F> left = factors_.panel(one, side);
    const Trapezoid<F> right = factors_.panel(one, factors_.opposite(side));
    const std::int32_t top = update.top(one);
    const std::int32_t end = update.first_source + update.depth;
    if (const std::int64_t size = std::int64_t{update.columns} * strip_width; scaled_.size() < size)
      scaled_ = Array<F>::uninitialized(exec_, size);
    for (std::int32_t source = update.first_source; source < end; source += strip_width) {
      const std::int32_t depth = std::min(end - source, +strip_width);
      cuda::for_each(exec_, std::int64_t{update.columns} * depth,
                     ScaleStrip<F>{factors_, right.column(source) + top, right.pitch(source), update.columns,
                                   one.first + source, scaled_.data()});
      for (std::int32_t j = 0; j < update.columns; j += strip_width) {
        const std::int32_t diagonal = update.first + j;
        subtract_product<F>(exec_, {update.rows - j, std::min(update.columns - j, +strip_width), depth,
                                    left.column(source) + top + j, left.pitch(source), scaled_.data() + j,
                                    update.columns, target.column(diagonal) + diagonal, target.pitch(diagonal)});
      }
      count(update.multiplications() * depth / update.depth / factors_.sides());
    }
  }

  /// The host waits now and then, so that it can report progress and be interrupted.
  void count(double multiplications) {
    done_ += multiplications;
    if (done_ - reported_ < 2e11) return;
    exec_.synchronize();
    reported_ = done_;
    note_progress(done_ / tree_.schedule.multiplications);
    interruption_point();
  }

  const Tree& tree_;
  Executor exec_;
  FactorsView<F> factors_;
  MatrixView<Wide<F>> B_;
  Pivoting pivoting_;
  Large large_;
  Array<F> scaled_;
  std::span<const std::int32_t> batch_;
  const std::int32_t* on_device_ = nullptr;
  double done_ = 0;
  double reported_ = 0;
};

}  // namespace

template <class F>
void factorise(const Tree& tree, FactorsView<F> factors, const MatrixView<Wide<F>>& B, Pivoting pivoting) {
  BatchKernels<F> kernels(tree, factors, B, pivoting);
  for (std::int32_t b = 0; b < tree.schedule.batches.rows(); ++b) kernels.run(b);
}

#define KRYLITH_INSTANTIATE(T) \
  template void factorise(const Tree&, FactorsView<Native<T>>, const MatrixView<Wide<Native<T>>>&, Pivoting);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal::on_gpu
