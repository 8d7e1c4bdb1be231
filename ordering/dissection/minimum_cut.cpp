#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "ordering/dissection/separator.hpp"

namespace krylith::detail::dissection {
namespace {

/// On each side the band weighs so many times the separator, but at most such a share of that side.
constexpr double band_width = 3.5;
constexpr double band_share = 0.4;

/// A larger band means a graph without small separators, where a cut takes long and gains nothing.
constexpr std::int64_t most_band_edges = 1 << 24;

/// A separator's surroundings. Each vertex has an entry and an exit, with its weight as the capacity between them, and
/// an edge leads from each exit to each neighbour's entry without a limit. A minimum cut is then a lightest separator.
/// The flow is found by push-relabel (Goldberg and Tarjan, 1988), first in first out and with global relabelling.
class FlowNetwork {
 public:
  /// `places` has each vertex's index in the band, or no_vertex. The flow runs from the rest of one side to the rest of
  /// `sink_side`.
  FlowNetwork(const WeightedGraph& graph, std::span<const Vertex> band, const Vertex* places, const Side* sides,
              Side sink_side)
      : size_(2 * static_cast<int>(band.size())), nodes_(size_), labels_(size_) {
    std::uint32_t arcs = 0;
    for (int x = 0; x < size_; ++x) {
      nodes_[x].begin = nodes_[x].end = arcs;
      arcs += graph.degree(band[x / 2]) + 1;
    }
    arcs_ = Buffer<Arc>(arcs);

    std::vector<bool> is_fed(band.size());
    for (int k = 0; k < size_ / 2; ++k) {
      std::array<bool, 3> touches{};
      for (const Vertex u : graph.neighbours(band[k])) touches[places[u] == no_vertex ? sides[u] : between] = true;
      is_fed[k] = touches[1 - sink_side];
      if (touches[sink_side]) sinks_.push_back(exit(k));
      if (is_fed[k]) {  // its entry is a part of the source
        nodes_[exit(k)].excess = graph.weights[band[k]];
      } else {
        connect(entry(k), exit(k), graph.weights[band[k]]);
      }
    }
    for (int k = 0; k < size_ / 2; ++k) {
      for (const Vertex u : graph.neighbours(band[k])) {
        if (places[u] != no_vertex && !is_fed[places[u]]) connect(exit(k), entry(places[u]), unlimited);
      }
    }
  }

  static int entry(int k) { return 2 * k; }
  static int exit(int k) { return 2 * k + 1; }

  /// Afterwards no excess can reach the sink.
  void push_all(Tasks& tasks) {
    std::vector<int> current;
    for (label_by_distance(); !active_.empty(); label_by_distance()) {
      tasks.checkpoint();
      for (relabellings_ = 0; !active_.empty() && relabellings_ < size_ / 2;) {
        current.swap(active_);
        active_.clear();
        for (const int x : current) discharge(x);
      }
    }
  }

  bool reaches_sink(int x) const { return labels_[x] < size_; }

 private:
  static constexpr Weight unlimited = std::numeric_limits<Weight>::max();

  struct Arc {
    int head;
    Weight residual;
    std::uint32_t reverse;
  };

  struct Node {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t next = 0;  ///< no arc before it is admissible
    Weight excess = 0;
  };

  void connect(int tail, int head, Weight capacity) {
    const std::uint32_t forth = nodes_[tail].end++;
    const std::uint32_t back = nodes_[head].end++;
    arcs_[forth] = {head, capacity, back};
    arcs_[back] = {tail, 0, forth};
  }

  void label_by_distance() {
    std::ranges::fill(labels_, size_);
    active_.clear();
    std::vector<int> queue(size_ + 1);
    std::size_t end = std::ranges::copy(sinks_, queue.begin()).out - queue.begin();
    for (const int x : sinks_) labels_[x] = 0;
    for (std::size_t next = 0; next < end; ++next) {
      const int x = queue[next];
      Node& node = nodes_[x];
      node.next = node.begin;
      if (node.excess > 0 && labels_[x] > 0) active_.push_back(x);
      for (const Arc& arc : std::span(arcs_.data() + node.begin, node.end - node.begin)) {
        if (labels_[arc.head] < size_ || arcs_[arc.reverse].residual == 0) continue;
        labels_[arc.head] = labels_[x] + 1;
        queue[end++] = arc.head;
      }
    }
  }

  void discharge(int x) {
    Node& node = nodes_[x];
    while (node.excess > 0 && labels_[x] < size_) {
      if (node.next == node.end) {
        relabel(x);
      } else if (Arc& arc = arcs_[node.next]; arc.residual > 0 && labels_[arc.head] < labels_[x]) {
        const Weight amount = std::min(node.excess, arc.residual);
        if (nodes_[arc.head].excess == 0 && labels_[arc.head] > 0) active_.push_back(arc.head);
        arc.residual -= amount;
        arcs_[arc.reverse].residual += amount;
        node.excess -= amount;
        nodes_[arc.head].excess += amount;
      } else {
        ++node.next;
      }
    }
  }

  void relabel(int x) {
    Node& node = nodes_[x];
    int lowest = size_;
    for (std::uint32_t a = node.begin; a < node.end; ++a) {
      const int label = arcs_[a].residual > 0 ? labels_[arcs_[a].head] : size_;
      node.next = label < lowest ? a : node.next;
      lowest = std::min(lowest, label);
    }
    labels_[x] = lowest + 1;
    ++relabellings_;
  }

  int size_;
  std::vector<Node> nodes_;
  std::vector<int> labels_;
  Buffer<Arc> arcs_;
  std::vector<int> sinks_;
  std::vector<int> active_;
  int relabellings_ = 0;
};

}  // namespace

void cut_band(Tasks& tasks, const WeightedGraph& graph, Separator& separator) {
  const SideWeights& weights = separator.weights;
  const Buffer<Vertex> places(graph.size, no_vertex);
  std::vector<Vertex> band = separator.vertices;
  for (Vertex k = 0; k < std::ssize(band); ++k) places[band[k]] = k;
  const auto room_in = [&](Side side) { return std::min(band_width * weights[between], band_share * weights[side]); };
  std::array room{room_in(0), room_in(1)};
  for (std::size_t next = 0; next < band.size() && (room[0] > 0 || room[1] > 0); ++next) {
    for (const Vertex u : graph.neighbours(band[next])) {
      if (places[u] != no_vertex || room[separator.sides[u]] <= 0) continue;
      room[separator.sides[u]] -= graph.weights[u];
      places[u] = static_cast<Vertex>(band.size());
      band.push_back(u);
    }
  }

  std::int64_t edges = 0;
  for (const Vertex v : band) edges += graph.degree(v);
  if (edges > most_band_edges) return;

  // Of all minimum cuts this finds the nearest to the sink, so the sink is on the heavier side.
  const Side heavier = weights[0] > weights[1] ? 0 : 1;
  FlowNetwork network(graph, band, places.data(), separator.sides.data(), heavier);
  network.push_all(tasks);
  const auto new_side = [&](int k) -> Side {
    if (network.reaches_sink(FlowNetwork::entry(k))) return heavier;
    return network.reaches_sink(FlowNetwork::exit(k)) ? between : 1 - heavier;
  };

  SideWeights new_weights = weights;
  for (int k = 0; k < std::ssize(band); ++k) {
    new_weights[separator.sides[band[k]]] -= graph.weights[band[k]];
    new_weights[new_side(k)] += graph.weights[band[k]];
  }
  if (cost_of(new_weights) >= cost_of(weights)) return;
  separator.weights = new_weights;
  separator.vertices.clear();
  for (int k = 0; k < std::ssize(band); ++k) {
    separator.sides[band[k]] = new_side(k);
    if (new_side(k) == between) separator.vertices.push_back(band[k]);
  }
}

}  // namespace krylith::detail::dissection
