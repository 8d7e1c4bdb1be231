#include "formats/clusters/clusters.hpp"

#include <utility>

#include "formats/clusters/steps.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"

namespace krylith::detail::clusters {
namespace {

/// The label of each vertex, and the weight of each label's vertices.
struct Labelling {
  Indices labels;
  Indices loads;
};

/// Breadth first from `count` seeds at once.
Labelling grow(const Executor& exec, const Graph& graph, int lanes, std::int32_t count) {
  // What so many rounds don't reach is a chain, or lies in another component.
  constexpr int most_rounds = 48;
  constexpr int rounds_a_check = 3;
  Labelling grown{filled(exec, graph.size, no_label), filled(exec, count, 0)};
  std::int32_t* const labels = grown.labels.data();
  for_each(exec, count, PlantSeeds{graph, count, labels});
  for (int round = 1; round <= most_rounds; ++round) {
    for_each_team(exec, graph.size, lanes, Spread{graph, round, labels});
    if (round % rounds_a_check == 0 && reduce(exec, graph.size, WeighRound{graph, round, labels}).value == 0) break;
  }
  for_each(exec, graph.size, Settle{graph, count, labels, grown.loads.data()});
  return grown;
}

void propagate(const Graph& graph, int lanes, Pricing pricing, int rounds, Labelling& clusters) {
  const Executor& exec = clusters.labels.executor();
  const std::int64_t count = clusters.loads.size();
  Indices integrals = filled(exec, count, 0);
  auto prices = Indices::uninitialized(exec, count);
  auto next = Indices::uninitialized(exec, graph.size);
  for (int round = 0; round < rounds; ++round, std::swap(clusters.labels, next)) {
    for_each(exec, count, SetPrices{pricing, clusters.loads.data(), integrals.data(), prices.data()});
    for_each_team(exec, graph.size, lanes,
                  Propagate{graph, static_cast<std::uint32_t>(round), clusters.labels.data(), prices.data(),
                            next.data(), clusters.loads.data()});
  }
}

/// The rows in cells, and those in clusters.
class TwoLevels {
 public:
  TwoLevels(const CsrPattern32& pattern, std::int32_t count, int rounds)
      : exec_(pattern.executor()),
        mean_length_(static_cast<std::int32_t>(pattern.nnz() / pattern.rows)),
        rows_{static_cast<std::int32_t>(pattern.rows), pattern.offsets.data(), pattern.columns.data(), nullptr,
              4 + mean_length_ / 2},
        mean_load_((pattern.nnz() + pattern.rows * rows_.least_weight) / 4 / count + 1),
        cells_(grow(exec_, rows_, lanes(), std::min(count, most_labels / cells_a_cluster) * cells_a_cluster)),
        clusters_(cluster_cells(count, rounds)) {}

  Indices smoothed_clusters_of_rows(int rounds) && {
    clusters_.labels = gathered(clusters_.labels, cells_.labels);
    propagate(rows_, lanes(), {.mean_load = mean_load_, .proportional = 5, .integral = 0}, rounds, clusters_);
    return clusters_.labels;
  }

  Indices rows_by_cluster_and_cell() const {
    const std::int64_t cells = cells_.loads.size();
    const Indices ranks =
        scattered(counting(exec_, cells), stable_sort(clusters_.labels, clusters_.loads.size()).order, cells);
    return stable_sort(gathered(ranks, cells_.labels), cells).order;
  }

 private:
  static constexpr std::int32_t cells_a_cluster = 64;
  static constexpr std::int32_t most_labels = (1 << label_bits) - 1;

  int lanes() const { return team_size(mean_length_, 8); }

  Labelling cluster_cells(std::int32_t count, int rounds) const {
    const auto cells = static_cast<std::int32_t>(cells_.loads.size());
    Indices edges = filled(exec_, std::int64_t{cells} * edges_a_cell, no_label);
    for_each_team(exec_, rows_.size, std::max(lanes() / 2, 1), SampleEdges{rows_, cells_.labels.data(), edges.data()});
    const Indices neighbours = tabulated(exec_, edges.size(), SampledNeighbour{edges.data()});
    const Indices offsets = prefix_sums(filled(exec_, cells, edges_a_cell));
    const Indices weight_sums = prefix_sums(cells_.loads);
    const Graph graph{cells, offsets.data(), neighbours.data(), weight_sums.data(), 0};

    constexpr int lanes = 8;
    Labelling clusters = grow(exec_, graph, lanes, count);
    propagate(graph, lanes, {.mean_load = mean_load_, .proportional = 10, .integral = 2}, rounds, clusters);
    return clusters;
  }

  Executor exec_;
  std::int32_t mean_length_;
  Graph rows_;
  std::int64_t mean_load_;
  Labelling cells_;
  Labelling clusters_;
};

}  // namespace

// On meshes, these rounds bring the loads within a tenth of their mean. Twice as many would save a product under 2%.
Indices cluster_rows(const CsrPattern32& pattern, std::int32_t count) {
  return TwoLevels(pattern, count, 30).smoothed_clusters_of_rows(pattern.executor().is_gpu() ? 8 : 2);
}

bool is_scattered(const CsrPattern32& pattern) {
  constexpr std::int64_t samples = 512;
  return pattern.rows > FindNeighbours::rows &&
         5 * reduce(pattern.executor(), samples, FindNeighbours{rows_of(pattern)}).value < samples;
}

Indices local_order(const CsrPattern32& pattern) {
  constexpr std::int64_t entries_a_cluster = 1 << 16;
  return TwoLevels(pattern, static_cast<std::int32_t>(ceil_div(pattern.nnz(), entries_a_cluster)), 0)
      .rows_by_cluster_and_cell();
}

}  // namespace krylith::detail::clusters
