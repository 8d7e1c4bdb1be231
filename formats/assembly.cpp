#include "formats/assembly.hpp"

#include <sys/mman.h>

#include <functional>
#include <new>
#include <numeric>
#include <optional>

#include "core/cpu/memory_budget.hpp"
#include "core/instantiate.hpp"
#include "formats/host_csr.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/detail/parallel_for.hpp"

namespace krylith::detail {
namespace {

/// Enough to share among threads, and few enough that the place where each grows stays in the cache.
constexpr std::int64_t most_bands = 512;
constexpr std::int64_t fewest_in_band = 1 << 14;

/// A stretch of a CSR matrix's entries.
template <class T, class I>
struct Slots {
  I* columns;
  T* values;

  void move(std::int64_t from, std::int64_t count, std::int64_t to) const {
    if (from == to) return;
    std::copy_n(columns + from, count, columns + to);
    std::copy_n(values + from, count, values + to);
  }

  /// Sorts [begin, end) by column and adds up its repeats, which are then written from `to` on. Returns their end.
  I merge(I begin, I end, I to, std::vector<std::pair<I, I>>& order, std::vector<T>& copy) const {
    if (std::adjacent_find(columns + begin, columns + end, std::greater_equal<>()) == columns + end) {
      move(begin, end - begin, to);
      return to + (end - begin);
    }
    order.clear();
    for (I k = begin; k < end; ++k) order.emplace_back(columns[k], k - begin);
    std::sort(order.begin(), order.end());
    copy.assign(values + begin, values + end);
    for (const I first = to; const auto& [column, k] : order) {
      if (to > first && columns[to - 1] == column) {
        values[to - 1] += copy[k];
      } else {
        columns[to] = column;
        values[to++] = copy[k];
      }
    }
    return to;
  }

  /// Does so for each row, and closes the gaps. Returns the number of entries left.
  I merge_rows(std::span<I> ends) const {
    std::vector<std::pair<I, I>> order;
    std::vector<T> copy;
    I begin = 0;
    I kept = 0;
    for (I& end : ends) {
      kept = merge(begin, end, kept, order, copy);
      begin = std::exchange(end, kept);
    }
    return kept;
  }
};

/// Its first `size` elements on `exec`. The rest is kept if it is too little to be worth a copy.
template <class E>
Array<E> trimmed(Array<E> array, std::int64_t size, const Executor& exec) {
  const Array<E> front = array.slice(0, size);
  return exec.is_gpu() || size < array.size() - array.size() / 16 ? front.to(exec) : front;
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
Assembly<T, I>::Assembly(std::int64_t rows, std::int64_t cols, std::int64_t expected) : rows_(rows), cols_(cols) {
  const std::int64_t wanted = std::clamp<std::int64_t>(expected / fewest_in_band, 1, most_bands);
  while (((rows - 1) >> shift_) >= wanted) ++shift_;
  bands_.resize(((rows - 1) >> shift_) + 1);
}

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
std::span<I> Assembly<T, I>::row_ends_of(std::int64_t band, Array<I>& offsets) const {
  const std::int64_t last = band + 1 == std::ssize(bands_) ? rows_ : (band + 1) << shift_;
  return {offsets.data() + 1 + (band << shift_), offsets.data() + 1 + last};
}

template <Scalar T, Index I>
Csr<T, I> Assembly<T, I>::finish(const Executor& exec) && {
  check_fits<I>(rows_, cols_, size_);
  const Executor host = host_of(exec);
  std::vector<std::int64_t> starts{0};
  std::int64_t largest_band = 0;
  for (const Band& band : bands_) {
    std::int64_t count = 0;
    for (std::size_t k = 0; k < band.pages.size(); ++k) count += std::ssize(band.in_page(k));
    starts.push_back(starts.back() + count);
    largest_band = std::max(largest_band, count);
  }

  // Only the bands that the threads are sorting are held twice.
  const std::int64_t held_once = std::max<std::int64_t>(size_ - host.threads() * largest_band, 0);
  std::optional<cpu::ComingRelease> of_bands(std::in_place, held_once * (sizeof(I) + sizeof(T)));
  auto offsets = Array<I>::uninitialized(host, rows_ + 1);
  auto columns = Array<I>::uninitialized(host, size_);
  auto values = Array<T>::uninitialized(host, size_);
  std::vector<I> kept(bands_.size());
  parallel_for(host, std::ssize(bands_), [&](std::int64_t b) {
    // A counting sort by row. Each cursor begins at its row's start, and is left at its end.
    const Band band = std::move(bands_[b]);
    const std::span<I> cursors = row_ends_of(b, offsets);
    const std::int64_t first_row = b << shift_;
    const Slots<T, I> slots{columns.data() + starts[b], values.data() + starts[b]};
    std::ranges::fill(cursors, 0);
    band.for_each([&](const Entry& entry) { ++cursors[entry.row - first_row]; });
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), I{0});
    band.for_each([&](const Entry& entry) {
      const I place = cursors[entry.row - first_row]++;
      slots.columns[place] = entry.col;
      slots.values[place] = entry.value;
    });
    kept[b] = slots.merge_rows(cursors);
  });
  of_bands.reset();

  I nnz = offsets.data()[0] = 0;
  for (std::int64_t b = 0; b < std::ssize(bands_); ++b) {
    Slots<T, I>{columns.data(), values.data()}.move(starts[b], kept[b], nnz);
    for (I& end : row_ends_of(b, offsets)) end += nnz;
    nnz += kept[b];
  }
  columns = trimmed(std::move(columns), nnz, exec);
  values = trimmed(std::move(values), nnz, exec);
  return Csr<T, I>::from_arrays(rows_, cols_, trimmed(offsets, rows_ + 1, exec), columns, values, Validate::no);
}

#define KRYLITH_INSTANTIATE(T, I) template class Assembly<T, I>;
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
