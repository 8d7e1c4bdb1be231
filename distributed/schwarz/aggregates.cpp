#include "distributed/schwarz/aggregates.hpp"

#include <cmath>
#include <complex>

#include "core/numbers/hash.hpp"

namespace krylith::detail::distributed {
namespace {

/// Each row goes to the seed that is fewest steps away. Seeds are scattered, since evenly spaced rows of a grid can lie
/// on one line.
std::vector<std::int64_t> nearest_seeds(const CsrPattern32& graph, std::int64_t count) {
  const Indices offsets = on_host(graph.offsets);
  const Indices columns = on_host(graph.columns);
  std::vector<std::int64_t> of_row(graph.rows, -1);
  std::vector<std::int32_t> queue;
  queue.reserve(graph.rows);
  for (std::int64_t seed = 0; seed < count; ++seed) {
    const std::int64_t spacing = graph.rows / count;
    queue.push_back(static_cast<std::int32_t>(graph.rows * seed / count + mix(seed) % spacing));
    of_row[queue.back()] = seed;
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::int32_t i = queue[next];
    for (const std::int32_t j : std::span(columns.data() + offsets.data()[i], columns.data() + offsets.data()[i + 1])) {
      if (of_row[j] >= 0) continue;
      of_row[j] = of_row[i];
      queue.push_back(j);
    }
  }
  return of_row;
}

std::vector<std::vector<double>> real_columns(const AmgOptions::Vectors& vectors) {
  const auto convert = [](const auto& block) {
    std::vector<std::vector<double>> columns(block.cols());
    for (std::int64_t j = 0; j < block.cols(); ++j) {
      for (const auto value : block.column(j).to_vector()) columns[j].push_back(std::real(value));
    }
    return columns;
  };
  return std::visit(convert, vectors);
}

/// Gram-Schmidt, on all aggregates at once.
void orthonormalise(std::vector<std::vector<double>>& vectors, const std::vector<std::int64_t>& of_row,
                    std::int64_t count) {
  const auto for_each_row = [&](const auto& visit) {
    for (std::size_t i = 0; i < of_row.size(); ++i) {
      if (of_row[i] >= 0) visit(i, of_row[i]);
    }
  };
  const auto dots = [&](const std::vector<double>& u, const std::vector<double>& v) {
    std::vector<double> sums(count);
    for_each_row([&](std::size_t i, std::int64_t a) { sums[a] += u[i] * v[i]; });
    return sums;
  };
  for (std::size_t k = 0; k < vectors.size(); ++k) {
    std::vector<double>& v = vectors[k];
    const std::vector<double> whole = dots(v, v);
    for (const std::vector<double>& q : std::span(vectors).first(k)) {
      const std::vector<double> along = dots(q, v);
      for_each_row([&](std::size_t i, std::int64_t a) { v[i] -= along[a] * q[i]; });
    }
    const std::vector<double> left = dots(v, v);
    for_each_row(
        [&](std::size_t i, std::int64_t a) { v[i] = left[a] > 1e-12 * whole[a] ? v[i] / std::sqrt(left[a]) : 0; });
  }
}

template <class X>
void append_ghosts(std::vector<X>& own, const Routes& routes) {
  const std::vector<X> ghosts = routes.fetch([&](std::int32_t i) { return own[i]; });
  own.insert(own.end(), ghosts.begin(), ghosts.end());
}

}  // namespace

Aggregates Aggregates::of(const SplitPattern& split, const Routes& routes, std::int64_t count,
                          const std::optional<AmgOptions::Vectors>& near_null_space) {
  constexpr std::int64_t fewest_rows = 16;
  count = std::min(count, ceil_div(split.own.rows, fewest_rows));
  Aggregates made{Partition(routes.ranks(), count), nearest_seeds(split.own, count),
                  near_null_space ? real_columns(*near_null_space) : std::vector(1, std::vector(split.own.rows, 1.0))};
  orthonormalise(made.vectors, made.of_row, count);

  for (std::int64_t& aggregate : made.of_row) aggregate += aggregate < 0 ? 0 : made.partition.first();
  append_ghosts(made.of_row, routes);
  for (std::vector<double>& vector : made.vectors) append_ghosts(vector, routes);
  return made;
}

}  // namespace krylith::detail::distributed
