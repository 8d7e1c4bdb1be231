#include "preconditioners/incomplete/triangular_factor.hpp"

#include <bit>

#include "core/loops/indices.hpp"
#include "core/loops/teams.hpp"

namespace krylith::detail::factor {
namespace {

constexpr int lanes_a_task = 32;
constexpr int team_sizes = 6;

/// A row's level is one more than the highest that it depends on.
template <class W>
std::vector<std::int32_t> levels_of(const HostRows<W>& A, Triangle triangle) {
  std::vector<std::int32_t> levels(A.rows());
  for (std::int32_t step = 0; step < A.rows(); ++step) {
    const std::int32_t i = triangle == Triangle::upper ? A.rows() - 1 - step : step;
    A.for_each_in(i, [&](std::int32_t j, W /*a*/) { levels[i] = std::max(levels[i], levels[j] + 1); });
  }
  return levels;
}

/// Sorts the entries of each row, so that a lane has done all its other work when it waits for its latest unknown.
template <class W>
void sort_rows_by_level(HostRows<W>& A, const std::vector<std::int32_t>& levels) {
  std::vector<Entry<W>> row;
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    row.clear();
    A.for_each_in(i, [&](std::int32_t j, W a) { row.push_back({j, a}); });
    std::ranges::sort(row, {}, [&](const Entry<W>& entry) { return levels[entry.column]; });
    for (std::int64_t k = A.begin(i); const auto& [j, a] : row) {
      A.columns[k] = j;
      A.values[k++] = a;
    }
  }
}

/// Rows share a task if they have the same level and take as many lanes.
template <class W>
Schedule schedule_for(const Executor& exec, HostRows<W>& A, Triangle triangle) {
  const std::vector<std::int32_t> levels = levels_of(A, triangle);
  sort_rows_by_level(A, levels);
  const std::int64_t depth = levels.empty() ? 1 : std::ranges::max(levels) + 1;
  std::vector<std::int64_t> kinds(levels.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const unsigned lanes = team_size(static_cast<double>(A.offsets[i + 1] - A.offsets[i]), 2);
    kinds[i] = std::int64_t{levels[i]} * team_sizes + std::countr_zero(lanes);
  }
  const auto [keys, order] =
      stable_sort(Array<std::int64_t>::from_vector(Executor::cpu(), std::move(kinds)), depth * team_sizes);

  std::vector<Task> tasks;
  for (std::int32_t p = 0; p < keys.size(); ++p) {
    const auto shift = static_cast<std::int16_t>(keys.data()[p] % team_sizes);
    if (p == 0 || keys.data()[p] != keys.data()[p - 1] || tasks.back().rows << shift == lanes_a_task)
      tasks.push_back({p, 0, shift});
    ++tasks.back().rows;
  }
  return {Array<std::int32_t>::from_vector(exec, {order.data(), order.data() + order.size()}),
          Array<Task>::from_vector(exec, std::move(tasks)), depth};
}

}  // namespace

template <class W>
TriangularFactor<W>::TriangularFactor(const Executor& exec, Triangle triangle, HostRows<W> rows,
                                      std::vector<W> inverse_pivots)
    : triangle_(triangle),
      schedule_(exec.is_gpu() ? std::optional(schedule_for(exec, rows, triangle)) : std::nullopt),
      offsets_(Array<std::int64_t>::from_vector(exec, std::move(rows.offsets))),
      columns_(Array<std::int32_t>::from_vector(exec, std::move(rows.columns))),
      values_(Array<W>::from_vector(exec, std::move(rows.values))),
      inverse_pivots_(Array<W>::from_vector(exec, std::move(inverse_pivots))),
      x_(Array<W>::uninitialized(exec, schedule_ ? offsets_.size() : 0)) {}

template <class W>
TriangularFactor<W> TriangularFactor<W>::adjoint() const {
  std::vector<W> inverse_pivots = inverse_pivots_.to_vector();
  for (W& inverse : inverse_pivots) inverse = conj(inverse);
  return {offsets_.executor(), triangle_ == Triangle::lower ? Triangle::upper : Triangle::lower,
          adjoint_of(HostRows<W>{{offsets_.to_vector(), columns_.to_vector()}, values_.to_vector()}),
          std::move(inverse_pivots)};
}

template <class W>
W* TriangularFactor<W>::solve(W* b, [[maybe_unused]] const Control* control) {
  const TriangularView<W> A{static_cast<std::int32_t>(offsets_.size() - 1), offsets_.data(), columns_.data(),
                            values_.data(), inverse_pivots_.size() == 0 ? nullptr : inverse_pivots_.data()};
  if constexpr (has_cuda) {
    if (schedule_) {
      solve_on_gpu(A, *schedule_, b, x_.data(), control);
      return x_.data();
    }
  }
  solve_on_host(A, triangle_, b);
  return b;
}

#define KRYLITH_INSTANTIATE(W) template class TriangularFactor<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
