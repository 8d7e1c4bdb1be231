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

template <class Pass>
void run_on_cpu(const Executor& exec, const Extent& extent, const Pass& pass) {
  const double terms = extent.terms_a_row * static_cast<double>(extent.rows);
  const std::int64_t width = extent.cols + 16;
  // Threads only while their tables stay small beside the work.
  const auto workers =
      static_cast<int>(std::clamp<double>(terms / (16.0 * static_cast<double>(width) + 1e4), 1, exec.threads()));
  auto sums = Array<std::int64_t>::uninitialized(exec, Pass::has_sums ? workers * width : 0);
  auto marks = Indices::uninitialized(exec, 2 * width * workers);

  const cpu::Ranges ranges(extent.rows, ceil_div<std::int64_t>(extent.rows, cpu::max_chunks));
  std::atomic<int> next = 0;
  cpu::on_threads(workers > 1 ? exec.threads() : 1, [&](std::int64_t worker, int /*threads*/) {
    if (worker >= workers) return;
    const Pass own = pass;  // which no store can alias
    std::int32_t* own_marks = marks.data() + 2 * worker * width;
    DenseTable table{Pass::has_sums ? sums.data() + worker * width : nullptr, own_marks, own_marks + width};
    if constexpr (Pass::has_sums) std::fill_n(table.sums, width, 0);
    std::fill_n(table.last_row, width, 0);
    for (int chunk = next++; chunk < ranges.count(); chunk = next++) {
      for (std::int64_t i = ranges.begin(chunk); i < ranges.end(chunk); ++i) own(Solo{}, table, i);
    }
  });
}

}  // namespace krylith::detail::multigrid
