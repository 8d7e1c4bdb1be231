#include "core/instantiate.hpp"
#include "formats/cuda/row_kernel.cuh"
#include "formats/layouts/padded.hpp"

// BSR's kernel. A block row is cut into bands of up to four rows, and each lane takes whole columns of a band, so that
// one index and one entry of x serve several values.

namespace krylith::detail::cuda {
namespace {

constexpr int tallest_band = 4;

/// 2^shift neighbouring lanes to each band, the first `Height` of which get the sums of its rows.
template <int Height>
struct BandThreads {
  std::int64_t count;
  int shift;
  std::int64_t bands;
  Divisor bands_a_block;
  int b;

  constexpr int lanes() const { return 1 << shift; }
  constexpr int lane(std::int64_t thread) const { return static_cast<int>(thread) & (lanes() - 1); }
  constexpr int band(std::int64_t thread) const { return static_cast<int>(thread >> shift); }

  /// Where the band starts within its blocks.
  constexpr int top(std::int64_t thread) const { return bands_a_block.remainder(band(thread)) * Height; }
  constexpr int height(std::int64_t thread) const { return std::min(Height, b - top(thread)); }
  constexpr std::int64_t first_row(std::int64_t thread) const {
    return std::int64_t{bands_a_block.quotient(band(thread))} * b + top(thread);
  }

  constexpr bool works(std::int64_t thread, std::int64_t rows) const {
    return thread >> shift < bands && first_row(thread) < rows;
  }
  constexpr std::int64_t row(std::int64_t thread) const { return first_row(thread) + lane(thread); }
  constexpr bool leads(std::int64_t thread, std::int64_t rows) const {
    return thread >> shift < bands && lane(thread) < height(thread) && row(thread) < rows;
  }
};

/// Adds one lane's share of a band, every `lanes`th column of it, to the sums of its rows.
template <class Y, class T, int Height>
__device__ __forceinline__ void sum_band_share(const MatrixView<T, BsrLayout>& A, Column<const T> x,
                                               BandThreads<Height> threads, std::int64_t thread, Y (&sums)[Height]) {
  constexpr int in_flight = is_complex<T> ? 2 : (Height == 2 ? 4 : 3);
  const auto row = A.row(threads.first_row(thread));
  const int height = threads.height(thread);
#pragma unroll 1
  for (int left = row.length - threads.lane(thread); left > 0; left -= in_flight * threads.lanes()) {
    int columns[in_flight];
    T values[in_flight][Height];
    T factors[in_flight];
#pragma unroll
    for (int u = 0; u < in_flight; ++u) {
      const int k = u * threads.lanes();
      const T* top = A.values + (k < left ? row.slot(row.length - left + k) : 0);
      columns[u] = k < left ? row.column(row.length - left + k) : -1;
#pragma unroll
      for (int r = 0; r < Height; ++r) values[u][r] = k < left && r < height ? top[r * A.row_step] : T{0};
    }
#pragma unroll
    for (int u = 0; u < in_flight; ++u) factors[u] = columns[u] >= 0 ? x[columns[u]] : T{0};
#pragma unroll
    for (int u = 0; u < in_flight; ++u) {
#pragma unroll
      for (int r = 0; r < Height; ++r) {
        sums[r] += static_cast<Y>(columns[u] >= 0 ? values[u][r] : T{0}) * static_cast<Y>(factors[u]);
      }
    }
  }
}

/// A row of A x, in the thread that leads it. The whole warp must call.
template <class Y, class T, int Height>
__device__ __forceinline__ Y sum_row(const MatrixView<T, BsrLayout>& A, Column<const T> x, BandThreads<Height> threads,
                                     std::int64_t thread) {
  Y sums[Height]{};
  if (threads.works(thread, A.rows)) sum_band_share(A, x, threads, thread, sums);
  for (int distance = threads.lanes() / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (Y& sum : sums) sum += shuffled(sum, [=](int word) { return __shfl_xor_sync(whole_warp, word, distance); });
  }
  Y own{};
#pragma unroll
  for (int r = 0; r < Height; ++r) {
    if (threads.lane(thread) == r) own = sums[r];
  }
  return own;
}

template <int Height, class T>
KernelPtr<T> make_band_kernel(const Executor& exec, const MatrixView<T, BsrLayout>& A, int lanes) {
  const int b = A.b.value();
  const std::int64_t bands = ceil_div<std::int64_t>(A.rows, b) * ceil_div(b, Height);
  const RowThreads<> threads = row_threads(bands, lanes);
  return row_kernel<T>(exec, A,
                       BandThreads<Height>{threads.count, threads.shift, bands, Divisor(ceil_div(b, Height)), b});
}

}  // namespace

template <class T>
KernelPtr<T> make_row_kernel(const Executor& exec, const MatrixView<T, BsrLayout>& A, int lanes) {
  lanes = std::max(lanes, tallest_band);
  const int b = A.b.value();
  const int height = ceil_div(b, ceil_div(b, tallest_band));
  if (height <= 2) return make_band_kernel<2>(exec, A, lanes);
  return height == 3 ? make_band_kernel<3>(exec, A, lanes) : make_band_kernel<tallest_band>(exec, A, lanes);
}

#define KRYLITH_INSTANTIATE(T) \
  template KernelPtr<Native<T>> make_row_kernel(const Executor&, const MatrixView<Native<T>, BsrLayout>&, int);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda
