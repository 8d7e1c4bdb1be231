#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "ordering/dissection/separator.hpp"

namespace krylith::detail::dissection {
namespace {

/// The most that one side may weigh, as a share of the whole.
constexpr double largest_side = 0.65;
constexpr double imbalance_penalty = 1.1;

constexpr int most_passes = 12;

/// The moves without a gain that end a pass.
constexpr int least_patience = 16;
constexpr int most_patience = 10000;

/// A move counts as several while the cost is above the least so far by more than a random walk would explain, or
/// by more than this share.
constexpr double hopeless_excess = 0.1;
constexpr int hopeless_step = 6;

/// The steps in which gains are told apart, for each mean weight of a vertex.
constexpr double gain_resolution = 4;

struct Cost {
  explicit Cost(const SideWeights& weights) : total(weights[0] + weights[1] + weights[between]) {}

  /// Any balanced separator is better than any other.
  double operator()(const SideWeights& weights) const {
    const Weight heavier = std::max(weights[0], weights[1]);
    if (heavier > heaviest_side) return 4 * total * heavier;
    const double difference = weights[0] - weights[1];
    return (weights[between] + 0.5) * (1 + penalty * difference * difference);
  }

  double total;
  double penalty = imbalance_penalty / (total * total);
  Weight heaviest_side = static_cast<Weight>(largest_side * total);
};

/// Vertices by gain, in 64 buckets. The latest in a bucket leaves first, which keeps a run of moves in one place. Gains
/// only rise, so a vertex is simply entered again, and the caller skips what is stale.
class GainQueue {
 public:
  explicit GainQueue(double mean_weight)
      : scale_(static_cast<std::int64_t>(std::ceil(0x1p32 * gain_resolution / mean_weight / 256))) {
    entries_.reserve(1024);
  }

  bool empty() const { return occupied_ == 0; }

  void clear() {
    occupied_ = 0;
    heads_.fill(-1);
    entries_.clear();
  }

  void push(Vertex v, Weight gain) {
    const auto bucket = static_cast<unsigned>(std::clamp<std::int64_t>(52 + (gain * scale_ >> 24), 0, 63));
    const int head = heads_[bucket];
    heads_[bucket] = static_cast<int>(entries_.size());
    entries_.push_back({v, head});
    occupied_ |= std::uint64_t{1} << bucket;
  }

  Vertex pop() {
    const int bucket = 63 - std::countl_zero(occupied_);
    const Entry entry = entries_[heads_[bucket]];
    heads_[bucket] = entry.next;
    occupied_ ^= std::uint64_t{entry.next < 0} << bucket;
    return entry.vertex;
  }

 private:
  struct Entry {
    Vertex vertex;
    int next;
  };

  std::int64_t scale_;  ///< with 24 bits after the point
  std::uint64_t occupied_ = 0;
  std::array<int, 64> heads_{};
  std::vector<Entry> entries_;
};

/// Moves vertices from the separator to one side. Each pulls its neighbours on the other side into the separator, and
/// its gain is its own weight less theirs.
class Mover {
 public:
  Mover(Tasks& tasks, const WeightedGraph& graph, Separator& separator)
      : tasks_(tasks),
        graph_(graph),
        separator_(separator),
        cost_(separator.weights),
        gains_(graph.size),
        to_pull_(graph.size),
        to_raise_(graph.size),
        queue_(cost_.total / graph.size) {
    changed_.reserve(1024);
  }

  /// Keeps the best separator that it meets, and says whether that is a new one.
  bool pass(Side to, int patience) {
    to_ = to;
    from_ = to == 0 ? 1 : 0;
    queue_.clear();
    changed_.clear();
    for (const Vertex v : separator_.vertices) queue_.push(v, gains_[v] = gain_of(v));

    SideWeights& weights = separator_.weights;
    SideWeights best = weights;
    double least_cost = cost_(best);
    std::size_t kept_changes = 0;
    const double hopeless = 1 + std::min(hopeless_excess, 1 / std::sqrt(separator_.vertices.size() + 1));
    Vertex unreached = 0;
    for (int fruitless = 0, moves = 1; fruitless < patience; ++moves) {
      if (moves % 4096 == 0) tasks_.checkpoint();
      if (!queue_.empty()) {
        const Vertex v = queue_.pop();
        if (separator_.sides[v] != between) continue;
        if (weights[to_] + graph_.weights[v] > cost_.heaviest_side) {
          if (weights[from_] <= cost_.heaviest_side) break;
          continue;
        }
        move(v);
      } else if (weights[from_] > cost_.heaviest_side) {  // the growing side has used up its component
        while (separator_.sides[unreached] != from_) ++unreached;
        pull(unreached);
      } else {
        break;
      }
      const double cost = cost_(weights);
      fruitless += cost > hopeless * least_cost ? hopeless_step : 1;
      if (cost < least_cost) {
        least_cost = cost;
        best = weights;
        kept_changes = changed_.size();
        fruitless = 0;
      }
    }
    weights = best;
    keep_changes(kept_changes);
    return kept_changes > 0;
  }

 private:
  Weight gain_of(Vertex v) const {
    const Side* const sides = separator_.sides.data();
    const Weight* const weights = graph_.weights.data();
    Weight gain = weights[v];
    for (const Vertex u : graph_.neighbours(v)) gain -= weights[u] * static_cast<int>(sides[u] == from_);
    return gain;
  }

  void change_side(Vertex v, Side old_side, Side new_side) {
    separator_.sides[v] = new_side;
    separator_.weights[old_side] -= graph_.weights[v];
    separator_.weights[new_side] += graph_.weights[v];
    changed_.push_back(v);
  }

  // A neighbour's side is too random for a branch, so these two list the neighbours that matter first.

  void move(Vertex v) {
    change_side(v, between, to_);
    if (gains_[v] == graph_.weights[v]) return;
    const Side* const sides = separator_.sides.data();
    const Side from = from_;
    Vertex* const listed = to_pull_.data();
    int count = 0;
    for (const Vertex u : graph_.neighbours(v)) {
      listed[count] = u;
      count += static_cast<int>(sides[u] == from);
    }
    for (int k = 0; k < count; ++k) pull(listed[k]);
  }

  void pull(Vertex v) {
    change_side(v, from_, between);
    const Side* const sides = separator_.sides.data();
    const Weight* const weights = graph_.weights.data();
    const Side from = from_;
    const Weight weight = weights[v];
    Vertex* const listed = to_raise_.data();
    int count = 0;
    Weight gain = weight;
    for (const Vertex u : graph_.neighbours(v)) {
      const Side side = sides[u];
      gain -= weights[u] * static_cast<int>(side == from);
      listed[count] = u;
      count += static_cast<int>(side == between);
    }
    for (int k = 0; k < count; ++k) queue_.push(listed[k], gains_[listed[k]] += weight);
    queue_.push(v, gains_[v] = gain);
  }

  /// Undoes all later ones, and lists the separator anew.
  void keep_changes(std::size_t count) {
    Side* const sides = separator_.sides.data();
    for (std::size_t k = changed_.size(); k > count; --k) {
      Side& side = sides[changed_[k - 1]];
      side = side == between ? from_ : between;
    }
    if (count == 0) return;
    std::vector<Vertex>& vertices = separator_.vertices;
    vertices.insert(vertices.end(), changed_.begin(), changed_.begin() + static_cast<std::ptrdiff_t>(count));
    std::size_t size = 0;
    for (const Vertex v : vertices) {
      vertices[size] = v;
      size += sides[v] == between ? 1 : 0;
    }
    vertices.resize(size);
  }

  Tasks& tasks_;
  const WeightedGraph& graph_;
  Separator& separator_;
  Cost cost_;
  Side to_ = 0;
  Side from_ = 1;
  Buffer<Weight> gains_;  ///< valid within the separator
  Buffer<Vertex> to_pull_;
  Buffer<Vertex> to_raise_;
  GainQueue queue_;
  std::vector<Vertex> changed_;
};

}  // namespace

double cost_of(const SideWeights& weights) { return Cost(weights)(weights); }

Separator grow_separator(Tasks& tasks, const WeightedGraph& graph, Vertex seed) {
  const Weight total = std::reduce(graph.weights.data(), graph.weights.data() + graph.size);
  Separator separator{Buffer<Side>(graph.size, 1), {seed}, {0, total - graph.weights[seed], graph.weights[seed]}};
  separator.sides[seed] = between;
  Mover(tasks, graph, separator).pass(0, std::numeric_limits<int>::max() / 2);
  return separator;
}

void refine(Tasks& tasks, const WeightedGraph& graph, Separator& separator, double patience) {
  Mover mover(tasks, graph, separator);
  Side to = separator.weights[0] < separator.weights[1] ? 0 : 1;
  for (int pass = 0; pass < most_passes; ++pass, to = to == 0 ? 1 : 0) {
    const double moves =
        std::min<double>(most_patience, least_patience + patience * static_cast<double>(separator.vertices.size()));
    if (!mover.pass(to, static_cast<int>(moves)) && pass > 0) break;
  }
}

}  // namespace krylith::detail::dissection
