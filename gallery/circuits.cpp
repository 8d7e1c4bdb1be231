#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "gallery/buckets.hpp"
#include "gallery/generators.hpp"
#include "gallery/random.hpp"

namespace krylith::detail {
namespace {

using Branch = std::pair<std::int64_t, std::int64_t>;
constexpr Branch no_branch{-1, -1};

/// An entry each way for `branch(0)` to `branch(count - 1)`.
template <class BranchAt>
HostMatrix with_branches(const Executor& host, RowRange range, std::int64_t count, const BranchAt& branch) {
  return with_entries_at(host, range, 2 * count, [&](std::int64_t k) {
    const auto [i, j] = branch(k / 2);
    return std::pair(k % 2 == 0 ? i : j, static_cast<std::int32_t>(k % 2 == 0 ? j : i));
  });
}

/// Kirchhoff's current law at node i, with conductances that are log-uniform over so many decades around 1.
void fill_current_law(std::int64_t i, HostMatrix::Row row, double decades, double to_ground) {
  double diagonal = to_ground;
  for (std::size_t slot = 0; slot < row.columns.size(); ++slot) {
    const std::int64_t j = row.columns[slot];
    if (j == i) continue;
    const double level = random_fraction(Sequence::conductance, (std::min(i, j) << 31) + std::max(i, j));
    row.values[slot] = -std::pow(10.0, decades * (level - 0.5));
    diagonal -= row.values[slot];
  }
  row.values[std::ranges::find(row.columns, i) - row.columns.begin()] = diagonal;
}

}  // namespace

HostMatrix power_grid(const Executor& host, std::int64_t side, Part part) {
  const std::int64_t layer = side * side;
  const std::int64_t nodes = 2 * layer;
  const std::int64_t sources = 2 + layer / 4096;
  constexpr std::int64_t per_crossing = 5;
  const auto branch = [=](std::int64_t k) -> Branch {
    if (const std::int64_t source = k - per_crossing * layer; source >= 0) {
      // The stretches keep the pads apart, and the chance keeps them out of line.
      const std::int64_t stretch = layer / sources;
      return {nodes + source, layer + source * stretch + random_bits(Sequence::pad, source) % stretch};
    }
    const std::int64_t low = k / per_crossing;
    const std::int64_t high = low + layer;
    const std::int64_t x = low % side;
    const std::int64_t y = low / side;
    switch (k % per_crossing) {
      case 0:
        return {low, low};
      case 1:
        return {high, high};
      case 2:
        return x > 0 ? Branch{low, low - 1} : no_branch;
      case 3:
        return y > 0 ? Branch{high, high - side} : no_branch;
      // The vias along two sides leave no wire floating.
      default:
        return x == 0 || y == 0 || random_fraction(Sequence::via, low) < 0.25 ? Branch{low, high} : no_branch;
    }
  };
  HostMatrix A = with_branches(host, part.of(nodes + sources), per_crossing * layer + sources, branch);
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    const std::size_t resistors = std::ranges::lower_bound(row.columns, nodes) - row.columns.begin();
    std::ranges::fill(row.values, 1);
    if (i < nodes) fill_current_law(i, {row.columns.first(resistors), row.values.first(resistors)}, 3, 0);
  });
  return A;
}

HostMatrix network(const Executor& host, std::int64_t nodes, Part part) {
  const std::int64_t core = (nodes + 3) / 4;
  constexpr std::int64_t per_node = 6;
  // Every node but the first is joined to an earlier one, so the graph is connected.
  const auto partner = [=](std::int64_t i, std::int64_t slot) -> std::int64_t {
    if (slot == 0) return i;
    const double u = to_unit_interval(random_bits(Sequence::link, i * per_node + slot));
    if (i < core && slot == 1) return i % 2 == 0 ? 0 : -1;
    if (i < core) return static_cast<std::int64_t>(static_cast<double>(i) * u * u * u);
    if (slot > 1) return -1;
    return u < 0.1 ? static_cast<std::int64_t>(static_cast<double>(i) * 10 * u) : i - 1;
  };
  // Real networks come in no helpful order. A prime above every size makes this a permutation.
  const auto row_of = [=](std::int64_t i) { return (i + 1) * 2654435761 % nodes; };
  HostMatrix A = with_branches(host, part.of(nodes), per_node * nodes, [&](std::int64_t k) {
    const std::int64_t j = partner(k / per_node, k % per_node);
    return j < 0 ? no_branch : Branch{row_of(k / per_node), row_of(j)};
  });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) { fill_current_law(i, row, 6, i % core == 0 ? 1 : 0); });
  return A;
}

}  // namespace krylith::detail
