#include "core/loops/fill.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/amg/coarsening/coarse_rows.hpp"
#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/amg/coarsening/interpolation_steps.hpp"

namespace krylith::detail::multigrid {
namespace {

/// The arrays behind StrongConnections, and the other results of FindStrongConnections.
struct Strength {
  explicit Strength(const Matrix<double>& A)
      : counts(Indices::uninitialized(A.executor(), A.rows())),
        columns(Indices::uninitialized(A.executor(), A.nnz())),
        strengths(Array<float>::uninitialized(A.executor(), A.nnz())),
        excess(Array<float>::uninitialized(A.executor(), A.rows())),
        influence(filled(A.executor(), A.cols(), 0)),
        connections{A.pattern.offsets.data(), counts.data(), columns.data(), strengths.data()} {}

  Indices counts;
  Indices columns;
  Array<float> strengths;
  Array<float> excess;
  Indices influence;
  StrongConnections connections;
};

Strength find_strength(const LevelMatrix& level, const std::int32_t* kinds, double threshold) {
  const Matrix<double>& A = level.matrix();
  const Executor& exec = A.executor();
  const std::int64_t longest = std::max<std::int64_t>(256, 16 * level.all_entries() / level.all_rows());
  Strength S(A);
  for_each_team(exec, A.rows(), A.lanes(),
                FindStrongConnections{A.view(), level.norms(), kinds, threshold, level.rounding(), longest,
                                      exec.threads() == 1, S.connections, S.excess.data(), S.influence.data()});
  A.ghosts.merge_back(S.influence, [](std::int32_t& own, std::int32_t other) { own += other; });
  return S;
}

using States = Array<std::uint32_t>;

States split(const Strength& S, const Ghosts& ghosts, int block_size) {
  const Executor& exec = S.counts.executor();
  const std::int64_t n = S.counts.size();
  auto states = States::uninitialized(exec, n + ghosts.size());
  auto beaten = Array<std::uint8_t>::uninitialized(exec, n + ghosts.size());
  for_each(exec, n,
           DrawPriorities{S.counts.data(), S.influence.data(), ghosts.first(), block_size, states.data(), point::fine});
  fill_adjacent(exec, beaten.data(), beaten.size(), 0);
  for (std::uint8_t round = 1;; ++round) {
    ghosts.fill(states);
    for_each(exec, n, Compete{S.connections, ghosts.global_numbers(), states.data(), beaten.data(), round});
    ghosts.merge_back(beaten, [=](std::uint8_t& own, std::uint8_t other) { own = other == round ? round : own; });
    ghosts.fill(beaten);
    if (!ghosts.any(reduce(exec, n, Decide{S.connections, states.data(), beaten.data(), round}).value > 0))
      return states;
  }
}

States split_aggressively(const Strength& S, const Ghosts& ghosts, int block_size) {
  const Executor& exec = S.counts.executor();
  const std::int64_t n = S.counts.size();
  auto states = States::uninitialized(exec, n + ghosts.size());
  auto highest = States::uninitialized(exec, n + ghosts.size());
  for_each(
      exec, n,
      DrawPriorities{S.counts.data(), S.influence.data(), ghosts.first(), block_size, states.data(), point::fine + 1});
  for (bool is_first = true;; is_first = false) {
    ghosts.fill(states);
    for_each(exec, n, SpreadStates{S.connections, states.data(), highest.data(), is_first});
    ghosts.fill(highest);
    if (!ghosts.any(reduce(exec, n, DecideFarApart{S.connections, highest.data(), states.data()}).value > 0))
      return states;
  }
}

/// Nothing if it has more weights than 32-bit offsets can count.
std::optional<Matrix<float>> interpolate(const LevelMatrix& level, const Strength& S, const States& states,
                                         const Indices& numbers, const CoarseRows& coarse, bool is_multipass) {
  const Executor& exec = level.executor();
  const std::int64_t n = level.rows();
  const Ghosts& ghosts = level.ghosts();
  auto direct = Array<NarrowRow>::uninitialized(exec, n + ghosts.size());
  auto inverse_sums = Array<double>::uninitialized(exec, n + ghosts.size());
  for_each(exec, n,
           InterpolateDirectly{S.connections, level.norms(), numbers.data(), states.data(), direct.data(),
                               inverse_sums.data()});
  ghosts.fill(direct);
  ghosts.fill(inverse_sums);

  auto rows = Array<NarrowRow>::uninitialized(exec, direct.size());
  auto lengths = Indices::uninitialized(exec, n);
  const auto extend = [&](bool fills_gaps_only) {
    return reduce(exec, n,
                  InterpolateExtended{S.connections, level.norms(), S.excess.data(), states.data(), direct.data(),
                                      inverse_sums.data(), rows.data(), lengths.data(), fills_gaps_only});
  };
  if (is_multipass) {
    // Many points have no coarse neighbour, and take their weights from those that have.
    extend(/*fills_gaps_only=*/true);
    std::swap(direct, rows);
    ghosts.fill(direct);
  }
  const Total weights = extend(/*fills_gaps_only=*/false);
  if (ghosts.any(weights.value > std::numeric_limits<std::int32_t>::max())) return std::nullopt;

  Matrix<float> P{{n, coarse.total(), prefix_sums(lengths), Indices::uninitialized(exec, weights.value)},
                  Array<float>::uninitialized(exec, weights.value)};
  for_each(exec, n, ListWeights{rows.data(), P.pattern.offsets.data(), P.pattern.columns.data(), P.values.data()});
  return coarse.interpolation(P);
}

}  // namespace

Coarsener make_classical(const LevelMatrix& finest, double strength, int block_size, int aggressive_levels) {
  std::optional<Indices> kinds;
  if (block_size > 1) kinds = tabulated(finest.executor(), finest.rows(), KindOf{block_size});
  // In a plane the usual levels are cheap, and this would double the iterations.
  const Matrix<double>& A = finest.matrix();
  if (aggressive_levels > 0 && A.ghosts.sum(reduce(A.executor(), A.share_of(256), VoteOnSpace{A.view()}).value) <= 0)
    aggressive_levels = 0;
  // No row of P is longer than 4, so it needs no budget.
  return [=](const LevelMatrix& level, std::int64_t /*budget*/) mutable {
    const bool is_aggressive = aggressive_levels-- > 0;
    const Ghosts& ghosts = level.ghosts();
    const Strength S = find_strength(level, kinds ? ghosts.extended(*kinds).data() : nullptr, strength);
    const States states = is_aggressive ? split_aggressively(S, ghosts, block_size) : split(S, ghosts, block_size);
    const Indices before = prefix_sums(tabulated(level.executor(), level.rows(), IsCoarse{states.data()}));
    const CoarseRows coarse(level, last(before));
    if (kinds) kinds = coarse.kept(gathered(*kinds, flagged_places(before)));
    const CoarseNumber number{before.data(), static_cast<std::int32_t>(coarse.first())};
    // A further pass repays itself only over the many iterations of a system.
    return interpolate(level, S, states, ghosts.extended(tabulated(level.executor(), level.rows(), number)), coarse,
                       is_aggressive && block_size > 1);
  };
}

}  // namespace krylith::detail::multigrid
