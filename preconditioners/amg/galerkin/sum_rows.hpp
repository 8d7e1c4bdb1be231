#pragma once

#include <limits>
#include <optional>

#include "preconditioners/cpu/merged_triple_terms.hpp"
#include "preconditioners/cpu/one_pass.hpp"

// Runs the passes of summed_rows.hpp.

namespace krylith::detail::multigrid {

/// The same terms, in the order that suits one thread a row.
template <class Terms>
Terms for_cpu(const Terms& terms) {
  return terms;
}

inline MergedTripleTerms for_cpu(const TripleTerms& terms) { return {terms}; }

template <class Terms>
Matrix<double> fill_rows(CsrPattern32 pattern, const Extent& extent, const Terms& terms, bool columns_are_known) {
  const Executor& exec = pattern.executor();
  auto values = Array<double>::uninitialized(exec, pattern.nnz());
  const auto pass_over = [&]<class Some>(const Some& some) {
    return SumTerms<Some>{some, pattern.offsets.data(), pattern.columns.data(), values.data(), columns_are_known};
  };
  if constexpr (has_cuda) {
    if (exec.is_gpu() && extent.rows > 0) run_on_gpu(exec, extent, pass_over(terms));
  }
  if (!exec.is_gpu() && extent.rows > 0) run_on_cpu(exec, extent, pass_over(for_cpu(terms)));
  return {pattern, values};
}

template <class Terms>
std::optional<Matrix<double>> count_and_fill_rows(const Executor& exec, Extent extent, const Terms& terms,
                                                  std::int64_t budget) {
  auto lengths = Indices::uninitialized(exec, extent.rows);
  Lengths found{.longest = longest_row + 1};
  // Small tables let more teams run at once, and are nearly always large enough.
  for (int room = team_size(extent.terms_a_row, terms_a_lane) * 12; found.longest > longest_row; room *= 4) {
    if (extent.longest == longest_row) return std::nullopt;
    extent.longest = std::min(room, longest_row);
    if (extent.rows > 0) run_on_gpu(exec, extent, CountColumns<Terms>{terms, lengths.data()});
    found = reduce(exec, extent.rows, AddLengths{lengths.data()});
  }
  if (found.total > budget) return std::nullopt;
  extent.longest = static_cast<int>(found.longest);
  return fill_rows({extent.rows, extent.cols, prefix_sums(lengths), Indices::uninitialized(exec, found.total)}, extent,
                   terms, /*columns_are_known=*/false);
}

/// With sorted rows. Nothing if it would have more than `budget` entries, or a row longer than `longest_row`.
template <class Terms>
std::optional<Matrix<double>> sum_rows(const Executor& exec, const Extent& extent, const Terms& terms,
                                       std::int64_t budget) {
  budget = std::min<std::int64_t>(budget, std::numeric_limits<std::int32_t>::max());
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return count_and_fill_rows(exec, extent, terms, budget);
  }
  return OnePass(exec, extent, for_cpu(terms)).run(budget);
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
