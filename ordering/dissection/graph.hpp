#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "core/cpu/tasks.hpp"
#include "krylith/array.hpp"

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

/// Gives each of so many rows room(v) places, and returns their total.
template <class Room>
std::int64_t reserve_rows(Tasks& tasks, const Buffer<Row>& rows, Vertex size, const Room& room) {
  const auto sum = [&](Vertex first, Vertex last) {
    std::int64_t total = 0;
    for (Vertex v = first; v < last; ++v) total += room(v);
    return total;
  };
  return tasks.scan(size, sum, [&](Vertex first, Vertex last, std::int64_t next) {
    for (Vertex v = first; v < last; next += room(v++)) rows[v].begin = static_cast<std::uint32_t>(next);
    return next;
  });
}

/// Without loops. neighbours(v) lists those of a vertex of the whole graph, and `weights` are the members'.
template <class Neighbours>
WeightedGraph induced_subgraph(Tasks& tasks, const Neighbours& neighbours, const Selection& chosen,
                               const Buffer<Weight>& weights) {
  const Vertex size = chosen.size;
  const Vertex* const members = chosen.members.data();
  const Buffer<Row> rows(size);
  const std::int64_t capacity =
      reserve_rows(tasks, rows, size, [&](Vertex v) { return std::ssize(neighbours(members[v])); });
  const Buffer<Vertex> adjacency(capacity);
  tasks.for_ranges(size, capacity, [&](Vertex first, Vertex last) {
    Vertex* const kept = adjacency.data();
    const Vertex* const place_of = chosen.places.data();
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
