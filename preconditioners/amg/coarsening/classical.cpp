#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"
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
        influence(filled(A.executor(), A.rows(), 0)),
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
  const auto longest = static_cast<std::int64_t>(std::max(256.0, 16 * A.mean_length()));
  Strength S(A);
  for_each_team(exec, A.rows(), A.lanes(),
                FindStrongConnections{A.view(), level.norms(), kinds, threshold, level.rounding(), longest,
                                      exec.threads() == 1, S.connections, S.excess.data(), S.influence.data()});
  return S;
}

using States = Array<std::uint32_t>;

States split(const Strength& S, int block_size) {
  const Executor& exec = S.counts.executor();
  const std::int64_t n = S.counts.size();
  auto states = States::uninitialized(exec, n);
  auto beaten = Array<std::uint8_t>::uninitialized(exec, n);
  for_each(exec, n, DrawPriorities{S.counts.data(), S.influence.data(), block_size, states.data(), beaten.data()});
  for (std::uint8_t round = 1;; ++round) {
    for_each(exec, n, Compete{S.connections, states.data(), beaten.data(), round});
    if (reduce(exec, n, Decide{S.connections, states.data(), beaten.data(), round}).value == 0) return states;
  }
}

/// Nothing if it has more weights than 32-bit offsets can count.
std::optional<Matrix<float>> interpolate(const LevelMatrix& level, const Strength& S, const States& states,
                                         const Indices& numbers) {
  const Executor& exec = level.executor();
  const std::int64_t n = level.rows();
  auto direct = Array<NarrowRow>::uninitialized(exec, n);
  auto inverse_sums = Array<double>::uninitialized(exec, n);
  for_each(exec, n,
           InterpolateDirectly{S.connections, level.norms(), numbers.data(), states.data(), direct.data(),
                               inverse_sums.data()});

  auto rows = Array<NarrowRow>::uninitialized(exec, n);
  auto lengths = Indices::uninitialized(exec, n);
  const Total weights = reduce(exec, n,
                               InterpolateExtended{S.connections, level.norms(), S.excess.data(), states.data(),
                                                   direct.data(), inverse_sums.data(), rows.data(), lengths.data()});
  if (weights.value > std::numeric_limits<std::int32_t>::max()) return std::nullopt;

  Matrix<float> P{{n, last(numbers), prefix_sums(lengths), Indices::uninitialized(exec, weights.value)},
                  Array<float>::uninitialized(exec, weights.value)};
  for_each(exec, n, ListWeights{rows.data(), P.pattern.offsets.data(), P.pattern.columns.data(), P.values.data()});
  return P;
}

}  // namespace

Coarsener make_classical(const LevelMatrix& finest, double strength, int block_size) {
  std::optional<Indices> kinds;
  if (block_size > 1) kinds = tabulated(finest.executor(), finest.rows(), KindOf{block_size});
  // No row of P is longer than 4, so it needs no budget.
  return [=](const LevelMatrix& level, std::int64_t /*budget*/) mutable {
    const Strength S = find_strength(level, kinds ? kinds->data() : nullptr, strength);
    const States states = split(S, block_size);
    const Indices numbers = prefix_sums(tabulated(level.executor(), level.rows(), IsCoarse{states.data()}));
    if (kinds) kinds = gathered(*kinds, flagged_places(numbers));
    return interpolate(level, S, states, numbers);
  };
}

}  // namespace krylith::detail::multigrid
