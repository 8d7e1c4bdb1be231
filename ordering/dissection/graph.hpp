#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "algebra/host_rows.hpp"
#include "core/cpu/tasks.hpp"
#include "ordering/coarsening/graph.hpp"

namespace krylith::detail::dissection {

using coarsening::no_vertex;
using coarsening::Row;
using coarsening::Vertex;
using coarsening::Weight;

/// Host memory that starts uninitialised, so that the threads that fill it are the first to touch it. Copies share it.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  explicit Buffer(std::int64_t size) {
    if (size * sizeof(T) < (1U << 20U)) {
      memory_ = std::make_shared_for_overwrite<T[]>(size);
    } else {  // an executor's memory has huge pages
      memory_ = std::static_pointer_cast<T[]>(allocate(Executor::cpu(), size, sizeof(T)));
    }
  }

  Buffer(std::int64_t size, T value) : Buffer(size) { std::fill_n(data(), size, value); }

  /// Shares a host array's memory, and copies a GPU's.
  explicit Buffer(const Indices& indices) {
    const auto owner = std::make_shared<Indices>(on_host(indices));
    memory_ = {owner, reinterpret_cast<T*>(owner->data())};
  }

  T* data() const { return memory_.get(); }
  T& operator[](std::int64_t i) const { return data()[i]; }

 private:
  std::shared_ptr<T[]> memory_;
};

/// A `coarsening::Graph` on the host, without its edges' weights.
struct WeightedGraph {
  Vertex size = 0;
  std::int64_t capacity = 0;  ///< of `adjacency`
  Buffer<Weight> weights;
  Buffer<Row> rows;
  Buffer<Vertex> adjacency;

  std::span<const Vertex> neighbours(Vertex v) const { return {adjacency.data() + rows[v].begin, degree(v)}; }
  std::uint32_t degree(Vertex v) const { return rows[v].end - rows[v].begin; }
};

inline WeightedGraph downloaded(const coarsening::Graph& graph) {
  return {graph.size(), graph.adjacency.size(), Buffer<Weight>(graph.weights), Buffer<Row>(graph.bounds),
          Buffer<Vertex>(graph.adjacency)};
}

/// Some of a graph's vertices.
struct Selection {
  Vertex size = 0;
  Buffer<Vertex> members;  ///< rising
  Buffer<Vertex> places;   ///< of each vertex among the members, or no_vertex
};

/// The vertices in [0, size) for which is_chosen(v).
template <class Predicate>
Selection select(Tasks& tasks, Vertex size, const Predicate& is_chosen) {
  const Buffer<Vertex> members(size);
  const Buffer<Vertex> places(size);
  const auto count = [&](Vertex first, Vertex last) {
    Vertex chosen = 0;
    for (Vertex v = first; v < last; ++v) chosen += is_chosen(v) ? 1 : 0;
    return chosen;
  };
  const auto list = [is_chosen, member = members.data(), place = places.data()](Vertex first, Vertex last,
                                                                                std::int64_t before) {
    // To spare a branch, each vertex is written to the next free place. Past the last member that is another range's.
    while (last > first && !is_chosen(last - 1)) place[--last] = no_vertex;
    auto next = static_cast<Vertex>(before);
    for (Vertex v = first; v < last; ++v) {
      const Vertex chosen = is_chosen(v) ? 1 : 0;
      member[next] = v;
      place[v] = next | (chosen - 1);
      next += chosen;
    }
    return next;
  };
  return {static_cast<Vertex>(tasks.scan(size, count, list)), members, places};
}

/// The members' values.
template <class T>
Buffer<T> gathered(Tasks& tasks, const Buffer<T>& values, const Selection& chosen) {
  const Buffer<T> result(chosen.size);
  tasks.for_vertices(chosen.size, [to = result.data(), from = values.data(),
                                   members = chosen.members.data()](Vertex k) { to[k] = from[members[k]]; });
  return result;
}

}  // namespace krylith::detail::dissection
