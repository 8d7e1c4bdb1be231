#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "krylith/array.hpp"
#include "ordering/dissection/tasks.hpp"

namespace krylith::detail::dissection {

using Vertex = std::int32_t;
using Weight = std::int32_t;

inline constexpr Vertex no_vertex = -1;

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

  T* data() const { return memory_.get(); }
  T& operator[](std::int64_t i) const { return data()[i]; }

 private:
  std::shared_ptr<T[]> memory_;
};

/// Where a vertex's neighbours lie. There may be gaps between rows, so a graph is built in one pass from bounds on
/// their lengths.
struct Row {
  std::uint32_t begin;
  std::uint32_t end;
};

/// Undirected and without loops. A vertex's weight is the number of the matrix's rows that it stands for.
struct WeightedGraph {
  Vertex size = 0;
  std::int64_t capacity = 0;  ///< of `adjacency`
  Buffer<Weight> weights;
  Buffer<Row> rows;
  Buffer<Vertex> adjacency;

  std::span<const Vertex> neighbours(Vertex v) const { return {adjacency.data() + rows[v].begin, degree(v)}; }
  std::uint32_t degree(Vertex v) const { return rows[v].end - rows[v].begin; }
};

/// The subgraph on `members`, without loops. `places` has each member's index among them, and no_vertex for the rest.
template <class Neighbours>
WeightedGraph induced_subgraph(Tasks& tasks, const Neighbours& neighbours, std::span<const Vertex> members,
                               const Vertex* places, const Buffer<Weight>& weights) {
  const auto size = static_cast<Vertex>(members.size());
  const Buffer<Row> rows(size);
  std::uint32_t capacity = 0;
  for (Vertex v = 0; v < size; ++v) {
    rows[v].begin = capacity;
    capacity += static_cast<std::uint32_t>(neighbours(members[v]).size());
  }
  const Buffer<Vertex> adjacency(capacity);
  tasks.for_ranges(size, capacity, [&](Vertex first, Vertex last) {
    Vertex* const kept = adjacency.data();
    const Vertex* const place_of = places;
    std::uint32_t end = first < last ? rows[first].begin : 0;
    for (Vertex v = first; v < last; ++v) {
      const std::uint32_t begin = end;
      for (const Vertex u : neighbours(members[v])) {
        const Vertex place = place_of[u];
        kept[end] = place;
        end += place != no_vertex && place != v ? 1 : 0;
      }
      rows[v] = {begin, end};
    }
  });
  return {size, capacity, weights, rows, adjacency};
}

}  // namespace krylith::detail::dissection
