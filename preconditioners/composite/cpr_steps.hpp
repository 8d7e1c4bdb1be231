#pragma once

#include "preconditioners/simple/block_jacobi_steps.hpp"
#include "preconditioners/structure/nodes.hpp"

// The pressure equation of CPR (Wallis, 1983) is a weighted sum of each cell's equations, in which the cell's other
// unknowns cancel. With true-IMPES weights they cancel in the sums over columns, which hold only the accumulation.

namespace krylith::detail::cpr_steps {

inline constexpr int most_kinds = 8;

using Square = std::array<double, std::size_t{most_kinds} * most_kinds>;

struct CellTotals {
  std::array<double, most_kinds> sizes{};  ///< of each kind of equation, by its entry for the cell's own pressure
  double conservative = 0;                 ///< cells whose pressure's column cancels in each kind of equation

  constexpr void operator+=(const CellTotals& other) {
    for (int kind = 0; kind < most_kinds; ++kind) sizes[kind] += other.sizes[kind];
    conservative += other.conservative;
  }
};

struct Cells {
  structure::Rows<double> A;
  structure::Nodes nodes;
  int pressure;

  KRYLITH_PORTABLE double at(std::int32_t cell, int equation, std::int32_t other, int unknown) const {
    return structure::entry(A, nodes.row(cell, equation), nodes.row(other, unknown));
  }

  /// Over the equations of one kind. Only the cells whose pressures this one feels are looked at.
  KRYLITH_PORTABLE double column_sum(std::int32_t cell, int equation, int unknown) const {
    double sum = 0;
    for_each_in_row(A, nodes.row(cell, pressure), [&](std::int32_t j, double /*a*/) {
      if (nodes.kind_of(j) == pressure) sum += at(nodes.node_of(j), equation, cell, unknown);
    });
    return sum;
  }
};

/// Over samples of cells.
struct SurveyCells {
  using Sums = CellTotals;
  Cells cells;

  KRYLITH_PORTABLE void operator()(std::int64_t sample, Sums& sums) const {
    const auto cell = static_cast<std::int32_t>(mix(sample) % cells.nodes.count);
    bool cancels = true;
    for (int kind = 0; kind < cells.nodes.kinds; ++kind) {
      const double size = std::abs(cells.at(cell, kind, cell, cells.pressure));
      sums.sizes[kind] += size;
      cancels &= std::abs(cells.column_sum(cell, kind, cells.pressure)) <= 0.01 * size;
    }
    sums.conservative += cancels ? 1 : 0;
  }
};

/// Over cells: the weights, and the inverse of the diagonal block, as the rows of two matrices.
struct InvertCells {
  Cells cells;
  std::array<double, most_kinds> sizes;
  bool is_true_impes;
  std::int32_t* weight_columns;
  double* weights;
  std::int32_t* inverse_columns;
  double* inverses;

  /// Of the block with each equation in its kind's unit, which makes the pivots fair. Returns whether it is finite.
  KRYLITH_PORTABLE bool invert(Block<double> B, std::int32_t cell, bool by_columns) const {
    const int kinds = cells.nodes.kinds;
    for (int r = 0; r < kinds; ++r) {
      for (int c = 0; c < kinds; ++c)
        B(r, c) =
            (by_columns && c != cells.pressure ? cells.column_sum(cell, r, c) : cells.at(cell, r, cell, c)) / sizes[r];
    }
    InvertBlocks<double>::invert(B, kinds);
    double sum = 0;
    for (int k = 0; k < kinds * kinds; ++k) sum += B.data[k];
    return is_finite(sum);
  }

  KRYLITH_PORTABLE void operator()(std::int64_t item) const {
    const auto cell = static_cast<std::int32_t>(item);
    const int kinds = cells.nodes.kinds;
    Square storage;
    const Block<double> B{storage.data(), {.col = kinds}};
    const bool is_regular = invert(B, cell, /*by_columns=*/false);
    for (int r = 0; r < kinds; ++r) {
      const std::int64_t first = std::int64_t{cells.nodes.row(cell, r)} * kinds;
      for (int c = 0; c < kinds; ++c) {
        inverse_columns[first + c] = cells.nodes.row(cell, c);
        inverses[first + c] = is_regular ? B(r, c) / sizes[c] : 0;
      }
    }

    const bool has_weights = (is_true_impes && invert(B, cell, /*by_columns=*/true)) || invert(B, cell, false);
    double largest = 0;
    for (int c = 0; c < kinds; ++c) largest = std::max(largest, std::abs(B(cells.pressure, c)));
    for (int c = 0; c < kinds; ++c) {
      weight_columns[item * kinds + c] = cells.nodes.row(cell, c);
      weights[item * kinds + c] = (has_weights ? B(cells.pressure, c) / largest : 1) / sizes[c];
    }
  }
};

struct RowOfKind {
  structure::Nodes nodes;
  int kind;

  constexpr std::int32_t operator()(std::int32_t node) const { return nodes.row(node, kind); }
};

}  // namespace krylith::detail::cpr_steps
