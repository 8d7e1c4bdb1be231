#include "preconditioners/amg/coarsening/coarse_rows.hpp"

#include <numeric>

#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/split/rows.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith::detail::multigrid {
namespace {

/// A rank should have so many of the fine level's entries to restrict, or it would mostly wait for messages.
std::int64_t entries_a_rank(const Executor& exec) { return exec.is_gpu() ? 2'000'000 : 50'000; }

/// Consecutive ranks form about so many groups of equal size, and the first of each keeps all its rows.
std::int64_t kept_here(const Partition& found, std::int64_t groups) {
  const auto group_of = [&](int rank) { return found.starts()[rank] * groups / (found.total() + 1); };
  const int own = found.ranks().rank();
  if (own > 0 && group_of(own - 1) == group_of(own)) return 0;
  int end = own + 1;
  while (end < found.ranks().size() && group_of(end) == group_of(own)) ++end;
  return found.starts()[end] - found.first();
}

}  // namespace

CoarseRows::CoarseRows(const LevelMatrix& fine, std::int64_t count, bool onto_one_rank) : total_(count) {
  if (!fine.ghosts().is_split()) return;
  kept_ = found_.emplace(fine.ghosts().ranks(), count);
  total_ = found_->total();
  const std::int64_t groups = onto_one_rank ? 1 : ceil_div(fine.all_entries(), entries_a_rank(fine.executor()));
  if (2 * groups > found_->owner_count()) return;
  kept_.emplace(found_->ranks(), kept_here(*found_, groups));
  std::vector<std::int64_t> rows(kept_->count());
  std::iota(rows.begin(), rows.end(), kept_->first());
  gathering_.emplace(*found_, rows);
}

Matrix<float> CoarseRows::interpolation(const Matrix<float>& P) const { return kept_ ? localised(P, *kept_) : P; }

Matrix<float> gathering_interpolation(const LevelMatrix& level) {
  const CoarseRows coarse(level, level.rows(), /*onto_one_rank=*/true);
  const Indices rising = counting(level.executor(), level.rows() + 1);
  const CsrPattern32 pattern{level.rows(), coarse.total(), rising,
                             shifted<std::int32_t>(rising.slice(0, level.rows()), coarse.first())};
  return coarse.interpolation({pattern, ones_on<float>(pattern).values()});
}

}  // namespace krylith::detail::multigrid
