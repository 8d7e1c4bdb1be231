#pragma once

#include <algorithm>
#include <atomic>

#include "core/cpu/threads.hpp"
#include "preconditioners/amg/galerkin/summed_rows.hpp"

namespace krylith::detail::multigrid {

/// A place for every column (Gustavson, 1978), so that a term takes no branch.
struct DenseTable {
  /// Whether `close` needs each added column to be noted too.
  static constexpr bool must_note = true;

  std::int64_t* sums;      ///< zero between rows
  std::int32_t* last_row;  ///< that each column was noted in
  std::int32_t* noted;
  std::int32_t row = 0;
  int length = 0;

  /// The threads that share the row's terms.
  static Solo group() { return {}; }

  /// Begins a row of so many columns, at most, given the one that should get the most terms.
  void open(int /*length*/, std::int32_t /*commonest*/) {
    ++row;
    length = 0;
  }

  void note(std::int32_t column) {
    if (column == no_column) return;
    noted[length] = column;
    length += last_row[column] != row ? 1 : 0;
    last_row[column] = row;
  }

  int count() const { return length; }
  void add(std::int32_t column, std::int64_t term) const {
    if (column != no_column) sums[column] += term;
  }

  /// Ends the additions, and writes the columns in order if there is a place for them.
  /// Returns whether the caller's team is the one to take the sums.
  bool close(std::int32_t* columns) const {
    if (columns != nullptr) write_in_order(columns);
    return true;
  }

  void write_in_order(std::int32_t* columns) const {
    // Ranks take no branches, and so beat sorting in a short row.
    if (length > 128) return std::sort(columns, std::copy_n(noted, length, columns));
    for (int k = 0; k < length; ++k) {
      int rank = 0;
#pragma omp simd reduction(+ : rank)
      for (int other = 0; other < length; ++other) rank += noted[other] < noted[k] ? 1 : 0;
      columns[rank] = noted[k];
    }
  }

  std::int64_t take(std::int32_t column) const { return std::exchange(sums[column], 0); }
};

/// A table for each thread that is worth using.
class DenseTables {
 public:
  DenseTables(const Executor& exec, const Extent& extent)
      : exec_(exec),
        width_(extent.cols + 16),
        // Threads only while their tables stay small beside the work.
        workers_(static_cast<int>(std::clamp<double>(
            extent.terms_a_row * static_cast<double>(extent.rows) / (16.0 * static_cast<double>(width_) + 1e4), 1,
            exec.threads()))),
        sums_(Array<std::int64_t>::uninitialized(exec, workers_ * width_)),
        marks_(Indices::uninitialized(exec, 2 * width_ * workers_)) {}

  int workers() const { return workers_; }

  /// Calls work(worker, table) on their threads.
  template <class Work>
  void use(const Work& work) {
    cpu::on_threads(workers_ > 1 ? exec_.threads() : 1, [&](std::int64_t worker, int /*threads*/) {
      if (worker >= workers_) return;
      std::int32_t* const own_marks = marks_.data() + 2 * worker * width_;
      const DenseTable table{sums_.data() + worker * width_, own_marks, own_marks + width_};
      std::fill_n(table.sums, width_, 0);
      std::fill_n(table.last_row, width_, 0);
      work(worker, table);
    });
  }

 private:
  Executor exec_;
  std::int64_t width_;
  int workers_;
  Array<std::int64_t> sums_;
  Indices marks_;
};

template <class Pass>
void run_on_cpu(const Executor& exec, const Extent& extent, const Pass& pass) {
  const cpu::Ranges ranges(extent.rows, ceil_div<std::int64_t>(extent.rows, cpu::max_chunks));
  std::atomic<int> next = 0;
  DenseTables(exec, extent).use([&](std::int64_t /*worker*/, DenseTable table) {
    const Pass own = pass;  // which no store can alias
    for (int chunk = next++; chunk < ranges.count(); chunk = next++) {
      for (std::int64_t i = ranges.begin(chunk); i < ranges.end(chunk); ++i) own(Solo{}, table, i);
    }
  });
}

}  // namespace krylith::detail::multigrid
