#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "gallery/generators.hpp"
#include "gallery/random.hpp"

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
  std::int64_t count_within(const Cell& from, const std::vector<Cell>& steps) const {
    return std::ranges::count_if(steps, [&](Cell step) { return contains(from + step); });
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

/// Diffusion with the cells' coefficients k(i), plus upwind convection of strength `velocity` k along each axis.
template <class Coefficient>
HostMatrix discretise(const Executor& host, const Grid& grid, Part part, const std::vector<Cell>& steps,
                      const Coefficient& k, double velocity = 0) {
  HostMatrix A = HostMatrix::with_row_lengths(host, part.of(grid.cells()),
                                              [&](std::int64_t i) { return grid.count_within(grid.cell(i), steps); });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    const Cell cell = grid.cell(i);
    double diagonal = 0;
    std::size_t diagonal_slot = 0;
    std::size_t slot = 0;
    for (const Cell& step : steps) {
      const double inflow = step.x + step.y + step.z < 0 ? velocity * k(i) : 0;
      if (!grid.contains(cell + step)) {
        diagonal += k(i) + inflow;
        continue;
      }
      const std::int64_t j = grid.number(cell + step);
      if (j == i) {
        diagonal_slot = slot;
      } else {
        const double weight = edge_weight(k(i), k(j)) + inflow;
        row.values[slot] = -weight;
        diagonal += weight;
      }
      row.columns[slot++] = static_cast<std::int32_t>(j);
    }
    row.values[diagonal_slot] = diagonal;
  });
  return A;
}

HostMatrix diffusion(const Executor& host, int dimensions, std::int64_t side, Part part, Reach reach,
                     double velocity = 0) {
  const Grid grid{side, dimensions == 3 ? side : 1};
  const std::vector<Cell> steps = stencil(dimensions, reach);
  const RowRange rows = part.of(grid.cells());
  const std::int64_t furthest = grid.number(steps.back());
  const std::int64_t first = std::max<std::int64_t>(rows.first - furthest, 0);
  const std::vector<double> k = random_coefficients(host, first, std::min(rows.end + furthest, rows.order));
  return discretise(host, grid, part, steps, [&](std::int64_t i) { return k[i - first]; }, velocity);
}

/// The free nodes of a cube of side^3 elements. The clamped ones would be the layer z = -1.
Grid free_nodes(std::int64_t side) { return {side + 1, side}; }

/// Six times the integral of the product of two hat functions, or of their slopes, on a line of unit elements.
/// The first belongs to `node`, and the second to `node + step`.
std::int64_t line_integral(std::int64_t elements, std::int64_t node, std::int64_t step, bool first_slope,
                           bool second_slope) {
  if (step != 0) {
    if (first_slope == second_slope) return first_slope ? -6 : 1;
    return first_slope ? -3 * step : 3 * step;
  }
  const std::int64_t before = node > 0 ? 1 : 0;
  const std::int64_t after = node < elements ? 1 : 0;
  if (first_slope == second_slope) return (first_slope ? 6 : 2) * (before + after);
  return 3 * (before - after);
}

/// The stiffness between unknown i of `node` and unknown j of `node + step`. It is summed in integers and rounded once,
/// which makes the matrix exactly symmetric.
double stiffness(std::int64_t side, const Cell& node, const Cell& step, std::int64_t i, std::int64_t j) {
  // Of the first shape function's derivative along axis a, times the second's along b.
  const auto integral = [&](std::int64_t a, std::int64_t b) {
    return line_integral(side, node.x, step.x, a == 0, b == 0) * line_integral(side, node.y, step.y, a == 1, b == 1) *
           line_integral(side, node.z + 1, step.z, a == 2, b == 2);
  };
  // Lame's constants for E = 1 and nu = 0.3 are 15/26 and 10/26.
  constexpr std::int64_t lambda = 15;
  constexpr std::int64_t mu = 10;
  constexpr std::int64_t denominator = std::int64_t{26} * 6 * 6 * 6;
  std::int64_t sum = lambda * integral(i, j) + mu * integral(j, i);
  if (i == j) sum += mu * (integral(0, 0) + integral(1, 1) + integral(2, 2));
  return static_cast<double>(sum) / static_cast<double>(denominator * side);
}

}  // namespace

HostMatrix diffusion5(const Executor& host, std::int64_t side, Part part) {
  return diffusion(host, 2, side, part, Reach::faces);
}
HostMatrix diffusion7(const Executor& host, std::int64_t side, Part part) {
  return diffusion(host, 3, side, part, Reach::faces);
}
HostMatrix diffusion27(const Executor& host, std::int64_t side, Part part) {
  return diffusion(host, 3, side, part, Reach::corners);
}
HostMatrix convection7(const Executor& host, std::int64_t side, Part part) {
  return diffusion(host, 3, side, part, Reach::faces, 2);
}

HostMatrix poisson7(const Executor& host, std::int64_t side, Part part) {
  const Grid grid{side, side};
  return discretise(host, grid, part, stencil(3, Reach::faces), [](std::int64_t /*i*/) { return 1.0; });
}

HostMatrix block3(const Executor& host, std::int64_t side, Part part) {
  static constexpr std::array<std::array<double, 3>, 3> block{{{2.1, 0.3, 0.7}, {0.3, 1.9, 0.4}, {0.7, 0.4, 2.3}}};
  HostMatrix factor = diffusion27(host, side, part);
  HostMatrix A = HostMatrix::with_row_lengths(
      host, factor.range.times(3), [&](std::int64_t i) { return 3 * std::ssize(factor.row(i / 3).columns); });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    const HostMatrix::Row source = factor.row(i / 3);
    for (std::size_t slot = 0; slot < row.columns.size(); ++slot) {
      row.columns[slot] = 3 * source.columns[slot / 3] + static_cast<std::int32_t>(slot % 3);
      row.values[slot] = source.values[slot / 3] * block[i % 3][slot % 3];
    }
  });
  return A;
}

HostMatrix elasticity(const Executor& host, std::int64_t side, Part part) {
  const Grid grid = free_nodes(side);
  const std::vector<Cell> steps = stencil(3, Reach::corners);
  HostMatrix A = HostMatrix::with_row_lengths(host, part.of(grid.cells()).times(3), [&](std::int64_t i) {
    return 3 * grid.count_within(grid.cell(i / 3), steps);
  });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    const Cell node = grid.cell(i / 3);
    std::size_t slot = 0;
    for (const Cell& step : steps) {
      if (!grid.contains(node + step)) continue;
      for (std::int64_t j = 0; j < 3; ++j) {
        row.columns[slot] = static_cast<std::int32_t>(3 * grid.number(node + step) + j);
        row.values[slot++] = stiffness(side, node, step, i % 3, j);
      }
    }
  });
  return A;
}

std::vector<double> elasticity_coordinates(std::int64_t side) {
  const Grid grid = free_nodes(side);
  const std::int64_t nodes = grid.cells();
  const auto position = [&](std::int64_t plane) { return static_cast<double>(plane) / static_cast<double>(side); };
  std::vector<double> coordinates(3 * nodes);
  for (std::int64_t i = 0; i < nodes; ++i) {
    const Cell node = grid.cell(i);
    coordinates[i] = position(node.x);
    coordinates[nodes + i] = position(node.y);
    coordinates[2 * nodes + i] = position(node.z + 1);
  }
  return coordinates;
}

}  // namespace krylith::detail
