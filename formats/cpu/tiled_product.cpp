#include "formats/cpu/tiled_product.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <array>
#include <span>
#include <vector>

#include "core/cpu/vector_width.hpp"
#include "core/instantiate.hpp"

namespace krylith::detail::tiles {
namespace {

template <class T, int Count>
KRYLITH_PORTABLE void add_product(Lanes<T, Count>& sum, T value, const Lanes<T, Count>& x) {
  for (int c = 0; c < Count; ++c) sum.of[c] += value * x.of[c];
}

/// A walk through a tile's slots. At each step it asks the cache for later ones, and for one of the scattered entries
/// of the tile's y and of the next tile's x, so that those arrive while the sums are made.
template <class T, class Values>
struct Walk {
  Values values;
  const Code::Stored* codes;
  std::int64_t slot;
  const T* x;
  std::span<const std::int32_t> x_ids;
  T* y;
  std::span<const std::int32_t> y_ids;
  std::size_t steps = 0;

  KRYLITH_PORTABLE void advance() {
    constexpr int ahead = 512;
    slot += rows_a_slice;
    __builtin_prefetch(values.data + slot + ahead);
    __builtin_prefetch(codes + slot + ahead);
    if (steps < x_ids.size()) __builtin_prefetch(x + x_ids[steps], 0, 2);
    if (steps < y_ids.size()) __builtin_prefetch(y + y_ids[steps], 1, 2);
    ++steps;
  }
};

/// y += some slices times x. Returns the walk after them. It is a copy, so that the compiler knows that a store to y
/// leaves it alone.
template <bool OfPairs, class T, int Count, class Values>
Walk<T, Values> sum_slices(std::span<const Slice> slices, Walk<T, Values> walk, Mirror mirror,
                           const Lanes<T, Count>* __restrict x, Lanes<T, Count>* __restrict y) {
  for (const Slice slice : slices) {
    std::array<Lanes<T, Count>, rows_a_slice> sums{};
    std::array<Lanes<T, Count>, rows_a_slice> x_rows;
    for (int r = 0; r < rows_a_slice; ++r) x_rows[r] = x[slice.rows[r]];
    for (int k = 0; k < slice.length; ++k, walk.advance()) {
#pragma GCC unroll 4
      for (int r = 0; r < rows_a_slice; ++r) {
        const Code code(walk.codes[walk.slot + r]);
        const T value = walk.values[walk.slot + r];
        add_product(sums[r], value, x[code.column()]);
        if constexpr (OfPairs) add_product(y[code.column()], mirror_image(value, code.correction(), mirror), x_rows[r]);
      }
    }
    for (int r = 0; r < rows_a_slice; ++r) y[slice.rows[r]] += sums[r];
  }
  return walk;
}

#ifdef __x86_64__
/// The same arithmetic for one column of doubles, with a row in each lane. GCC 12 doesn't find this by itself.
template <bool OfPairs, class Walk>
[[gnu::target("avx2")]] Walk sum_slices_in_lanes(std::span<const Slice> slices, Walk walk, const double* x, double* y) {
  static_assert(rows_a_slice == 4);
  for (const Slice& slice : slices) {
    __m256d sums = _mm256_setzero_pd();
    const __m256d x_rows{x[slice.rows[0]], x[slice.rows[1]], x[slice.rows[2]], x[slice.rows[3]]};
    for (int left = slice.length; left > 0; --left, walk.advance()) {
      const Code::Stored* const codes = walk.codes + walk.slot;
      std::array<std::size_t, rows_a_slice> at;
      for (int r = 0; r < rows_a_slice; ++r) at[r] = Code(codes[r]).column();
      const __m256d values = _mm256_loadu_pd(walk.values.data + walk.slot);
      sums += values * __m256d{x[at[0]], x[at[1]], x[at[2]], x[at[3]]};
      if constexpr (OfPairs) {
        const __m256i kinds = _mm256_cvtepu16_epi64(_mm_loadu_si64(codes)) & ((1 << Code::kind_bits) - 1);
        const __m256d terms = _mm256_castsi256_pd(_mm256_castpd_si256(values) + kinds - int{Code::twice}) * x_rows;
        for (int r = 0; r < rows_a_slice; ++r) y[at[r]] += terms[r];
      }
    }
    for (int r = 0; r < rows_a_slice; ++r) y[slice.rows[r]] += sums[r];
  }
  return walk;
}
#endif

template <class T, int Count, class Values>
void sum_tile(const LayoutView& layout, const Tile& tile, const Walk<T, Values>& walk, const Lanes<T, Count>* x,
              Lanes<T, Count>* y) {
  const std::span slices(layout.slices + tile.first_slice, tile.slices);
  const auto of_pairs = slices.first(tile.slices_of_pairs);
  const auto others = slices.subspan(tile.slices_of_pairs);
#ifdef __x86_64__
  if constexpr (Count == 1 && std::is_same_v<Values, packed::PlainValues<double>>) {
    if (cpu::vector_width() != cpu::VectorWidth::baseline) {
      sum_slices_in_lanes<false>(others, sum_slices_in_lanes<true>(of_pairs, walk, x->of, y->of), x->of, y->of);
      return;
    }
  }
#endif
  cpu::vectorised<T>(
      [&] { sum_slices<false>(others, sum_slices<true>(of_pairs, walk, layout.mirror, x, y), layout.mirror, x, y); });
}

/// The same by a GPU's steps, for the reference executor.
template <class T, int Count, class Values>
void sum_streams(const LayoutView& layout, const Values& values, int t, const Lanes<T, Count>* x, Lanes<T, Count>* y) {
  const Tile& tile = layout.tiles[t];
  const Stream* const streams = layout.streams + std::int64_t{t} * streams_a_tile;
  std::vector<StreamSum<T, Count>> sums;
  sums.reserve(streams_a_tile);
  for (int s = 0; s < streams_a_tile; ++s) sums.emplace_back(streams[s], x);
  for (int step = 0; step < tile.steps; ++step) {
    for (int s = 0; s < streams_a_tile; ++s) {
      if (step / steps_a_load >= static_cast<int>(streams[s].loads)) continue;
      const std::int64_t slot = tile.first_slot + slot_in_tile(s, step);
      const Code code(layout.codes[slot]);
      sums[s].step(values[slot], code, layout.mirror, x[code.column()], y);
    }
  }
  for (const auto& sum : sums) sum.finish(y);
}

/// For up to Count columns. Returns the dots of the first, if it is given a w.
template <int Count, class T>
Dots<T> multiply_tile(const TiledMatrix<T>& A, int t, const packed::RemainderSums<T> hubs,
                      const BlockProduct<T> product, const T* w, T* scratch) {
  const Tile tile = A.layout.tiles[t];
  const std::int32_t* const ids = A.layout.ids + tile.first_id;
  auto* const x = reinterpret_cast<Lanes<T, Count>*>(scratch);
  Lanes<T, Count>* const y = x + 1 + tile.columns;
  x[0] = {};
  for (int j = 0; j < tile.columns; ++j) {
    for (int c = 0; c < Count; ++c) x[1 + j].of[c] = Count == 1 || c < product.columns ? product.x(ids[j], c) : T{0};
  }
  std::fill_n(y, 1 + tile.rows, Lanes<T, Count>{});

  A.values.visit([&]<class Values>(const Values& values) {
    if (tile.steps > 0) return sum_streams(A.layout, values, t, x, y);
    const auto ids_if_adjacent = [](Strides strides, const std::int32_t* first, int count) {
      return std::span(first, strides.row == 1 ? count : 0);
    };
    const int next_columns = t + 1 < A.layout.count ? A.layout.tiles[t + 1].columns : 0;
    const Walk<T, Values> walk{values,
                               A.layout.codes,
                               tile.first_slot,
                               product.x.data,
                               ids_if_adjacent(product.x.strides, ids + tile.columns, next_columns),
                               product.y.data,
                               ids_if_adjacent(product.y.strides, ids, tile.rows)};
    sum_tile(A.layout, tile, walk, x, y);
  });

  for (int r = 0; hubs.count > 0 && r < tile.rows; ++r) {
    for (int c = 0; c < product.columns; ++c) y[1 + r].of[c] += hubs.of_row(ids[r], c);
  }
  Dots<T> dots;
  for (int c = 0; c < product.columns; ++c) {
    const Product<T> column = product.column(c);
    for (int r = 0; r < tile.rows; ++r) column.store(ids[r], y[1 + r].of[c]);
  }
  const bool w_is_x = w == product.x.data;
  for (int r = 0; w != nullptr && r < tile.rows; ++r) dots.add(w_is_x ? x[1 + r].of[0] : w[ids[r]], y[1 + r].of[0]);
  return dots;
}

}  // namespace

template <class T>
CpuProduct<T>::CpuProduct(const Executor& exec, const LayoutView& layout)
    : ranges_(layout.count, ceil_div(layout.count, cpu::max_chunks)),
      threads_(cpu::threads_for(exec, ranges_.count())),
      pitch_(ceil_div<std::int64_t>(std::int64_t{layout.most_vector_entries} * columns_at_once, 64) * 64),
      vectors_(Array<T>::uninitialized(exec, threads_ * pitch_)) {}

template <class T>
int CpuProduct<T>::multiply(const TiledMatrix<T>& A, const packed::RemainderSums<T>& hubs,
                            const BlockProduct<T>& product, const FusedDots<T>& dots) const {
  const std::lock_guard lock(vectors_mutex_);
  const auto multiply_chunk = [&](int chunk, T* scratch) {
    Dots<T> partial;
    for (auto t = static_cast<int>(ranges_.begin(chunk)); t < ranges_.end(chunk); ++t) {
      for (std::int64_t first = 0; first < product.columns; first += columns_at_once) {
        const BlockProduct<T> some = product.some_columns(first, columns_at_once);
        partial +=
            (some.columns == 1 ? multiply_tile<1, T> : multiply_tile<columns_at_once, T>)(A, t, hubs.from_column(first),
                                                                                          some, dots.w, scratch);
      }
    }
    if (dots.partials != nullptr) dots.partials[chunk] = partial;
  };
  const int chunks = ranges_.count();
  cpu::on_threads(threads_, [&](int thread, int threads) {
    for (int chunk = chunks * thread / threads; chunk < chunks * (thread + 1) / threads; ++chunk) {
      multiply_chunk(chunk, vectors_.data() + thread * pitch_);
    }
  });
  return chunks;
}

#define KRYLITH_INSTANTIATE(T) template class CpuProduct<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::tiles
