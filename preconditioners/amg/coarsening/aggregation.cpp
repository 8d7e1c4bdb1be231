#include "formats/conversion/tabulate.hpp"
#include "preconditioners/amg/coarsening/aggregate_steps.hpp"
#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/amg/coarsening/prolongator_steps.hpp"
#include "preconditioners/amg/galerkin/sum_rows.hpp"

namespace krylith::detail::multigrid {
namespace {

struct Aggregates {
  Indices of_node;
  std::int32_t count;
};

Indices number_roots(const Executor& exec, const NodeGraph& graph) {
  const std::int64_t nodes = graph.C.rows;
  auto keys = Array<std::uint64_t>::uninitialized(exec, nodes);
  auto highest = Array<std::uint64_t>::uninitialized(exec, nodes);
  for_each(exec, nodes, DrawKeys{graph, keys.data()});
  do {
    for_each(exec, nodes, SpreadKeys{graph, keys.data(), highest.data()});
  } while (reduce(exec, nodes, ChooseRoots{{graph, highest.data(), nullptr}, keys.data()}).value > 0);
  return prefix_sums(tabulated(exec, nodes, IsRoot{keys.data()}));
}

Aggregates aggregate(const Matrix<double>& couplings, double threshold) {
  const Executor& exec = couplings.executor();
  const std::int64_t nodes = couplings.rows();
  auto largest = Array<double>::uninitialized(exec, nodes);
  for_each(exec, nodes, FindLargestCoupling{couplings.view(), largest.data()});
  const Indices numbers = number_roots(exec, {couplings.view(), largest.data(), threshold});

  const std::int32_t count = last(numbers);
  Indices of_node = tabulated(exec, nodes, AggregateOfRoot{numbers.data(), count});
  // Nodes join within two strong connections of a root. Those that are left join over any connection.
  for (const double least : {threshold, threshold, 0.0}) {
    of_node = tabulated(exec, nodes, JoinAggregate{{couplings.view(), largest.data(), least}, of_node.data(), count});
  }
  return {of_node, count};
}

Array<double> constants(const LevelMatrix& level, int kinds) {
  auto vectors = Array<double>::uninitialized(level.executor(), level.rows() * kinds);
  for_each(level.executor(), vectors.size(), FillConstants{kinds, vectors.data()});
  return vectors;
}

/// Replaces `block_size` and `vectors` by those of the coarse level.
std::optional<Matrix<float>> smoothed_interpolation(const LevelMatrix& level, std::int64_t budget, double threshold,
                                                    int& block_size, Array<double>& vectors) {
  const Executor& exec = level.executor();
  const Matrix<double>& A = level.matrix();
  const std::int64_t nodes = A.rows() / block_size;
  const auto count = static_cast<int>(vectors.size() / A.rows());

  const std::optional<Matrix<double>> couplings = sum_rows(exec, {nodes, nodes, block_size * A.mean_length()},
                                                           CouplingTerms{A.view(), level.norms(), block_size}, A.nnz());
  if (!couplings) return std::nullopt;
  Aggregates aggregates = aggregate(*couplings, threshold);
  // Aggregates too small for their vectors would make the next level denser than this one.
  for (const double lower : {threshold / 3, 0.0}) {
    if (count > 1 && 4.0 * aggregates.count * count > static_cast<double>(A.rows()))
      aggregates = aggregate(*couplings, lower);
  }
  const std::int64_t cols = std::int64_t{aggregates.count} * count;
  if (cols > std::numeric_limits<std::int32_t>::max()) return std::nullopt;

  const auto [sorted, members] = stable_sort(aggregates.of_node, aggregates.count + 1);
  auto coarse_vectors = Array<double>::uninitialized(exec, cols * count);
  for_each_team(
      exec, aggregates.count, 16,
      Orthonormalise{sorted.data(), members.data(), nodes, block_size, count, vectors.data(), coarse_vectors.data()});
  const SmoothedTerms terms{A.view(),
                            level.norms(),
                            level.rounding(),
                            4 / (3 * level.largest_eigenvalue()),
                            aggregates.of_node.data(),
                            aggregates.count,
                            block_size,
                            count,
                            vectors.data()};
  const std::optional<Matrix<double>> P = sum_rows(exec, {A.rows(), cols, count * A.mean_length()}, terms, budget);
  if (!P) return std::nullopt;
  vectors = coarse_vectors;
  block_size = count;
  auto weights = Array<float>::uninitialized(exec, P->nnz());
  for_each(exec, P->nnz(), Convert<double, float>{P->values.data(), weights.data(), 1});
  return Matrix<float>{P->pattern, weights};
}

}  // namespace

Coarsener make_aggregation(const LevelMatrix& finest, double strength, int block_size,
                           const std::optional<Array<double>>& vectors) {
  return [strength, block_size, modes = vectors ? *vectors : constants(finest, block_size)](
             const LevelMatrix& level, std::int64_t budget) mutable {
    return smoothed_interpolation(level, budget, strength, block_size, modes);
  };
}

}  // namespace krylith::detail::multigrid
