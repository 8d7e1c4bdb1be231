#pragma once

#include <optional>
#include <thread>

#include "core/numbers/hash.hpp"
#include "preconditioners/cpu/row_table.hpp"

// Counting a row's columns costs a CPU nearly as much as summing it. So it counts only a sample, sums each batch of
// rows into a buffer, and copies that behind the batch before.

namespace krylith::detail::multigrid {

template <class Terms>
class OnePass {
 public:
  OnePass(const Executor& exec, const Extent& extent, const Terms& terms)
      : exec_(exec), extent_(extent), terms_(terms), tables_(exec, extent) {}

  /// As `sum_rows`.
  std::optional<Matrix<double>> run(std::int64_t budget) {
    for (std::int64_t room = std::min(likely_entries(), budget);; room = end_) {
      Matrix<double> sums = fill(room, budget);
      if (end_ > budget || has_long_row_) return std::nullopt;
      if (end_ > room) continue;
      sums.pattern.columns = sums.pattern.columns.slice(0, end_);
      sums.values = sums.values.slice(0, end_);
      return sums;
    }
  }

 private:
  static constexpr std::int64_t rows_a_batch = 64;
  static constexpr std::int64_t buffer_size = std::int64_t{8} * longest_row;

  /// With a margin, which costs nothing while it is untouched.
  std::int64_t likely_entries() {
    const std::int64_t stride = std::clamp<std::int64_t>(extent_.rows / 400, 1, 1024);
    std::int64_t total = 0;
    tables_.use([&](std::int64_t worker, DenseTable table) {
      for (std::int64_t first = 0; worker == 0 && first < extent_.rows; first += stride) {
        table.open(longest_row, no_column);
        terms_.for_each(Solo{}, std::min(first + static_cast<std::int64_t>(mix(first) % stride), extent_.rows - 1),
                        [&](std::int32_t column, double /*value*/) { table.note(column); });
        total += table.count() * stride;
      }
    });
    return stride == 1 ? total : total + total / 16;
  }

  /// Beyond `room` it only counts the entries, and beyond `budget` it stops.
  Matrix<double> fill(std::int64_t room, std::int64_t budget) {
    Matrix<double> sums{{extent_.rows, extent_.cols, Indices::uninitialized(exec_, extent_.rows + 1),
                         Indices::uninitialized(exec_, room)},
                        Array<double>::uninitialized(exec_, room)};
    auto columns = Indices::uninitialized(exec_, tables_.workers() * buffer_size);
    auto values = Array<double>::uninitialized(exec_, columns.size());
    std::int32_t* const offsets = sums.pattern.offsets.data();
    offsets[0] = 0;
    end_ = 0;
    std::atomic<std::int64_t> next = 0;
    std::atomic<std::int64_t> placed = 0;  // the rows whose entries `end_` counts
    std::atomic<bool> is_futile = false;
    tables_.use([&](std::int64_t worker, DenseTable table) {
      std::int32_t* const own_columns = columns.data() + worker * buffer_size;
      double* const own_values = values.data() + worker * buffer_size;
      for (std::int64_t first = 0; !is_futile && (first = next.fetch_add(rows_a_batch)) < extent_.rows;) {
        for (const std::int64_t last = std::min(first + rows_a_batch, extent_.rows); first < last;) {
          const std::int64_t end = sum_rows_into(table, first, last, offsets + 1, own_columns, own_values);
          const std::int32_t count = offsets[end];
          while (placed != first) std::this_thread::yield();
          const std::int64_t start = std::exchange(end_, end_ + count);
          placed = end;
          if (start + count > budget || has_long_row_) is_futile = true;
          if (start + count <= room) {
            for (std::int64_t i = first; i < end; ++i) offsets[i + 1] += static_cast<std::int32_t>(start);
            std::copy_n(own_columns, count, sums.pattern.columns.data() + start);
            std::copy_n(own_values, count, sums.values.data() + start);
          }
          first = end;
        }
      }
    });
    return sums;
  }

  /// Writes where each row ends in the buffers, and returns the row after the last that they had room for.
  [[gnu::flatten]] std::int64_t sum_rows_into(DenseTable& shared, std::int64_t i, std::int64_t last, std::int32_t* ends,
                                              std::int32_t* columns, double* values) {
    // Copies, which no store can alias.
    const Terms terms = terms_;
    DenseTable table = shared;
    for (std::int32_t count = 0; i < last && count + longest_row <= buffer_size; ends[i++] = count) {
      table.open(longest_row, no_column);
      const double unit = add_up_row(terms, Solo{}, table, i, /*columns_are_known=*/false);
      if (table.count() > longest_row) {
        has_long_row_ = true;
        std::for_each_n(table.noted, table.count(), [&](std::int32_t column) { table.take(column); });
        continue;
      }
      table.close(columns + count);
      for (const std::int32_t stop = count + table.count(); count < stop; ++count)
        values[count] = static_cast<double>(table.take(columns[count])) * unit;
    }
    shared = table;
    return i;
  }

  const Executor& exec_;
  Extent extent_;
  Terms terms_;
  DenseTables tables_;
  std::int64_t end_ = 0;
  std::atomic<bool> has_long_row_ = false;
};

}  // namespace krylith::detail::multigrid
