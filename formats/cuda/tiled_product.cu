#include "core/instantiate.hpp"
#include "formats/cuda/tile_sums.cuh"
#include "formats/tiles/tiling.hpp"

namespace krylith::detail::tiles {
namespace {

template <int Count, class T, class Values>
__global__ void __launch_bounds__(streams_a_tile, tiles_a_multiprocessor / Count)
    multiply_tiles(LayoutView layout, Values values, packed::RemainderSums<T> hubs, BlockProduct<T> product,
                   FusedDots<T> dots, const Control* control) {
  TileSums<T, Count> tile(layout);
  if (!tile.multiply(layout, values, product.x, control)) return;

  const Block<const T> w{dots.w, product.y.strides};
  const bool w_is_x = dots.w == product.x.data;
  Dots<T> sums[Count];
  tile.for_each_row([&](std::int32_t i, const Lanes<T, Count>& x_i, const Lanes<T, Count>& row) {
    for (int c = 0; c < Count; ++c) {
      const T sum = row.of[c] + hubs.of_row(i, c);
      product.column(c).store(i, sum);
      if (dots.partials != nullptr) sums[c].add(w_is_x ? x_i.of[c] : w(i, c), sum);
    }
  });
  if (dots.partials == nullptr) return;
  for (int c = 0; c < Count; ++c) {
    const Dots<T> total = cuda::sum_block(sums[c]);
    if (threadIdx.x == 0) dots.partials[std::int64_t{c} * dots.capacity + blockIdx.x] = total;
  }
}

}  // namespace

Geometry gpu_geometry(const Executor& exec, std::size_t entry_bytes) {
  const int bytes = cuda::most_shared_bytes(exec) / tiles_a_multiprocessor - 1024;
  return {tiles_a_multiprocessor * cuda::gpu(exec).multiprocessors(),
          bytes / static_cast<int>(std::max(entry_bytes, sizeof(double)))};
}

template <class T>
int multiply_on_gpu(const Executor& exec, const TiledMatrix<T>& A, const packed::RemainderSums<T>& hubs,
                    const BlockProduct<T>& product, const FusedDots<T>& dots, const Control* control) {
  constexpr int at_once = tiles_a_multiprocessor;  // the columns whose vectors fit the room of those tiles
  for (std::int64_t first = 0; first < product.columns; first += at_once) {
    const BlockProduct<T> some = product.some_columns(first, at_once);
    const FusedDots<T> its_dots = dots.partials == nullptr
                                      ? dots
                                      : FusedDots<T>{dots.w + first * product.y.strides.col,
                                                     dots.partials + first * dots.capacity, dots.capacity};
    A.values.visit([&]<class Values>(const Values& values) {
      const auto launch = [&]<int Count> {
        launch_tiles<T, Count>(exec, A.layout, multiply_tiles<Count, T, Values>, A.layout, values,
                               hubs.from_column(first), some, its_dots, control);
      };
      some.columns == 1 ? launch.template operator()<1>() : launch.template operator()<at_once>();
    });
  }
  return A.layout.count;
}

#define KRYLITH_INSTANTIATE(T)                                                                          \
  template int multiply_on_gpu(const Executor&, const TiledMatrix<Native<T>>&,                          \
                               const packed::RemainderSums<Native<T>>&, const BlockProduct<Native<T>>&, \
                               const FusedDots<Native<T>>&, const Control*);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::tiles
