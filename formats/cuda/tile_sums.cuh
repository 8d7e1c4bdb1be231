#pragma once

#include <cuda_pipeline.h>

#include "core/cuda/reduction.cuh"
#include "formats/tiles/product.hpp"

// A block of threads to each tile, with the tile's x and y in shared memory.

namespace krylith::detail::tiles {

/// One block's barriers and its reading of x leave the memory idle, so a multiprocessor holds two.
inline constexpr int tiles_a_multiprocessor = 2;

/// A stream's values at the steps of one load. They stay whole words until their use: taking them apart at once would
/// wait for them.
template <class Value>
class Load {
 public:
  /// No other thread reads them, so they shouldn't push x out of the cache.
  __device__ void read(const Load* from) {
    for (int k = 0; k < count; ++k) words_[k] = __ldcs(from->words_ + k);
  }

  __device__ Value operator[](int step) const {
    Value values[steps_a_load];
    memcpy(static_cast<void*>(values), words_, size);
    return values[step];
  }

 private:
  static constexpr std::size_t size = steps_a_load * sizeof(Value);
  using Word = std::conditional_t<size == 2, std::uint16_t, std::conditional_t<size == 8, float2, double2>>;
  static constexpr int count = size / sizeof(Word);

  Word words_[count];
};

/// The sums of this block's tile, for `Count` columns of x. The whole block must make each call.
template <class X, int Count>
class TileSums {
 public:
  using Entry = Lanes<X, Count>;

  __device__ explicit TileSums(const LayoutView& layout)
      : tile_(layout.tiles[blockIdx.x]), ids_(layout.ids + tile_.first_id), x_(shared()), y_(x_ + 1 + tile_.columns) {}

  /// Returns false if the solver has stopped.
  ///
  /// A stream has two buffers. A thread can only wait for all of its loads at once, so it asks for the next buffer just
  /// after its first use of this one.
  template <class Values>
  __device__ __forceinline__ bool multiply(const LayoutView& layout, Values values, Block<const X> x,
                                           const Control* control) {
    using Stored = std::remove_pointer_t<decltype(values.data)>;
    // The loads in a buffer. With two columns, a multiprocessor has room for only one block.
    constexpr int chunk = (sizeof(X) > sizeof(double) ? 1 : 2) + Count - 1;
    static_assert(steps_a_load * sizeof(Code::Stored) == sizeof(unsigned));
    const Stream stream = layout.streams[blockIdx.x * streams_a_tile + threadIdx.x];
    const auto* next_values = reinterpret_cast<const Load<Stored>*>(values.data + tile_.first_slot) + threadIdx.x;
    const auto* next_codes = reinterpret_cast<const unsigned*>(layout.codes + tile_.first_slot) + threadIdx.x;
    int unread = static_cast<int>(stream.loads);
    Load<Stored> stored[2][chunk];
    unsigned codes[2][chunk];
    constexpr std::ptrdiff_t pitch = streams_a_tile;
    const auto fill = [&](int buffer) {
#pragma unroll
      for (int u = 0; u < chunk; ++u) {
        stored[buffer][u] = {};
        codes[buffer][u] = 0;
        if (u >= unread) continue;
        stored[buffer][u].read(next_values + u * pitch);
        codes[buffer][u] = __ldcs(next_codes + u * pitch);
      }
      next_values += chunk * pitch;
      next_codes += chunk * pitch;
      unread -= chunk;
    };
    fill(0);  // no kernel can still be writing the matrix, since packing ends by waiting for the stream
    cuda::await_earlier_kernels();
    if (control != nullptr && !control->wants_products()) return false;
    stage(x);

    StreamSum<X, Count> sum(stream, x_);
    for (int loads = tile_.steps / steps_a_load; loads > 0; loads -= 2 * chunk) {
#pragma unroll
      for (int k = 0; k < 2 * chunk; ++k) {
        if (k >= loads) break;
        const int buffer = k / chunk;
        const int u = k % chunk;
        const Code code[] = {Code(codes[buffer][u] & 0xffffU), Code(codes[buffer][u] >> 16U)};
        const Entry factors[] = {x_[code[0].column()], x_[code[1].column()]};
#pragma unroll
        for (int s = 0; s < steps_a_load; ++s) {
          sum.step(values.decode(stored[buffer][u][s]), code[s], layout.mirror, factors[s], y_);
          __syncthreads();
          if (u == 0 && s == 0) fill(1 - buffer);
        }
      }
    }
    for (int turn = 0, own = static_cast<int>(threadIdx.x) % tile_.turns; turn < tile_.turns; ++turn) {
      if (turn == own) sum.finish(y_);
      __syncthreads();
    }
    return true;
  }

  /// Then calls use(i, x_i, sum) for each of this thread's rows.
  template <class Use>
  __device__ __forceinline__ void for_each_row(const Use& use) const {
    for_each_id(tile_.rows, [&](int r, std::int32_t i) { use(i, x_[1 + r], y_[1 + r]); });
  }

 private:
  static __device__ Entry* shared() {
    extern __shared__ uint4 vectors[];
    return reinterpret_cast<Entry*>(vectors);
  }

  /// Asks for several before it uses any.
  template <class Use>
  __device__ __forceinline__ void for_each_id(int count, const Use& use) const {
    constexpr int at_once = 4;
    for (int first = static_cast<int>(threadIdx.x); first < count; first += at_once * streams_a_tile) {
      std::int32_t ids[at_once];
#pragma unroll
      for (int u = 0; u < at_once; ++u) {
        if (const int k = first + u * streams_a_tile; k < count) ids[u] = __ldg(ids_ + k);
      }
#pragma unroll
      for (int u = 0; u < at_once; ++u) {
        if (const int k = first + u * streams_a_tile; k < count) use(k, ids[u]);
      }
    }
  }

  /// A caller's complex numbers are aligned only as their parts are.
  __device__ __forceinline__ void stage(Block<const X> x) {
    for_each_id(tile_.columns, [&](int k, std::int32_t j) {
      constexpr int parts = is_complex<X> ? 2 : 1;
      for (int p = 0; p < Count * parts; ++p) {
        __pipeline_memcpy_async(reinterpret_cast<Real<X>*>(x_ + 1 + k) + p,
                                reinterpret_cast<const Real<X>*>(&x(j, p / parts)) + p % parts, sizeof(Real<X>));
      }
    });
    __pipeline_commit();
    if (threadIdx.x == 0) x_[0] = {};
    for (int r = static_cast<int>(threadIdx.x); r <= tile_.rows; r += streams_a_tile) y_[r] = {};
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  Tile tile_;
  const std::int32_t* ids_;
  Entry* x_;
  Entry* y_;
};

/// Of a kernel that has a TileSums<X, Count>.
template <class X, int Count, class... Parameters>
void launch_tiles(const Executor& exec, const LayoutView& layout, void (*kernel)(Parameters...),
                  std::type_identity_t<Parameters>... arguments) {
  cuda::allow_most_shared_bytes(exec, kernel);
  cuda::launch(exec,
               {.blocks = dim3(layout.count),
                .threads = streams_a_tile,
                .shared_bytes = layout.most_vector_entries * sizeof(Lanes<X, Count>),
                .starts_early = true},
               kernel, arguments...);
}

}  // namespace krylith::detail::tiles
