#include "preconditioners/structure/constraints.hpp"

#include <map>

#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/split/components.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail::structure {
namespace {

constexpr int sampled_rows = 512;

/// Without the entries of opposed signs, the graph falls into velocities and pressures. A pressure has the most.
std::optional<Indices> negated_constraints(const Matrix<double>& own_rows) {
  const Matrix<double> A = with_ghost_rows(own_rows);
  const Executor& exec = A.executor();
  auto agreeing = Array<double>::uninitialized(exec, A.nnz());
  for_each_entry(A.pattern.offsets, A.nnz(), FlagAgreeing{A.view(), agreeing.data()});
  const Indices roots = find_components(A.pattern, A.ghosts, {agreeing}).roots;

  auto samples = Array<SampledRow>::uninitialized(exec, A.share_of(sampled_rows));
  for_each(exec, samples.size(), SampleComponents{A.view(), roots.data(), samples.data()});
  std::vector<SampledRow> all = samples.to_vector();
  if (A.ghosts.is_split()) all = all_gathered(A.ghosts.ranks(), all);
  std::map<std::int32_t, std::pair<int, double>> components;
  for (const auto [root, leaving] : all) {
    ++components[root].first;
    components[root].second += leaving;
  }
  std::optional<std::int32_t> pressure;
  for (double most = 2; const auto& [root, sums] : components) {
    const auto [rows, leaving] = sums;
    if (rows < std::ssize(all) / 40 || rows > std::ssize(all) / 2 || leaving / rows <= most) continue;
    most = leaving / rows;
    pressure = root;
  }
  if (!pressure) return std::nullopt;
  return tabulated(exec, A.rows(), Equals{roots.data(), *pressure});
}

}  // namespace

RowRoles classify_rows(const Matrix<double>& A) {
  auto roles = Array<RowRole>::uninitialized(A.executor(), A.rows());
  const int lanes = A.has_hubs ? max_lanes : team_size(A.mean_length(), 16);
  const RowCounts counts = reduce_teams(A.executor(), A.rows(), lanes, ClassifyRows{A.view(), roles.data()});
  return {roles, A.ghosts.total(counts)};
}

std::optional<Indices> find_constraints(const Matrix<double>& A, const RowRoles& roles, const Asymmetry& asymmetry) {
  const RowCounts& counts = roles.counts;
  // Rows that were only negated are no constraints.
  const bool is_scaled = counts.hollow + counts.fixing == 0 && asymmetry.opposed > 0 && asymmetry.may_be_scaled();
  const std::int64_t found = counts.hollow + counts.fixing + std::min(counts.positive, counts.negative);
  if (is_scaled || 2 * found > A.all_rows()) return std::nullopt;
  if (found > 0)
    return tabulated(A.executor(), A.rows(),
                     LacksSign{roles.of_row.data(), counts.negative > counts.positive ? -1 : 1});
  return asymmetry.opposed > 0.1 * asymmetry.entries ? negated_constraints(A) : std::nullopt;
}

bool are_divergence(const Matrix<double>& A, const Indices& constraints) {
  const Indices flags = A.ghosts.extended(constraints);
  return A.ghosts.sum(reduce(A.executor(), A.share_of(sampled_rows), VoteOnDivergence{A.view(), flags.data()}).value) >
         0;
}

}  // namespace krylith::detail::structure
