#include <array>
#include <bit>
#include <cstring>
#include <ranges>

#include "core/cpu/chunks.hpp"
#include "core/cpu/vector_width.hpp"
#include "core/instantiate.hpp"
#include "core/loops/indices.hpp"
#include "formats/packed/product.hpp"

namespace krylith::detail::packed {
namespace {

/// The rows that are summed at a time: enough for the prefetcher to get going, and few enough for the first cache.
/// It is no less than any layout's window.
constexpr std::int64_t most_rows = 2048;

/// The scalars in a cache line.
template <class T>
constexpr int line = 64 / sizeof(T);

/// Has the second cache fetch what a stream will reach a page after `now`. The hardware stops at each page's end.
KRYLITH_PORTABLE void prefetch_after(const void* now) {
  __builtin_prefetch(static_cast<const char*>(now) + 4096, 0, 1);
}

/// Whether `Count` slots are known to hold one value. Looking up each code is slower than reading whole values, but
/// where a dictionary suits a matrix, neighbours are mostly alike.
template <int Count, class Values>
KRYLITH_PORTABLE bool are_alike(const Values& values, std::int64_t slot) {
  if constexpr (requires { values.dictionary; }) {
    std::array<std::uint64_t, Count / 8> words;
    std::memcpy(words.data(), values.data + slot, Count);
    return std::ranges::all_of(words, [&](std::uint64_t word) { return word == std::rotl(words[0], 8); });
  }
  return false;
}

/// Adds diagonals [d, d + Count) to rows [first, end), where they must all lie within the matrix. Several at a time
/// keep the memory busy, and their sums in registers.
template <int Count, class T, class Values>
void add_diagonals(const DiagonalLayout& layout, const Values values, int d, const T* x, std::int64_t first,
                   std::int64_t end, T* __restrict sums) {
  std::array<std::int64_t, Count> slots;
  std::array<const T*, Count> xs;
  std::array<Mirror, Count> mirrors;
  for (int g = 0; g < Count; ++g) {
    slots[g] = layout.origin(d + g) + first;
    xs[g] = x + (first + layout.offsets[d + g]);
    mirrors[g] = layout.mirror_on(d + g);
  }
  const auto add_row = [&](std::int64_t i, const auto& value_on) {
    T sum = sums[i];
#pragma GCC unroll 7
    for (int g = 0; g < Count; ++g) sum += as_seen(mirrors[g], value_on(g)) * xs[g][i];
    sums[i] = sum;
  };
  const auto look_up_row = [&](std::int64_t i) { add_row(i, [&](int g) { return values[slots[g] + i]; }); };

  std::int64_t i = 0;
  for (; i + line<T> <= end - first; i += line<T>) {
    prefetch_after(xs[Count - 1] + i);
    bool alike = true;
    std::array<T, Count> firsts;
#pragma GCC unroll 7
    for (int g = 0; g < Count; ++g) {
      prefetch_after(values.data + slots[g] + i);
      alike &= are_alike<line<T>>(values, slots[g] + i);
      firsts[g] = values[slots[g] + i];
    }
    if (alike) {  // NOLINT(bugprone-branch-clone): it doesn't see into OpenMP loops
#pragma omp simd
      for (int lane = 0; lane < line<T>; ++lane) add_row(i + lane, [&](int g) { return firsts[g]; });
    } else {
#pragma omp simd
      for (int lane = 0; lane < line<T>; ++lane) look_up_row(i + lane);
    }
  }
  for (; i < end - first; ++i) look_up_row(i);
}

/// sums[i - first] = row i's regular entries times x, for rows [first, end).
template <class T, class Values>
void sum_rows(const DiagonalLayout& layout, const Values& values, const T* x, std::int64_t first, std::int64_t end,
              T* sums) {
  std::fill(sums, sums + (end - first), T{0});
  const auto whole = [&](int d, int count) {
    return d + count <= layout.count && first + layout.offsets[d] >= 0 &&
           end + layout.offsets[d + count - 1] <= layout.cols;
  };
  for (int d = 0; d < layout.count;) {
    if (whole(d, 7)) {
      add_diagonals<7>(layout, values, d, x, first, end, sums);
      d += 7;
    } else if (whole(d, 3)) {
      add_diagonals<3>(layout, values, d, x, first, end, sums);
      d += 3;
    } else {
      const std::int64_t from = std::max(first, -std::int64_t{layout.offsets[d]});
      const std::int64_t to = std::min(end, layout.cols - layout.offsets[d]);
      if (from < to) add_diagonals<1>(layout, values, d, x, from, to, sums + (from - first));
      ++d;
    }
  }
}

/// sums[r * 32 + lane] = row r of each block row in a slice, times x.
template <class T, class Values>
void sum_slice(const BlockLayout layout, const Values values, const T* x, std::int64_t slice, T* __restrict sums) {
  const int b = layout.b;
  std::fill_n(sums, b * slice_height, T{0});
  for (std::int64_t k = layout.slice_offsets[slice]; k < layout.slice_offsets[slice + 1]; k += slice_height) {
    prefetch_after(layout.columns + k);
    std::array<const T*, slice_height> block_xs;
    for (int lane = 0; lane < slice_height; ++lane) block_xs[lane] = x + std::int64_t{layout.columns[k + lane]} * b;
    std::int64_t slot = k * b * b;
    for (int c = 0; c < b; ++c) {
      std::array<T, slice_height> xs;
      for (int lane = 0; lane < slice_height; ++lane) xs[lane] = block_xs[lane][c];
      for (int r = 0; r < b; ++r, slot += slice_height) {
        for (int lane = 0; lane < slice_height; lane += line<T>) prefetch_after(values.data + slot + lane);
#pragma omp simd
        for (int lane = 0; lane < slice_height; ++lane) sums[r * slice_height + lane] += values[slot + lane] * xs[lane];
      }
    }
  }
}

template <class T, class Values>
void sum_rows(const BlockLayout& layout, const Values& values, const T* x, std::int64_t first, std::int64_t end,
              T* sums) {
  constexpr int slices = window_height / slice_height;
  const int b = layout.b;
  std::array<T, most_rows> sorted;
  for (std::int64_t window = first / layout.window(); window * layout.window() < end; ++window) {
    for (int s = 0; s < slices; ++s) {
      sum_slice(layout, values, x, window * slices + s, &sorted[s * b * slice_height]);
    }
    for (int i = 0; i < window_height; ++i) {
      const int rank = layout.ranks[window * window_height + i];
      const int lane = rank % slice_height;
      for (int r = 0; r < b; ++r) *sums++ = sorted[(rank - lane) * b + r * slice_height + lane];
    }
  }
}

template <class T>
bool any_has_nan(const T* sums, std::int64_t count) {
  BitsOf<Real<T>> found = 0;  // as wide as a sum, so that the lanes match
#pragma omp simd reduction(| : found)
  for (std::int64_t i = 0; i < count; ++i) found |= has_nan(sums[i]) ? 1U : 0U;
  return found != 0;
}

/// Adds up again, without their zeros, those of rows [first, end) whose sums are NaNs.
template <class T, class Layout, class Values>
void redo_nan_rows(const Layout& layout, const Values& values, Column<const T> x, std::int64_t first, std::int64_t end,
                   T* sums) {
  if (!cpu::vectorised<T>([&] { return any_has_nan(sums, end - first); })) return;
  for (std::int64_t i = first; i < end; ++i) {
    if (has_nan(sums[i - first])) sums[i - first] = sum_without_zeros(layout, values, x, i);
  }
}

/// Stores rows [first, end) of column c from their sums, and adds the remainder.
template <class T>
void store_rows(const T* __restrict sums, const RemainderSums<T> remainder, const BlockProduct<T> product,
                std::int64_t c, std::int64_t first, std::int64_t end) {
  const Product<T> column = product.column(c);
  for (std::int64_t i = first; i < end; ++i) column.store(i, sums[i - first]);
  for (auto r = lower_bound(remainder.rows, std::int64_t{0}, remainder.count, first);
       r < remainder.count && remainder.rows[r] < end; ++r) {
    remainder.add_to(product, r, c);
  }
}

/// Whole windows of rows, cut into chunks of equal work.
template <class Layout>
class Shares {
 public:
  explicit Shares(const Layout& layout)
      : layout_(layout),
        windows_(ceil_div(layout.rows, layout.window())),
        work_(work_before(windows_), cpu::chunk_length(work_before(windows_))) {}

  int count() const { return work_.count(); }

  std::int64_t first_row(int chunk) const {
    const auto windows = std::views::iota(std::int64_t{0}, windows_);
    const auto first =
        std::ranges::partition_point(windows, [&](std::int64_t w) { return work_before(w) < work_.begin(chunk); });
    return std::min(layout_.rows, static_cast<std::int64_t>(first - windows.begin()) * layout_.window());
  }

 private:
  std::int64_t work_before(std::int64_t w) const {
    return w * layout_.window() + layout_.work_before(w * layout_.window());
  }

  Layout layout_;
  std::int64_t windows_;
  cpu::Ranges work_;
};

}  // namespace

template <class T>
int multiply_on_cpu(const Executor& exec, const AnyLayout& any_layout, const AnyValues<T>& any_values,
                    const RemainderSums<T>& remainder, const BlockProduct<T>& product, const FusedDots<T>& dots) {
  const auto multiply = [&](const auto& layout) {
    const Shares shares(layout);
    const std::int64_t span = most_rows / layout.window() * layout.window();
    cpu::for_each_chunk(exec, shares.count(), [&](int chunk) {
      alignas(64) std::array<T, most_rows> sums;
      Dots<T> partial;
      for (std::int64_t first = shares.first_row(chunk), last = shares.first_row(chunk + 1); first < last;
           first += span) {
        const std::int64_t end = std::min(first + span, last);
        for (std::int64_t c = 0; c < product.columns; ++c) {
          any_values.visit([&](const auto& values) {
            cpu::vectorised<T>([&] { sum_rows(layout, values, product.x.column(c).data, first, end, sums.data()); });
            // Only a solver asks for dots, and it gives up at any NaN.
            if (dots.partials == nullptr) redo_nan_rows(layout, values, product.x.column(c), first, end, sums.data());
          });
          cpu::vectorised<T>([&] { store_rows(sums.data(), remainder, product, c, first, end); });
        }
        if (dots.partials == nullptr) continue;
        partial += cpu::vectorised<T>([&] { return cpu::dots_between(dots.w, product.y.data, first, end); });
      }
      if (dots.partials != nullptr) dots.partials[chunk] = partial;
    });
    return shares.count();
  };
  return std::visit(multiply, any_layout);
}

#define KRYLITH_INSTANTIATE(T)                                                                  \
  template int multiply_on_cpu(const Executor&, const AnyLayout&, const AnyValues<Native<T>>&,  \
                               const RemainderSums<Native<T>>&, const BlockProduct<Native<T>>&, \
                               const FusedDots<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::packed
