#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "core/cpu/chunks.hpp"
#include "gallery/part.hpp"
#include "krylith/array.hpp"

namespace krylith::detail {

/// The one form that generators write: sorted rows of a square CSR matrix of doubles, on the host.
/// Its arrays start uninitialised, so that the threads which fill them are also the first to touch them.
struct HostMatrix {
  /// Leaves room for `length(row)` entries in each row.
  template <class Length>
  static HostMatrix with_row_lengths(const Executor& host, RowRange range, const Length& length) {
    const std::int64_t rows = range.count();
    auto row_offsets = Array<std::int64_t>::uninitialized(host, rows + 1);
    std::int64_t* offsets = row_offsets.data();
    offsets[0] = 0;
    cpu::for_each_uneven(host, rows, [&](std::int64_t row) { offsets[row + 1] = length(range.first + row); });
    std::partial_sum(offsets, offsets + rows + 1, offsets);
    return {range, row_offsets, Array<std::int32_t>::uninitialized(host, offsets[rows]),
            Array<double>::uninitialized(host, offsets[rows])};
  }

  struct Row {
    std::span<std::int32_t> columns;
    std::span<double> values;
  };

  Row row(std::int64_t i) {
    const std::int64_t begin = row_offsets.data()[i - range.first];
    const std::int64_t end = row_offsets.data()[i - range.first + 1];
    return {{columns.data() + begin, columns.data() + end}, {values.data() + begin, values.data() + end}};
  }

  /// Calls `visit(i, row(i))` for every row, in parallel.
  template <class Visit>
  void for_each_row(const Visit& visit) {
    cpu::for_each_uneven(values.executor(), range.count(),
                         [&](std::int64_t k) { visit(range.first + k, row(range.first + k)); });
  }

  RowRange range;
  Array<std::int64_t> row_offsets;
  Array<std::int32_t> columns;
  Array<double> values;
  std::optional<Array<double>> imaginary_parts = std::nullopt;
};

// Each generator runs on the threads of `host`, and takes a size that has been checked.
HostMatrix diffusion5(const Executor& host, std::int64_t side, Part part);
HostMatrix diffusion7(const Executor& host, std::int64_t side, Part part);
HostMatrix diffusion27(const Executor& host, std::int64_t side, Part part);
HostMatrix poisson7(const Executor& host, std::int64_t side, Part part);
HostMatrix convection7(const Executor& host, std::int64_t side, Part part);
HostMatrix block3(const Executor& host, std::int64_t side, Part part);
HostMatrix elasticity(const Executor& host, std::int64_t side, Part part);
HostMatrix mesh(const Executor& host, std::int64_t points, Part part);
HostMatrix rmat(const Executor& host, std::int64_t scale, Part part);
HostMatrix sieve(const Executor& host, std::int64_t order, Part part);
HostMatrix heat_p2(const Executor& host, std::int64_t side, Part part);
HostMatrix solid_p2(const Executor& host, std::int64_t side, Part part);
HostMatrix stokes(const Executor& host, std::int64_t side, Part part);
HostMatrix oseen(const Executor& host, std::int64_t side, Part part);
HostMatrix transport(const Executor& host, std::int64_t side, Part part);
HostMatrix eddy(const Executor& host, std::int64_t side, Part part);
HostMatrix acoustics(const Executor& host, std::int64_t side, Part part);
HostMatrix reservoir(const Executor& host, std::int64_t side, Part part);
HostMatrix power_grid(const Executor& host, std::int64_t side, Part part);
HostMatrix network(const Executor& host, std::int64_t nodes, Part part);

/// Every node's x, then every y, then every z.
std::vector<double> elasticity_coordinates(std::int64_t side);
std::vector<double> solid_p2_coordinates(std::int64_t side);

}  // namespace krylith::detail
