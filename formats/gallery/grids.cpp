#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "formats/gallery/generators.hpp"
#include "formats/gallery/random.hpp"

namespace krylith::detail {
namespace {

struct Cell {
  std::int64_t x, y, z;

  Cell operator+(const Cell& step) const { return {x + step.x, y + step.y, z + step.z}; }
};

/// A box of cells, numbered with x running fastest.
struct Grid {
  std::int64_t side, layers;

  std::int64_t cells() const { return side * side * layers; }
  std::int64_t number(const Cell& cell) const { return (cell.z * side + cell.y) * side + cell.x; }
  Cell cell(std::int64_t number) const { return {number % side, number / side % side, number / side / side}; }
  bool contains(const Cell& cell) const {
    return cell.x >= 0 && cell.x < side && cell.y >= 0 && cell.y < side && cell.z >= 0 && cell.z < layers;
  }
};

enum class Reach : std::uint8_t { faces, corners };

/// The steps from a cell to itself and to its neighbours, in the order of their numbers.
std::vector<Cell> stencil(int dimensions, Reach reach) {
  std::vector<Cell> steps;
  const int depth = dimensions == 3 ? 1 : 0;
  for (int z = -depth; z <= depth; ++z) {
    for (int y = -1; y <= 1; ++y) {
      for (int x = -1; x <= 1; ++x) {
        if (reach == Reach::corners || std::abs(x) + std::abs(y) + std::abs(z) <= 1) steps.push_back({x, y, z});
      }
    }
  }
  return steps;
}

/// Diffusion with the cells' coefficients k, plus upwind convection of strength `velocity` k along each axis.
HostMatrix discretise(const Executor& host, const Grid& grid, const std::vector<Cell>& steps,
                      const std::vector<double>& k, double velocity = 0) {
  HostMatrix A = HostMatrix::with_row_lengths(host, grid.cells(), [&](std::int64_t i) {
    return std::ranges::count_if(steps, [&, cell = grid.cell(i)](Cell step) { return grid.contains(cell + step); });
  });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    const Cell cell = grid.cell(i);
    double diagonal = 0;
    std::size_t diagonal_slot = 0;
    std::size_t slot = 0;
    for (const Cell& step : steps) {
      const double inflow = step.x + step.y + step.z < 0 ? velocity * k[i] : 0;
      if (!grid.contains(cell + step)) {
        diagonal += k[i] + inflow;
        continue;
      }
      const std::int64_t j = grid.number(cell + step);
      if (j == i) {
        diagonal_slot = slot;
      } else {
        const double weight = edge_weight(k[i], k[j]) + inflow;
        row.values[slot] = -weight;
        diagonal += weight;
      }
      row.columns[slot++] = static_cast<std::int32_t>(j);
    }
    row.values[diagonal_slot] = diagonal;
  });
  return A;
}

HostMatrix diffusion(const Executor& host, int dimensions, std::int64_t side, Reach reach, double velocity = 0) {
  const Grid grid{side, dimensions == 3 ? side : 1};
  return discretise(host, grid, stencil(dimensions, reach), random_coefficients(host, grid.cells()), velocity);
}

}  // namespace

HostMatrix diffusion5(const Executor& host, std::int64_t side) { return diffusion(host, 2, side, Reach::faces); }
HostMatrix diffusion7(const Executor& host, std::int64_t side) { return diffusion(host, 3, side, Reach::faces); }
HostMatrix diffusion27(const Executor& host, std::int64_t side) { return diffusion(host, 3, side, Reach::corners); }
HostMatrix convection7(const Executor& host, std::int64_t side) { return diffusion(host, 3, side, Reach::faces, 2); }

HostMatrix poisson7(const Executor& host, std::int64_t side) {
  const Grid grid{side, side};
  return discretise(host, grid, stencil(3, Reach::faces), std::vector<double>(grid.cells(), 1));
}

HostMatrix block3(const Executor& host, std::int64_t side) {
  static constexpr std::array<std::array<double, 3>, 3> block{{{2.1, 0.3, 0.7}, {0.3, 1.9, 0.4}, {0.7, 0.4, 2.3}}};
  HostMatrix factor = diffusion27(host, side);
  HostMatrix A = HostMatrix::with_row_lengths(
      host, 3 * factor.order(), [&](std::int64_t i) { return 3 * std::ssize(factor.row(i / 3).columns); });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    const HostMatrix::Row source = factor.row(i / 3);
    for (std::size_t slot = 0; slot < row.columns.size(); ++slot) {
      row.columns[slot] = 3 * source.columns[slot / 3] + static_cast<std::int32_t>(slot % 3);
      row.values[slot] = source.values[slot / 3] * block[i % 3][slot % 3];
    }
  });
  return A;
}

}  // namespace krylith::detail
