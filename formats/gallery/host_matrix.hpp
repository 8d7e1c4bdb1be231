#pragma once

#include <cstdint>
#include <numeric>
#include <span>

#include "krylith/array.hpp"

namespace krylith::detail {

/// The one form that generators write: a square CSR matrix of doubles on the host, with sorted rows.
/// Its arrays start uninitialised, so that the threads which fill them are also the first to touch them.
struct HostMatrix {
  /// Leaves room for `length(row)` entries in each row.
  template <class Length>
  static HostMatrix with_row_lengths(const Executor& host, std::int64_t order, const Length& length) {
    auto row_offsets = Array<std::int64_t>::uninitialized(host, order + 1);
    std::int64_t* offsets = row_offsets.data();
    offsets[0] = 0;
#pragma omp parallel for num_threads(host.threads()) schedule(dynamic, 1024)
    for (std::int64_t row = 0; row < order; ++row) offsets[row + 1] = length(row);
    std::partial_sum(offsets, offsets + order + 1, offsets);
    return {row_offsets, Array<std::int32_t>::uninitialized(host, offsets[order]),
            Array<double>::uninitialized(host, offsets[order])};
  }

  struct Row {
    std::span<std::int32_t> columns;
    std::span<double> values;
  };

  std::int64_t order() const { return row_offsets.size() - 1; }

  Row row(std::int64_t i) {
    const std::int64_t begin = row_offsets.data()[i];
    const std::int64_t end = row_offsets.data()[i + 1];
    return {{columns.data() + begin, columns.data() + end}, {values.data() + begin, values.data() + end}};
  }

  /// Calls `visit(i, row(i))` for every row, in parallel.
  template <class Visit>
  void for_each_row(const Visit& visit) {
    const std::int64_t rows = order();
#pragma omp parallel for num_threads(values.executor().threads()) schedule(dynamic, 1024)
    for (std::int64_t i = 0; i < rows; ++i) visit(i, row(i));
  }

  Array<std::int64_t> row_offsets;
  Array<std::int32_t> columns;
  Array<double> values;
};

}  // namespace krylith::detail
