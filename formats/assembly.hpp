#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "krylith/csr.hpp"

namespace krylith::detail {

/// Memory that goes straight back to the system. What malloc is given back, it may keep.
struct Unmap {
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};
void* map_memory(std::size_t bytes);

/// Builds a CSR matrix from entries in any order. They wait in bands of rows, each of which is then sorted in the cache
/// by one thread, and released. So the peak is little more than the entries themselves.
template <Scalar T, Index I>
class Assembly {
 public:
  /// `expected`, the number of entries to come, may be far off.
  Assembly(std::int64_t rows, std::int64_t cols, std::int64_t expected);

  std::int64_t size() const { return size_; }

  /// The position must be in range.
  void add(std::int64_t row, std::int64_t col, T value) {
    Band& band = bands_[row >> shift_];
    if (band.next == band.end) grow(band);
    *band.next++ = {static_cast<I>(row), static_cast<I>(col), value};
    if (++size_ % counted_together == 0) count_memory();
  }

  template <class Visit>
  void for_each_position(const Visit& visit) const {
    for (const Band& band : bands_) band.for_each([&](const Entry& entry) { visit(entry.row, entry.col); });
  }

  /// Rows come out sorted, with repeats added up in the order they came.
  Csr<T, I> finish(const Executor& exec) &&;

 private:
  struct Entry {
    I row;
    I col;
    T value;
  };

  struct Band {
    std::vector<std::unique_ptr<Entry, Unmap>> pages;
    Entry* next = nullptr;
    Entry* end = nullptr;

    std::span<const Entry> in_page(std::size_t k) const {
      const Entry* first = pages[k].get();
      const std::size_t room = pages[k].get_deleter().bytes / sizeof(Entry);
      return {first, k + 1 == pages.size() ? next : first + room};
    }

    template <class Visit>
    void for_each(const Visit& visit) const {
      for (std::size_t k = 0; k < pages.size(); ++k) std::ranges::for_each(in_page(k), visit);
    }
  };

  /// Pages cost memory only as they are written, so that is when they are held against the budget.
  static constexpr std::int64_t counted_together = 1 << 14;
  static void count_memory();

  static void grow(Band& band);

  std::int64_t rows_;
  std::int64_t cols_;
  int shift_;  ///< from a row to its band
  std::vector<Band> bands_;
  std::int64_t size_ = 0;
};

/// The same from entries that are all in memory, and so needn't wait anywhere. It checks their positions.
template <Scalar T, Index I>
Csr<T, I> assemble(const Executor& exec, std::int64_t rows, std::int64_t cols, std::span<const Triplet<T>> triplets);

}  // namespace krylith::detail
