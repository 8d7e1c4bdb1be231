#include "formats/assembly.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <new>
#include <numeric>
#include <optional>
#include <utility>

#include "core/cpu/memory_budget.hpp"
#include "core/cpu/vector_width.hpp"
#include "core/instantiate.hpp"
#include "formats/host_csr.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/detail/parallel_for.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

/// Enough to share among threads, and few enough that the place where each grows stays in the cache.
constexpr std::int64_t most_bands = 512;
constexpr std::int64_t fewest_in_band = 1 << 14;

template <class T, class I>
void move_entries(I* columns, T* values, std::int64_t from, std::int64_t count, std::int64_t to) {
  if (from == to) return;
  std::copy_n(columns + from, count, columns + to);
  std::copy_n(values + from, count, values + to);
}

/// Sorts rows by column and adds up their repeats, in the order in which those came.
template <class T, class I>
class RowMerger {
 public:
  /// For a stretch of a CSR matrix's entries, whose rows end at `ends`. It closes the gaps, and returns how many are
  /// left.
  I merge_rows(I* columns, T* values, std::span<I> ends) {
    I begin = 0;
    I kept = 0;
    for (I& end : ends) {
      if (std::adjacent_find(columns + begin, columns + end, std::greater_equal<>()) == columns + end) {
        move_entries(columns, values, begin, end - begin, kept);
        kept += end - begin;
      } else {
        const I count = add_repeats(columns + begin, values + begin, end - begin);
        rank_columns(count);
        for (I k = 0; k < count; ++k) {
          columns[kept + ranks_[k]] = columns_[k];
          values[kept + ranks_[k]] = values_[k];
        }
        kept += count;
      }
      begin = std::exchange(end, kept);
    }
    return kept;
  }

 private:
  /// An assembler repeats most entries several times, so a hash table leaves few to sort. It is kept nearly empty,
  /// since a collision is a mispredicted branch.
  I add_repeats(const I* columns, const T* values, I count) {
    if (table_.empty()) make_room(128);
    const std::size_t mask = table_.size() - 1;
    I distinct = 0;
    for (I k = 0; k < count; ++k) {
      std::size_t s = static_cast<std::uint64_t>(columns[k]) * 0x9e3779b97f4a7c15U >> std::countl_zero(mask);
      while (table_[s] >= 0 && columns_[table_[s]] != columns[k]) s = (s + 1) & mask;
      if (table_[s] >= 0) {
        values_[table_[s]] += values[k];
      } else if (std::cmp_equal(distinct + lanes, columns_.size())) {
        make_room(4 * columns_.size());
        return add_repeats(columns, values, count);
      } else {
        slots_[distinct] = s;
        columns_[distinct] = columns[k];
        values_[distinct] = values[k];
        table_[s] = distinct++;
      }
    }
    for (I k = 0; k < distinct; ++k) table_[slots_[k]] = -1;
    return distinct;
  }

  /// For so many distinct columns, a power of two.
  void make_room(std::size_t room) {
    table_.assign(std::max<std::size_t>(2 * room, 1024), -1);
    slots_.resize(room);
    columns_.resize(room);
    values_.resize(room);
    ranks_.resize(room);
  }

  /// Counting the lesser columns has no branch to mispredict, and beats a sort on short rows.
  void rank_columns(I count) {
    if (count > 256) {
      std::iota(slots_.begin(), slots_.begin() + count, 0);
      std::sort(slots_.begin(), slots_.begin() + count,
                [&](std::size_t a, std::size_t b) { return columns_[a] < columns_[b]; });
      for (I k = 0; k < count; ++k) ranks_[slots_[k]] = k;
      return;
    }
    for (I first = 0; first < count; first += lanes) {
      const I* const own = columns_.data() + first;
      std::array<I, lanes> ranks{};
      for (const I other : std::span(columns_.data(), count)) {
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) ranks[lane] += other < own[lane] ? 1 : 0;
      }
      std::ranges::copy(ranks, ranks_.data() + first);
    }
  }

  static constexpr int lanes = 16;

  std::vector<I> table_;  ///< the number of a distinct column, or -1
  std::vector<std::size_t> slots_;
  std::vector<I> ranks_;
  std::vector<I> columns_;
  std::vector<T> values_;
};

/// Its first `size` elements on `exec`. The rest is kept if it is too little to be worth a copy.
template <class E>
Array<E> trimmed(Array<E> array, std::int64_t size, const Executor& exec) {
  const Array<E> front = array.slice(0, size);
  return exec.is_gpu() || size < array.size() - array.size() / 16 ? front.to(exec) : front;
}

/// A CSR matrix whose bands of rows are filled and merged each by itself, and then joined.
template <Scalar T, Index I>
struct BandedCsr {
  BandedCsr(const Executor& host, std::int64_t rows, std::int64_t entries, int band_shift)
      : offsets(Array<I>::uninitialized(host, rows + 1)),
        columns(Array<I>::uninitialized(host, entries)),
        values(Array<T>::uninitialized(host, entries)),
        shift(band_shift),
        starts(((rows - 1) >> shift) + 1),
        kept(starts.size()) {}

  std::int64_t rows() const { return offsets.size() - 1; }

  /// Counted from the band's start.
  std::span<I> row_ends(std::int64_t band) {
    return {offsets.data() + 1 + (band << shift), offsets.data() + 1 + std::min(rows(), (band + 1) << shift)};
  }

  void merge(std::int64_t band) {
    RowMerger<T, I> merger;
    kept[band] = cpu::vectorised<double>(
        [&] { return merger.merge_rows(columns.data() + starts[band], values.data() + starts[band], row_ends(band)); });
  }

  Csr<T, I> join(const Executor& exec, std::int64_t cols) && {
    I nnz = offsets.data()[0] = 0;
    for (std::int64_t b = 0; b < std::ssize(starts); ++b) {
      move_entries(columns.data(), values.data(), starts[b], kept[b], nnz);
      for (I& end : row_ends(b)) end += nnz;
      nnz += kept[b];
    }
    columns = trimmed(std::move(columns), nnz, exec);
    values = trimmed(std::move(values), nnz, exec);
    return Csr<T, I>::from_arrays(rows(), cols, trimmed(offsets, rows() + 1, exec), columns, values, Validate::no);
  }

  Array<I> offsets;
  Array<I> columns;
  Array<T> values;
  int shift;
  std::vector<std::int64_t> starts;
  std::vector<I> kept;
};

/// From a row to its band.
int band_shift(std::int64_t rows, std::int64_t entries) {
  const std::int64_t wanted = std::clamp<std::int64_t>(entries / fewest_in_band, 1, most_bands);
  int shift = 0;
  while (((rows - 1) >> shift) >= wanted) ++shift;
  return shift;
}

}  // namespace

void Unmap::operator()(void* memory) const { munmap(memory, bytes); }

void* map_memory(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_NOHUGEPAGE);  // one written byte would cost 2 MB
  return memory;
}

template <Scalar T, Index I>
Assembly<T, I>::Assembly(std::int64_t rows, std::int64_t cols, std::int64_t expected)
    : rows_(rows), cols_(cols), shift_(band_shift(rows, expected)), bands_(((rows - 1) >> shift_) + 1) {}

template <Scalar T, Index I>
void Assembly<T, I>::count_memory() {
  if (!cpu::has_room_for(counted_together * sizeof(Entry))) throw std::bad_alloc();
}

/// Pages grow quickly, since releasing one holds the other threads up. What is never written costs no memory.
template <Scalar T, Index I>
void Assembly<T, I>::grow(Band& band) {
  const std::size_t entries = std::size_t{1}
                              << std::min<std::size_t>({12 + 2 * band.pages.size(), 14 + band.pages.size(), 24});
  const std::size_t bytes = entries * sizeof(Entry);
  std::unique_ptr<Entry, Unmap> page(static_cast<Entry*>(map_memory(bytes)), Unmap{bytes});
  band.next = band.pages.emplace_back(std::move(page)).get();
  band.end = band.next + entries;
}

template <Scalar T, Index I>
Csr<T, I> Assembly<T, I>::finish(const Executor& exec) && {
  check_fits<I>(rows_, cols_, size_);
  const Executor host = host_of(exec);
  std::vector<std::int64_t> counts;
  std::int64_t largest_band = 0;
  for (const Band& band : bands_) {
    std::int64_t count = 0;
    for (std::size_t k = 0; k < band.pages.size(); ++k) count += std::ssize(band.in_page(k));
    counts.push_back(count);
    largest_band = std::max(largest_band, count);
  }

  // Only the bands that the threads are sorting are held twice.
  const std::int64_t held_once = std::max<std::int64_t>(size_ - host.threads() * largest_band, 0);
  std::optional<cpu::ComingRelease> of_bands(std::in_place, held_once * (sizeof(I) + sizeof(T)));
  BandedCsr<T, I> csr(host, rows_, size_, shift_);
  std::exclusive_scan(counts.begin(), counts.end(), csr.starts.begin(), std::int64_t{0});
  parallel_for(host, std::ssize(bands_), [&](std::int64_t b) {
    // A counting sort by row. Each cursor begins at its row's start, and is left at its end.
    const Band band = std::move(bands_[b]);
    const std::span<I> cursors = csr.row_ends(b);
    const std::int64_t first_row = b << shift_;
    I* const columns = csr.columns.data() + csr.starts[b];
    T* const values = csr.values.data() + csr.starts[b];
    std::ranges::fill(cursors, 0);
    band.for_each([&](const Entry& entry) { ++cursors[entry.row - first_row]; });
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), I{0});
    band.for_each([&](const Entry& entry) {
      const I place = cursors[entry.row - first_row]++;
      columns[place] = entry.col;
      values[place] = entry.value;
    });
    csr.merge(b);
  });
  of_bands.reset();
  return std::move(csr).join(exec, cols_);
}

// A counting sort by row, in which each part of the list has cursors of its own. They take no more memory than half the
// columns do.
template <Scalar T, Index I>
Csr<T, I> assemble(const Executor& exec, std::int64_t rows, std::int64_t cols, std::span<const Triplet<T>> triplets) {
  const std::int64_t size = std::ssize(triplets);
  check_fits<I>(rows, cols, size);
  const Executor host = host_of(exec);
  const std::int64_t parts = std::clamp<std::int64_t>(size / std::max(2 * rows, fewest_in_band), 1, host.threads());
  auto cursors = Array<I>::uninitialized(host, parts * rows);
  const auto for_each_part = [&](const auto& use) {
    parallel_for(host, parts, [&](std::int64_t p) {
      const std::int64_t first = size * p / parts;
      use(triplets.subspan(first, size * (p + 1) / parts - first), cursors.data() + p * rows);
    });
  };
  const auto is_outside = [=](const Triplet<T>& t) { return t.row < 0 || t.row >= rows || t.col < 0 || t.col >= cols; };
  std::atomic<bool> has_fault = false;
  for_each_part([&](std::span<const Triplet<T>> part, I* counts) {
    std::fill_n(counts, rows, 0);
    for (const Triplet<T>& triplet : part) {
      if (is_outside(triplet)) return has_fault.store(true);
      ++counts[triplet.row];
    }
  });
  if (has_fault) {
    const auto first = std::ranges::find_if(triplets, is_outside);
    throw InvalidArgument(
        fmt::format("triplet {} is at ({}, {}), out of range for a {} x {} matrix: indices start at 0",
                    first - triplets.begin(), first->row, first->col, rows, cols));
  }

  BandedCsr<T, I> csr(host, rows, size, band_shift(rows, size));
  I place = 0;
  for (std::int64_t b = 0, row = 0; b < std::ssize(csr.starts); ++b) {
    csr.starts[b] = place;
    for (I& end : csr.row_ends(b)) {
      for (std::int64_t p = 0; p < parts; ++p) place += std::exchange(cursors.data()[p * rows + row], place);
      end = static_cast<I>(place - csr.starts[b]);
      ++row;
    }
  }
  for_each_part([columns = csr.columns.data(), values = csr.values.data()](std::span<const Triplet<T>> part, I* next) {
    for (const auto& [row, col, value] : part) {
      columns[next[row]] = static_cast<I>(col);
      values[next[row]++] = value;
    }
  });
  parallel_for(host, std::ssize(csr.starts), [&](std::int64_t b) { csr.merge(b); });
  return std::move(csr).join(exec, cols);
}

#define KRYLITH_INSTANTIATE(T, I) \
  template class Assembly<T, I>;  \
  template Csr<T, I> assemble(const Executor&, std::int64_t, std::int64_t, std::span<const Triplet<T>>);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
