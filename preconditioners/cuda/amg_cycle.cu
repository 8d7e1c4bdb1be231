#include "core/cuda/loops.cuh"
#include "core/cuda/teams.cuh"
#include "formats/cuda/packed_rows.cuh"
#include "formats/cuda/tile_sums.cuh"
#include "preconditioners/amg/coarsest.hpp"
#include "preconditioners/amg/input_scaling.hpp"

namespace krylith::detail {
namespace multigrid {
namespace {

/// The formats' own rows, handed to `use` in place of being stored.
template <class V, class View, class Threads, class Use>
__global__ void __launch_bounds__(cuda::block_size)
    use_rows(View A, Threads threads, const V* x, Use use, const Control* control) {
  cuda::await_earlier_kernels();
  const std::int64_t thread = cuda::thread_index();
  if ((control != nullptr && !control->wants_products()) || thread >= threads.count) return;
  const V sum = cuda::sum_row<V>(A, Column<const V>{x}, threads, thread);
  if (threads.leads(thread, A.rows)) use(threads.row(thread), sum);
}

template <class V, class View, class Threads, class Use>
void launch_rows(const Executor& exec, const View& A, Threads threads, const V* x, const Use& use,
                 const Control* control) {
  cuda::launch(exec, {.blocks = dim3(cuda::blocks_for(threads.count)), .starts_early = true},
               use_rows<V, View, Threads, Use>, A, threads, x, use, control);
}

/// Two neighbouring threads each take half of the columns, so that one load gathers a whole entry of x.
template <class V, class Use>
__global__ void __launch_bounds__(cuda::block_size)
    use_rows_of_columns(Rows<float> A, cuda::RowThreads<> pairs, const Columns<V>* x, Use use, const Control* control) {
  using Half = Columns<V, sizeof(Columns<V>) / 2>;
  cuda::await_earlier_kernels();
  const std::int64_t pair = cuda::thread_index() / 2;
  if ((control != nullptr && !control->wants_products()) || pair >= pairs.count) return;
  const int half = static_cast<int>(threadIdx.x % 2);
  const auto across = [](const Half& sum, int distance) {
    return cuda::shuffled(sum, [=](int word) { return __shfl_xor_sync(cuda::whole_warp, word, distance); });
  };
  const std::int64_t row = pairs.row(pair);
  const Column<const Half> halves{reinterpret_cast<const Half*>(x) + half, 2};
  Half sum = row < A.rows ? cuda::sum_share<Half>(A, halves, row, pairs.lane(pair), pairs.lanes()) : Half{0};
  for (int distance = pairs.lanes(); distance > 1; distance /= 2) sum += across(sum, distance);
  const Half rest = across(sum, 1);
  if (half == 0 && pairs.leads(pair, A.rows)) use(row, Columns<V>::joined(sum, rest));
}

template <class V, class Values, class Use>
__global__ void __launch_bounds__(tiles::streams_a_tile, tiles::tiles_a_multiprocessor)
    use_tiles(tiles::LayoutView layout, Values values, const V* x, Use use, const Control* control) {
  tiles::TileSums<V, 1> tile(layout);
  if (!tile.multiply(layout, values, {x, {}}, control)) return;
  tile.for_each_row([&](std::int32_t i, const auto& /*x_i*/, const auto& sum) { use(i, sum.of[0]); });
}

}  // namespace

template <class V, class Use>
void multiply_on_gpu(const Executor& exec, const Rows<float>& A, int lanes, const V* x, const Use& use,
                     const Control* control) {
  if constexpr (std::floating_point<V>) {
    launch_rows(exec, A, cuda::row_threads(A.rows, lanes), x, use, control);
  } else {
    const cuda::RowThreads<> pairs = cuda::row_threads(A.rows, std::clamp(lanes / 2, 1, 16));
    cuda::launch(exec, {.blocks = dim3(cuda::blocks_for(2 * pairs.count)), .starts_early = true},
                 use_rows_of_columns<typename V::Value, Use>, A, pairs, x, use, control);
  }
}

template <class V, class Use>
void multiply_on_gpu(const Executor& exec, const packed::Diagonals<float>& A, const V* x, const Use& use,
                     const Control* control) {
  A.values.visit([&]<class Values>(const Values& values) {
    const cuda::PackedView<V, packed::DiagonalLayout, Values> view{A.layout, {}, values, {}};
    launch_rows(exec, view, cuda::threads_for(A.layout), x, use, control);
  });
}

template <class V, class Use>
void multiply_on_gpu(const Executor& exec, const tiles::TiledMatrix<float>& A, const V* x, const Use& use,
                     const Control* control) {
  A.values.visit([&]<class Values>(const Values& values) {
    tiles::launch_tiles<V, 1>(exec, A.layout, use_tiles<V, Values, Use>, A.layout, values, x, use, control);
  });
}

}  // namespace multigrid

using namespace multigrid;

#define KRYLITH_COMPILE_FOR_ROWS(X, ...)                                                                           \
  template void multigrid::multiply_on_gpu(const Executor&, const Rows<float>&, int, const X*, const __VA_ARGS__&, \
                                           const Control*);
#define KRYLITH_COMPILE_USES(V, X)             \
  KRYLITH_COMPILE_FOR_ROWS(X, FirstStep<V, X>) \
  KRYLITH_COMPILE_FOR_ROWS(X, Correct<X>)      \
  KRYLITH_COMPILE_FOR_ROWS(X, Relax<V, X>)     \
  KRYLITH_COMPILE_FOR_ROWS(X, StoreResidual<X>)
#define KRYLITH_COMPILE_FOR_PACKED(V, Use)                                                                             \
  template void multigrid::multiply_on_gpu(const Executor&, const packed::Diagonals<float>&, const V*, const Use<V>&,  \
                                           const Control*);                                                            \
  template void multigrid::multiply_on_gpu(const Executor&, const tiles::TiledMatrix<float>&, const V*, const Use<V>&, \
                                           const Control*);

#define KRYLITH_INSTANTIATE_FOR_PRECISION(V)                 \
  KRYLITH_COMPILE_USES(V, V)                                 \
  KRYLITH_COMPILE_USES(V, Columns<V>)                        \
  KRYLITH_COMPILE_FOR_PACKED(V, Relax)                       \
  KRYLITH_COMPILE_FOR_PACKED(V, StoreResidual)               \
  KRYLITH_COMPILE_FOR_EACH_TEAM(ApplyInverse<V>)             \
  KRYLITH_COMPILE_REDUCE_INTO(Average<const V*>)             \
  KRYLITH_COMPILE_REDUCE_INTO(Average<Input<V>>)             \
  KRYLITH_COMPILE_FOR_EACH(LoadInput<float, V>)              \
  KRYLITH_COMPILE_FOR_EACH(LoadInput<double, V>)             \
  KRYLITH_COMPILE_REDUCE_INTO(StoreOutputWithDots<float, V>) \
  KRYLITH_COMPILE_REDUCE_INTO(StoreOutputWithDots<double, V>)
KRYLITH_INSTANTIATE_FOR_PRECISION(float)
KRYLITH_INSTANTIATE_FOR_PRECISION(double)

KRYLITH_COMPILE_FOR_EACH(UseProduct<float, FirstStep<float>>)
KRYLITH_COMPILE_FOR_EACH(UseProduct<float, Correct<float>>)
KRYLITH_COMPILE_FOR_EACH(UseProduct<float, StoreResidual<float>>)

#define KRYLITH_INSTANTIATE_FOR_SCALAR(T)                   \
  KRYLITH_COMPILE_REDUCE_INTO(MeasureInput<Native<T>>)      \
  KRYLITH_COMPILE_FOR_EACH(LoadColumns<Native<T>, float>)   \
  KRYLITH_COMPILE_FOR_EACH(LoadColumns<Native<T>, double>)  \
  KRYLITH_COMPILE_FOR_EACH(StoreColumns<Native<T>, float>)  \
  KRYLITH_COMPILE_FOR_EACH(StoreColumns<Native<T>, double>) \
  KRYLITH_COMPILE_FOR_EACH(StoreOutput<Native<T>, float>)   \
  KRYLITH_COMPILE_FOR_EACH(StoreOutput<Native<T>, double>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_FOR_SCALAR)

}  // namespace krylith::detail
