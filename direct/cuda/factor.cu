#include "algebra/canonical_rows.hpp"
#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "direct/numerical_factors.hpp"

// A triangular system in one launch (Liu, Li, Hogg, Duff and Vinter, 2016). Each unknown starts as a NaN that no
// arithmetic may store, so that one read both waits for it and fetches it.

namespace krylith::detail {
namespace factor {
namespace {

constexpr long long pending = -1;

__device__ __forceinline__ double await(const double* x) {
  long long bits = pending;
  while (bits == pending) bits = *reinterpret_cast<const volatile long long*>(x);
  return __longlong_as_double(bits);
}

__device__ __forceinline__ void publish(double* x, double value) {
  const long long bits = __double_as_longlong(value);
  *reinterpret_cast<volatile long long*>(x) = bits == pending ? pending - 1 : bits;
}

__device__ __forceinline__ Complex<double> await(const Complex<double>* x) { return {await(&x->re), await(&x->im)}; }

__device__ __forceinline__ void publish(Complex<double>* x, Complex<double> value) {
  publish(&x->re, value.re);
  publish(&x->im, value.im);
}

/// Warps draw tasks in order, so whatever one waits for has been drawn by a warp that is running.
template <class W>
__global__ void __launch_bounds__(cuda::block_size)
    solve_tasks(TriangularView<W> A, const std::int32_t* order, const Task* tasks, std::int64_t count, const W* b, W* x,
                const Control* control) {
  if (control != nullptr && !control->wants_products()) return;
  auto* const last_drawn = reinterpret_cast<unsigned*>(x + A.rows);
  const int in_warp = static_cast<int>(threadIdx.x) % cuda::warp_size;
  for (;;) {
    const unsigned drawn = __shfl_sync(cuda::whole_warp, in_warp == 0 ? atomicAdd(last_drawn, 1) + 1 : 0, 0);
    if (drawn >= count) return;
    const auto [first, rows, shift] = tasks[drawn];
    const int lanes = 1 << shift;
    const int lane = in_warp & (lanes - 1);
    const bool has_row = in_warp >> shift < rows;
    const std::int32_t i = order[first + (has_row ? in_warp >> shift : 0)];

    const W scale = A.unknown(i, 1);
    W rest = lane == 0 ? b[i] : W{0};
    for (std::int64_t k = A.offsets[i] + lane, end = has_row ? A.offsets[i + 1] : 0; k < end; k += lanes) {
      const W a = A.values[k];
      rest -= a * await(x + A.columns[k]);
    }
    rest = cuda::sum_lanes(rest, lanes);
    if (has_row && lane == 0) publish(x + i, scale * rest);
  }
}

}  // namespace

template <class W>
void solve_on_gpu(const TriangularView<W>& A, const Schedule& schedule, const W* b, W* x, const Control* control) {
  const Executor& exec = schedule.tasks.executor();
  const DeviceScope scope(exec.device());
  cuda::check(cudaMemsetAsync(x, 0xff, (A.rows + std::size_t{1}) * sizeof(W), exec.stream()), "clearing memory");
  // Warps some levels ahead fetch their rows early. More would only crowd the cache with their waiting.
  const std::int64_t count = schedule.tasks.size();
  const std::int64_t warps = std::min(count, 256 + 16 * count / schedule.levels);
  const int blocks = cuda::resident_blocks_for(exec, solve_tasks<W>, warps * cuda::warp_size);
  cuda::launch(exec, {.blocks = dim3(blocks)}, solve_tasks<W>, A, schedule.order.data(), schedule.tasks.data(), count,
               b, x, control);
}

#define KRYLITH_INSTANTIATE_WIDE(W) \
  template void solve_on_gpu(const TriangularView<W>&, const Schedule&, const W*, W*, const Control*);
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE_WIDE)

}  // namespace factor

#define KRYLITH_INSTANTIATE(T)                                     \
  KRYLITH_COMPILE_FOR_EACH(TakeValues<Native<T>, Wide<Native<T>>>) \
  KRYLITH_COMPILE_FOR_EACH(factor::PermuteInput<Native<T>>)        \
  KRYLITH_COMPILE_FOR_EACH(factor::PermuteOutput<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
