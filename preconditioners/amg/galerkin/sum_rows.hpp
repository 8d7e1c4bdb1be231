#pragma once

#include <limits>
#include <optional>

#include "preconditioners/cpu/row_table.hpp"

// Runs the passes of summed_rows.hpp.

namespace krylith::detail::multigrid {

template <class Pass>
void run_pass(const Executor& exec, const Extent& extent, const Pass& pass) {
  if (extent.rows == 0) return;
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return run_on_gpu(exec, extent, pass);
  }
  run_on_cpu(exec, extent, pass);
}

template <class Terms>
Matrix<double> fill_rows(CsrPattern32 pattern, const Extent& extent, const Terms& terms, bool columns_are_known) {
  auto values = Array<double>::uninitialized(pattern.executor(), pattern.nnz());
  run_pass(pattern.executor(), extent,
           SumTerms<Terms>{terms, pattern.offsets.data(), pattern.columns.data(), values.data(), columns_are_known});
  return {pattern, values};
}

/// With sorted rows. Nothing if it would have more than `budget` entries, or a row longer than `longest_row`.
template <class Terms>
std::optional<Matrix<double>> sum_rows(const Executor& exec, Extent extent, const Terms& terms, std::int64_t budget) {
  auto lengths = Indices::uninitialized(exec, extent.rows);
  Lengths found{.longest = longest_row + 1};
  // Small tables let more teams run at once, and are nearly always large enough.
  for (int room = team_size(extent.terms_a_row, terms_a_lane) * 12; found.longest > longest_row; room *= 4) {
    if (extent.longest == longest_row) return std::nullopt;
    extent.longest = exec.is_gpu() ? std::min(room, longest_row) : longest_row;
    run_pass(exec, extent, CountColumns<Terms>{terms, lengths.data()});
    found = reduce(exec, extent.rows, AddLengths{lengths.data()});
  }
  if (found.total > std::min<std::int64_t>(budget, std::numeric_limits<std::int32_t>::max())) return std::nullopt;
  extent.longest = static_cast<int>(found.longest);
  return fill_rows({extent.rows, extent.cols, prefix_sums(lengths), Indices::uninitialized(exec, found.total)}, extent,
                   terms, /*columns_are_known=*/false);
}

inline bool fits_on_all_ranks(const std::optional<Matrix<double>>& sums, const Ghosts& ranks, std::int64_t budget) {
  return !ranks.any(!sums) && ranks.sum(sums->nnz()) <= budget;
}

/// The same as `sum_rows`, but it keeps the pattern in `known`. If it is there already, it computes only the values.
template <class Terms>
std::optional<Matrix<double>> sum_rows(std::optional<CsrPattern32>& known, const Executor& exec, Extent extent,
                                       const Terms& terms, std::int64_t budget) {
  if (known) {
    extent.longest = static_cast<int>(row_lengths(*known).longest);
    return fill_rows(*known, extent, terms, /*columns_are_known=*/true);
  }
  std::optional<Matrix<double>> sums = sum_rows(exec, extent, terms, budget);
  if (sums) known = sums->pattern;
  return sums;
}

}  // namespace krylith::detail::multigrid
