#include "formats/conversion/tabulate.hpp"
#include "preconditioners/amg/coarsening/aggregate_steps.hpp"
#include "preconditioners/amg/coarsening/coarse_rows.hpp"
#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/amg/coarsening/prolongator_steps.hpp"
#include "preconditioners/amg/galerkin/sum_rows.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail::multigrid {
namespace {

struct Aggregates {
  Indices of_node;  ///< with the ghosts, and numbered over all ranks
  std::int32_t first;
  std::int32_t own;  ///< whose roots are on this rank
  std::int32_t count;
};

Indices number_roots(const Executor& exec, const NodeGraph& graph, const Ghosts& ghosts) {
  const std::int64_t nodes = graph.C.rows;
  auto keys = Array<std::uint64_t>::uninitialized(exec, graph.C.cols);
  auto highest = Array<std::uint64_t>::uninitialized(exec, graph.C.cols);
  for_each(exec, nodes, DrawKeys{graph, ghosts.first(), keys.data()});
  do {
    ghosts.fill(keys);
    for_each(exec, nodes, SpreadKeys{graph, keys.data(), highest.data()});
    ghosts.fill(highest);
  } while (ghosts.any(reduce(exec, nodes, ChooseRoots{{graph, highest.data(), nullptr}, keys.data()}).value > 0));
  return prefix_sums(tabulated(exec, nodes, IsRoot{keys.data()}));
}

Aggregates aggregate(const Matrix<double>& couplings, const Ghosts& ghosts, double threshold) {
  const Executor& exec = couplings.executor();
  const std::int64_t nodes = couplings.rows();
  auto largest = Array<double>::uninitialized(exec, couplings.cols());
  for_each(exec, nodes, FindLargestCoupling{couplings.view(), largest.data()});
  ghosts.fill(largest);
  const Indices numbers = number_roots(exec, {couplings.view(), largest.data(), threshold}, ghosts);

  const std::int32_t own = last(numbers);
  const auto [before, total] = ghosts.before_and_total(own);
  const auto first = static_cast<std::int32_t>(before);
  const auto count = static_cast<std::int32_t>(total);
  Indices of_node = ghosts.extended(tabulated(exec, nodes, AggregateOfRoot{numbers.data(), first, count}));
  // Nodes join within two strong connections of a root. Those that are left join over any connection.
  for (const double least : {threshold, threshold, 0.0}) {
    of_node = ghosts.extended(
        tabulated(exec, nodes, JoinAggregate{{couplings.view(), largest.data(), least}, of_node.data(), count}));
  }
  return {of_node, first, own, count};
}

/// The other ranks' nodes that have joined this one's aggregates.
Ghosts foreign_members(const Aggregates& aggregates, const Ghosts& ghosts) {
  if (!ghosts.is_split()) return {};
  const Partition roots(ghosts.ranks(), aggregates.own);
  std::vector<std::int64_t> nodes;
  std::vector<int> destinations;
  for (std::int64_t node = ghosts.first();
       const std::int32_t joined : aggregates.of_node.slice(0, ghosts.owners().count()).to_vector()) {
    if (joined < aggregates.count && !roots.owns(joined)) {
      nodes.push_back(node);
      destinations.push_back(roots.owner_of(joined));
    }
    ++node;
  }
  return {ghosts.owners(),
          Routes::towards(ghosts.ranks(), destinations).fetch([&](std::int32_t k) { return nodes[k]; }),
          aggregates.of_node.executor()};
}

/// Replaces the vectors by Q of their QR in each aggregate, and returns the R of this rank's aggregates.
Array<double> orthonormalise(const Aggregates& aggregates, const Ghosts& ghosts, int block_size, int count,
                             Array<double>& vectors) {
  const Executor& exec = vectors.executor();
  const std::int64_t width = std::int64_t{block_size} * count;
  const Ghosts guests = foreign_members(aggregates, ghosts);
  const Indices of_node = guests.extended(aggregates.of_node);
  const auto [sorted, members] =
      stable_sort(tabulated(exec, of_node.size(), OwnAggregate{of_node.data(), aggregates.first, aggregates.own}),
                  aggregates.own + 1);
  vectors = guests.extended(vectors, width);
  auto R = Array<double>::uninitialized(exec, std::int64_t{aggregates.own} * count * count);
  for_each_team(
      exec, aggregates.own, 16,
      Orthonormalise{sorted.data(), members.data(), of_node.size(), block_size, count, vectors.data(), R.data()});
  guests.merge_back(vectors, [](double& own, double of_root) { own = of_root; }, width);
  return R;
}

/// The aggregates that a rank's rows reach, numbered afresh, since a table over them all would grow with the ranks.
struct NearAggregates {
  NearAggregates(const Aggregates& aggregates, const Ghosts& ghosts)
      : of_node(aggregates.of_node), count(aggregates.count) {
    if (!ghosts.is_split()) return;
    std::vector<std::int32_t> joined = of_node.to_vector();
    numbers.emplace(joined.begin(), joined.end());
    std::erase(*numbers, aggregates.count);
    sort_without_repeats(*numbers);
    for (std::int32_t& number : joined) number = static_cast<std::int32_t>(place_in(*numbers, number));
    of_node = Indices::from_vector(of_node.executor(), std::move(joined));
    count = static_cast<std::int32_t>(numbers->size());
  }

  /// From a pattern with so many columns for each of these.
  CsrPattern32 in_all_columns(CsrPattern32 pattern, int width) const {
    if (!numbers) return pattern;
    std::vector<std::int32_t> columns(pattern.cols);
    for (std::int64_t j = 0; j < pattern.cols; ++j)
      columns[j] = static_cast<std::int32_t>((*numbers)[j / width] * width + j % width);
    pattern.columns = gathered(Indices::from_vector(pattern.executor(), std::move(columns)), pattern.columns);
    return pattern;
  }

  Indices of_node;
  std::int32_t count;
  std::optional<std::vector<std::int64_t>> numbers;  ///< over all ranks; none in one process
};

Array<double> constants(const LevelMatrix& level, int kinds) {
  auto vectors = Array<double>::uninitialized(level.executor(), level.rows() * kinds);
  for_each(level.executor(), vectors.size(), FillConstants{kinds, vectors.data()});
  return vectors;
}

/// Replaces `block_size` and `vectors` by those of the coarse level.
std::optional<Matrix<float>> smoothed_interpolation(const LevelMatrix& level, std::int64_t budget, double threshold,
                                                    int& block_size, int count, Array<double>& vectors) {
  const Executor& exec = level.executor();
  const Matrix<double> A = with_whole_nodes(level.matrix(), block_size);
  const Ghosts ghosts = A.ghosts.of_nodes(block_size);
  const Array<RowNorms> norms = level.norms_with(A.ghosts);

  const std::optional<Matrix<double>> couplings =
      sum_rows(exec, {A.rows() / block_size, A.cols() / block_size, block_size * A.mean_length()},
               CouplingTerms{A.view(), norms.data(), block_size}, A.nnz());
  if (ghosts.any(!couplings)) return std::nullopt;
  Aggregates aggregates = aggregate(*couplings, ghosts, threshold);
  // Aggregates too small for their vectors would make the next level denser than this one.
  for (const double lower : {threshold / 3, 0.0}) {
    if (count > 1 && 4.0 * aggregates.count * count > static_cast<double>(level.all_rows()))
      aggregates = aggregate(*couplings, ghosts, lower);
  }
  const CoarseRows coarse(level, std::int64_t{aggregates.own} * count);
  if (coarse.total() > std::numeric_limits<std::int32_t>::max()) return std::nullopt;

  const Array<double> coarse_vectors = orthonormalise(aggregates, ghosts, block_size, count, vectors);
  const Array<double> Q = A.ghosts.extended(vectors, count);
  const NearAggregates near(aggregates, ghosts);
  const SmoothedTerms terms{A.view(),
                            level.norms(),
                            level.rounding(),
                            4 / (3 * level.largest_eigenvalue()),
                            near.of_node.data(),
                            near.count,
                            block_size,
                            count,
                            Q.data()};
  const std::optional<Matrix<double>> P =
      sum_rows(exec, {A.rows(), std::int64_t{near.count} * count, count * A.mean_length()}, terms, budget);
  if (!fits_on_all_ranks(P, ghosts, budget)) return std::nullopt;
  vectors = coarse.kept(coarse_vectors, count);
  block_size = count;
  auto weights = Array<float>::uninitialized(exec, P->nnz());
  for_each(exec, P->nnz(), Convert<double, float>{P->values.data(), weights.data(), 1});
  return coarse.interpolation({near.in_all_columns(P->pattern, count), weights});
}

}  // namespace

Coarsener make_aggregation(const LevelMatrix& finest, double strength, int block_size,
                           const std::optional<Array<double>>& vectors) {
  Array<double> modes = vectors ? *vectors : constants(finest, block_size);
  const auto count = static_cast<int>(finest.ghosts().sum(modes.size()) / std::max<std::int64_t>(finest.all_rows(), 1));
  return [=](const LevelMatrix& level, std::int64_t budget) mutable {
    return smoothed_interpolation(level, budget, strength, block_size, count, modes);
  };
}

}  // namespace krylith::detail::multigrid
