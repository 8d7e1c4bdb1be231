#include "preconditioners/split/partitioner.hpp"

#include <numeric>

#include "algebra/host_rows.hpp"
#include "core/numbers/hash.hpp"
#include "formats/clusters/clusters.hpp"

namespace krylith::detail::structure {
namespace {

constexpr std::int32_t no_cell = -1;

/// Smaller cells give smoother borders, but every rank holds the graph of them all.
std::int64_t rows_a_cell(const Partition& rows) {
  const std::int64_t ranks = rows.ranks().size();
  const std::int64_t cells = std::min(1024 * ranks, std::max<std::int64_t>(8192, 16 * ranks));
  return std::max<std::int64_t>(rows.total() / cells, 8);
}

/// The cell of each row and ghost, breadth first from all seeds at once.
std::vector<std::int32_t> grow_cells(const CsrPattern32& A, const Ghosts& ghosts, const Partition& cells) {
  // What so many rounds don't reach is a chain, or lies in another component.
  constexpr int most_rounds = 200;
  const std::int32_t* const offsets = A.offsets.data();
  const std::int32_t* const columns = A.columns.data();
  std::vector<std::int32_t> cell_of(A.cols, no_cell);
  std::vector<std::int32_t> front;
  const auto reach = [&](std::int32_t j, std::int32_t cell) {
    if (cell_of[j] != no_cell || cell == no_cell) return;
    cell_of[j] = cell;
    if (j < A.rows && !clusters::is_hub(offsets, j)) front.push_back(j);
  };
  for (std::int64_t k = 0; k < cells.count(); ++k) {
    const std::int64_t seed = (k * A.rows + static_cast<std::int64_t>(mix(cells.first() + k) % A.rows)) / cells.count();
    reach(static_cast<std::int32_t>(seed), static_cast<std::int32_t>(cells.first() + k));
  }
  for (int round = 0; round < most_rounds && ghosts.any(!front.empty()); ++round) {
    for (const std::int32_t i : std::exchange(front, {})) {
      for (std::int32_t k = offsets[i]; k < offsets[i + 1]; ++k) reach(columns[k], cell_of[i]);
    }
    const std::vector<std::int32_t> offers = ghosts.routes().send_back(cell_of.data() + A.rows);
    for (std::size_t k = 0; k < offers.size(); ++k) reach(ghosts.routes().wanted()[k], offers[k]);
  }
  for (std::int64_t i = 0; i < A.rows; ++i) {
    if (cell_of[i] == no_cell) cell_of[i] = static_cast<std::int32_t>(cells.first() + i * cells.count() / A.rows);
  }
  std::ranges::copy(ghosts.routes().fetch([&](std::int32_t i) { return cell_of[i]; }), cell_of.begin() + A.rows);
  return cell_of;
}

/// The entries from one cell to another, or within one.
struct CellEdge {
  std::int32_t from;
  std::int32_t to;
  std::int32_t weight;
};

void merge_repeats(std::vector<CellEdge>& edges) {
  const auto ends = [](const CellEdge& edge) { return std::int64_t{edge.from} << 32 | edge.to; };
  std::ranges::sort(edges, {}, ends);
  std::size_t kept = 0;
  for (const CellEdge edge : edges) {
    if (kept > 0 && ends(edges[kept - 1]) == ends(edge)) {
      edges[kept - 1].weight += edge.weight;
    } else {
      edges[kept++] = edge;
    }
  }
  edges.resize(kept);
}

/// From a sample of the rows.
struct CellGraph {
  CellGraph(const CsrPattern32& A, const Ghosts& ghosts, const Partition& cells, std::span<const std::int32_t> cell_of)
      : offsets(cells.total() + 1), weights(cells.total()) {
    const std::int64_t stride = std::max<std::int64_t>(rows_a_cell(ghosts.owners()) / 24, 1);
    std::vector<CellEdge> own;
    std::vector<CellEdge> of_row;
    for (std::int64_t first = 0; first + stride <= A.rows; first += stride) {
      const std::int64_t i = first + static_cast<std::int64_t>(mix(first) % stride);
      of_row.clear();
      for (std::int32_t k = A.offsets.data()[i]; k < A.offsets.data()[i + 1]; ++k) {
        const std::int32_t j = A.columns.data()[k];
        present_cut += j >= A.rows ? 1 : 0;
        if (!of_row.empty() && of_row.back().to == cell_of[j]) {
          ++of_row.back().weight;
        } else {
          of_row.push_back({cell_of[i], cell_of[j], 1});
        }
      }
      merge_repeats(of_row);
      for (const auto [from, to, weight] : of_row) own.insert(own.end(), {{from, to, weight}, {to, from, weight}});
    }
    present_cut = 2 * ghosts.sum(present_cut);

    // Any rank may have seen any edge, so they are added up before all get them.
    merge_repeats(own);
    std::vector<int> owners(own.size());
    std::ranges::transform(own, owners.begin(), [&](const CellEdge& edge) { return cells.owner_of(edge.from); });
    own = Routes::towards(ghosts.ranks(), owners).fetch([&](std::int32_t k) { return own[k]; });
    merge_repeats(own);
    edges = all_gathered(ghosts.ranks(), own);
    for (const CellEdge& edge : edges) {
      ++offsets[edge.from + 1];
      weights[edge.from] += edge.weight;
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }

  std::span<const CellEdge> edges_of(std::int32_t cell) const {
    return std::span(edges).subspan(offsets[cell], offsets[cell + 1] - offsets[cell]);
  }

  std::vector<CellEdge> edges;
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> weights;
  std::int64_t present_cut = 0;  ///< the weight of the edges between the ranks' present rows
};

/// Recursive bisection across each part's longest direction.
class CellBisection {
 public:
  CellBisection(const CellGraph& graph, int ranks)
      : graph_(graph), placements_(graph.weights.size()), coordinates_(graph.weights.size()) {
    std::vector<std::int32_t> cells = factor::unpermuted(static_cast<std::int32_t>(placements_.size()));
    share(cells, 0, ranks);
  }

  const std::vector<Placement>& placements() const { return placements_; }

 private:
  /// Until they are shared out, the cells have the first of their ranks.
  void share(std::span<std::int32_t> cells, int first_rank, int ranks) {
    if (cells.empty()) return;
    for (const std::int32_t cell : cells) placements_[cell].rank = first_rank;
    sort_lengthwise(cells);
    if (ranks == 1) {
      for (std::int32_t place = 0; const std::int32_t cell : cells) placements_[cell].cell = place++;
      return;
    }
    std::int64_t weight = 0;
    for (const std::int32_t cell : cells) weight += graph_.weights[cell];
    std::size_t cut = 0;
    for (weight = weight * (ranks / 2) / ranks; weight > 0; ++cut) weight -= graph_.weights[cells[cut]];
    share(cells.subspan(cut), first_rank + ranks / 2, ranks - ranks / 2);
    share(cells.first(cut), first_rank, ranks / 2);
  }

  bool are_together(const CellEdge& edge) const { return placements_[edge.from].rank == placements_[edge.to].rank; }

  /// Puts the cells in breadth-first order from the last, with their distances for coordinates. Each further component
  /// begins where the one before has ended.
  void search_from_last(std::span<std::int32_t> cells) {
    std::vector<std::int32_t> order;
    for (const std::int32_t cell : cells) coordinates_[cell] = -1;
    std::ranges::reverse(cells);
    for (const std::int32_t start : cells) {
      if (coordinates_[start] >= 0) continue;
      coordinates_[start] = order.empty() ? 0 : coordinates_[order.back()] + 1;
      order.push_back(start);
      for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
        for (const CellEdge& edge : graph_.edges_of(order[next])) {
          if (!are_together(edge) || coordinates_[edge.to] >= 0) continue;
          coordinates_[edge.to] = coordinates_[edge.from] + 1;
          order.push_back(edge.to);
        }
      }
    }
    std::ranges::copy(order, cells.begin());
  }

  /// By the distance from one end, averaged over neighbours until it is nearly Fiedler's vector.
  void sort_lengthwise(std::span<std::int32_t> cells) {
    constexpr int sweeps = 20;
    for (int search = 0; search < 3; ++search) search_from_last(cells);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (const std::int32_t cell : cells) {
        double sum = coordinates_[cell];
        double weight = 1;
        for (const CellEdge& edge : graph_.edges_of(cell)) {
          if (!are_together(edge) || edge.to == cell) continue;
          sum += edge.weight * coordinates_[edge.to];
          weight += edge.weight;
        }
        coordinates_[cell] = sum / weight;
      }
    }
    std::ranges::sort(cells, {}, [&](std::int32_t cell) { return std::pair(coordinates_[cell], cell); });
  }

  const CellGraph& graph_;
  std::vector<Placement> placements_;
  std::vector<double> coordinates_;
};

bool is_worth_moving(const CellGraph& graph, const std::vector<Placement>& placements, int ranks) {
  std::int64_t cut = 0;
  std::vector<std::int64_t> loads(ranks);
  for (const auto [from, to, weight] : graph.edges) {
    loads[placements[from].rank] += weight;
    cut += placements[from].rank != placements[to].rank ? weight : 0;
  }
  const bool is_balanced = 2 * std::ranges::max(loads) * ranks <= 3 * std::reduce(loads.begin(), loads.end());
  return is_balanced && 2 * cut < graph.present_cut;
}

}  // namespace

std::optional<std::vector<Placement>> partition_graph(const CsrPattern32& A, const Ghosts& ghosts) {
  const CsrPattern32 rows = on_host(A);
  const Partition cells(ghosts.ranks(), ceil_div(A.rows, rows_a_cell(ghosts.owners())));
  const std::vector<std::int32_t> cell_of = grow_cells(rows, ghosts, cells);
  const CellGraph graph(rows, ghosts, cells, cell_of);
  const CellBisection bisection(graph, ghosts.ranks().size());
  if (!is_worth_moving(graph, bisection.placements(), ghosts.ranks().size())) return std::nullopt;
  std::vector<Placement> placements(A.rows);
  for (std::int64_t i = 0; i < A.rows; ++i) placements[i] = bisection.placements()[cell_of[i]];
  return placements;
}

}  // namespace krylith::detail::structure
