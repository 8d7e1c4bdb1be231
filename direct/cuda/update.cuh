#pragma once

#include "core/cuda/reduction.cuh"
#include "direct/numeric/front.hpp"

// The updates of a batch of fronts, in tiles of 64 x 64. Four warps take a quarter each, and hold it as the tensor
// cores do. Those multiply double on compute capability 9.0 and later, and plain arithmetic does the rest.

namespace krylith::detail::multifrontal::on_gpu {

inline constexpr int tile_size = 64;
inline constexpr int tile_depth = 16;
inline constexpr int tile_threads = 128;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
inline constexpr bool has_tensor_cores = true;
#else
inline constexpr bool has_tensor_cores = false;
#endif

template <class F>
class TileUpdate {
 public:
  /// The padding spreads four steps of the depth over the banks.
  using Slab = F[tile_depth][tile_size + 4];

  __device__ TileUpdate(Slab& left, Slab& right)
      : left_(left),
        right_(right),
        row_(static_cast<int>(threadIdx.x / 32 % 2 * 32 + threadIdx.x % 32 / 4)),
        column_(static_cast<int>(threadIdx.x / 64 * 32 + threadIdx.x % 4 * 2)) {}

  /// The tile whose corner is at (i, j) of the update.
  __device__ void run(const FactorsView<F>& factors, const Front& front, const Update& update, int side, std::int32_t i,
                      std::int32_t j) {
    const Trapezoid<F> L = factors.panel(front, side);
    const Trapezoid<F> U = factors.panel(front, factors.opposite(side));
    const std::int32_t end = update.first_source + update.depth;
    const int own_row = static_cast<int>(threadIdx.x) % tile_size;
    const int own_step = static_cast<int>(threadIdx.x) / tile_size;
    const bool has_row = i + own_row < update.rows;
    const bool has_column = j + own_row < update.columns;

    constexpr int steps_at_once = tile_threads / tile_size;
    F next_left[tile_depth / steps_at_once];
    F next_right[tile_depth / steps_at_once];
    F next_pivot = 0;
    const auto fetch = [&](std::int32_t source) {
      const std::int64_t pitch = L.pitch(source);
      const F* const of_left = L.column(source) + update.top(front) + i + own_row + own_step * pitch;
      const F* const of_right = U.column(source) + update.top(front) + j + own_row + own_step * pitch;
#pragma unroll
      for (int q = 0; q < tile_depth / steps_at_once; ++q) {
        const bool exists = source + own_step + q * steps_at_once < end;
        next_left[q] = exists && has_row ? of_left[pitch * q * steps_at_once] : F{0};
        next_right[q] = exists && has_column ? of_right[pitch * q * steps_at_once] : F{0};
      }
      next_pivot = factors.diagonal[front.first + min(source + own_row % tile_depth, end - 1)];
    };

    F sums[4][8] = {};
    const bool is_wanted =
        i + (row_ & 32) < update.rows && j + (column_ & 32) < update.columns && i + (row_ & 32) >= j + (column_ & 32);
    fetch(update.first_source);
    for (std::int32_t source = update.first_source; source < end; source += tile_depth) {
      const F pivot = next_pivot == F{0} ? F{1} : next_pivot;
      __syncthreads();
#pragma unroll
      for (int q = 0; q < tile_depth / steps_at_once; ++q) {
        const int step = own_step + q * steps_at_once;
        const F scale = cuda::shuffled(pivot, [=](int word) { return __shfl_sync(cuda::whole_warp, word, step); });
        left_[step][own_row] = next_left[q];
        right_[step][own_row] = scale * factors.mirrored(next_right[q]);
      }
      __syncthreads();
      if (source + tile_depth < end) fetch(source + tile_depth);
      if (is_wanted) accumulate(sums);
    }
    if (!is_wanted) return;

    const Trapezoid<F> target = update.target(factors, front, side);
    const std::int32_t pitch = target.pitch(update.first + j);
    F* const corner = target.column(update.first + j) + update.first + i;
    const auto for_each_entry = [&](const auto& visit) {
#pragma unroll
      for (int c = 0; c < 8; ++c) {
#pragma unroll
        for (int r = 0; r < 4; ++r) {
          if (i + row(r) < update.rows && j + column(c) < update.columns && i + row(r) >= j + column(c))
            visit(corner[row(r) + column(c) * pitch], sums[r][c]);
        }
      }
    };
    // All loads come before the first store, so that they are in flight together.
    for_each_entry([](const F& entry, F& sum) { sum = entry - sum; });
    for_each_entry([](F& entry, const F& sum) { entry = sum; });
  }

 private:
  __device__ int row(int r) const { return row_ + 8 * r; }
  __device__ int column(int c) const { return column_ + c / 2 * 8 + c % 2; }

  __device__ __forceinline__ void accumulate(F (&sums)[4][8]) const {
    if constexpr (has_tensor_cores && std::is_same_v<Real<F>, double>) {
      const int step = static_cast<int>(threadIdx.x % 4);
      const int of_right = (column_ & 32) + row_ % 8;
#pragma unroll
      for (int l = 0; l < tile_depth; l += 4) {
        F a[4];
#pragma unroll
        for (int r = 0; r < 4; ++r) a[r] = left_[l + step][row(r)];
#pragma unroll
        for (int c = 0; c < 8; c += 2) {
          const F b = right_[l + step][of_right + 4 * c];
#pragma unroll
          for (int r = 0; r < 4; r += 2)
            multiply_add(a[r], a[r + 1], b, sums[r][c], sums[r][c + 1], sums[r + 1][c], sums[r + 1][c + 1]);
        }
      }
    } else {
#pragma unroll 2
      for (int l = 0; l < tile_depth; ++l) {
#pragma unroll
        for (int c = 0; c < 8; ++c) {
#pragma unroll
          for (int r = 0; r < 4; ++r) sums[r][c] += left_[l][row(r)] * right_[l][column(c)];
        }
      }
    }
  }

  /// The warp's 16 x 4 times 4 x 8.
  static __device__ __forceinline__ void multiply_add(double a0, double a1, double b, double& c0, double& c1,
                                                      double& c2, double& c3) {
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
        : "d"(a0), "d"(a1), "d"(b));
  }

  using Z = Complex<double>;
  static __device__ __forceinline__ void multiply_add(Z a0, Z a1, Z b, Z& c0, Z& c1, Z& c2, Z& c3) {
    multiply_add(a0.re, a1.re, b.re, c0.re, c1.re, c2.re, c3.re);
    multiply_add(a0.re, a1.re, b.im, c0.im, c1.im, c2.im, c3.im);
    multiply_add(a0.im, a1.im, -b.im, c0.re, c1.re, c2.re, c3.re);
    multiply_add(a0.im, a1.im, b.re, c0.im, c1.im, c2.im, c3.im);
  }

  Slab& left_;
  Slab& right_;
  int row_;  ///< of this thread's first entry
  int column_;
};

}  // namespace krylith::detail::multifrontal::on_gpu
