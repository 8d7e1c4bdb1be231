#pragma once

#include <optional>

#include "algebra/host_rows.hpp"
#include "core/loops/control.hpp"
#include "krylith/array.hpp"

namespace krylith::detail::factor {

enum class Triangle { lower, upper };

/// The system x_i = (b_i - sum of a_ij x_j) / d_i, as kernels see it.
template <class W>
struct TriangularView {
  std::int32_t rows;
  const std::int64_t* offsets;
  const std::int32_t* columns;
  const W* values;
  const W* inverse_pivots;  ///< 1 / d_i, or null if the diagonal is 1

  constexpr W unknown(std::int32_t i, W rest) const {
    return inverse_pivots == nullptr ? rest : inverse_pivots[i] * rest;
  }
};

/// What a warp solves at once: rows that don't depend on one another, each with 2^shift lanes.
struct Task {
  std::int32_t first;  ///< in the order of the rows
  std::int16_t rows;
  std::int16_t shift;
};

/// A level schedule: no task depends on a later one.
struct Schedule {
  Array<std::int32_t> order;
  Array<Task> tasks;
  std::int64_t levels;
};

/// x has room for one entry more than A has rows, where the kernel counts its tasks.
template <class W>
void solve_on_gpu(const TriangularView<W>& A, const Schedule& schedule, const W* b, W* x, const Control* control);

/// A triangular factor on an executor.
template <class W>
class TriangularFactor {
 public:
  /// `rows` leave the diagonal out. Without pivots it is 1.
  TriangularFactor(const Executor& exec, Triangle triangle, HostRows<W> rows, std::vector<W> inverse_pivots);

  TriangularFactor adjoint() const;

  /// Enqueues the solution, and returns where it will be: on the CPU, in the place of b.
  W* solve(W* b, const Control* control);

 private:
  Triangle triangle_;
  std::optional<Schedule> schedule_;  ///< on a GPU
  Array<std::int64_t> offsets_;
  Array<std::int32_t> columns_;
  Array<W> values_;
  Array<W> inverse_pivots_;
  Array<W> x_;
};

/// In place.
template <class W>
void solve_on_host(const TriangularView<W>& A, Triangle triangle, W* x) {
  for (std::int32_t step = 0; step < A.rows; ++step) {
    const std::int32_t i = triangle == Triangle::lower ? step : A.rows - 1 - step;
    W rest = x[i];
    for (std::int64_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) rest -= A.values[k] * x[A.columns[k]];
    x[i] = A.unknown(i, rest);
  }
}

}  // namespace krylith::detail::factor
