#pragma once

#include <array>

#include "direct/numeric/front.hpp"

namespace krylith::detail::multifrontal {

struct Pivoting {
  double threshold;             ///< a pivot is at least this share of the largest below it in its block
  double negligible;            ///< one that is no larger than this is replaced
  double negligible_below = 0;  ///< the same, for each position in a pivot's subtree
};

/// The threads that share a block stand in a grid. This is the CPU's, which shows the interface.
struct SoloGrid {
  static constexpr int row = 0;
  static constexpr int column = 0;
  static constexpr int rows = 1;
  static constexpr int columns = 1;

  static constexpr void sync() {}

  /// Over the threads of one column.
  static constexpr bool any(bool holds) { return holds; }
};

/// Finds G and H that make G P H^T diagonal, for a diagonal block P of a front. They are the inverses of L's and U's
/// blocks. A general P gets partial pivoting. A symmetric one gets rook pivoting (Ashcraft, Grimes and Lewis, 1998),
/// and in place of a 2 x 2 pivot Lagrange's reduction, which adds one unknown to another until the diagonal is large.
template <class F>
class PivotBlock {
 public:
  template <class Grid>
  KRYLITH_PORTABLE void factorise(const Grid& grid, const FactorsView<F>& factors, const Front& front,
                                  std::int32_t step, Pivoting pivoting) {
    const std::int32_t first = step * block_width;
    const int n = std::min(front.pivots - first, +block_width);
    const Trapezoid<F> L = factors.panel(front, 0);
    const Trapezoid<F> U = factors.panel(front, factors.opposite(0));
    F* const lower = L.column(first) + first;
    F* const upper = U.column(first) + first;
    const std::int32_t pitch = L.pitch(first);
    const bool is_general = factors.symmetry == Symmetry::general;
    pivoting.negligible =
        std::max(pivoting.negligible, pivoting.negligible_below * factors.tree.subtree_sizes[front.first]);

    for (int j = grid.column; j < n; j += grid.columns) {
      for (int i = grid.row; i < n; i += grid.rows) {
        P_[j][i] = i >= j ? lower[i + j * pitch] : factors.mirrored(upper[j + i * pitch]);
        G_[j][i] = H_[j][i] = i == j ? F{1} : F{0};
      }
    }
    grid.sync();
    for (int j = 0; j < n; ++j) {
      while (improve_pivot(grid, factors, n, j, pivoting)) {
      }
      const F pivot = factors.symmetry == Symmetry::hermitian ? F{real(P_[j][j])} : P_[j][j];
      const bool is_lost = size_of(pivot) <= pivoting.negligible;
      if (grid.row == 0 && grid.column == 0) factors.diagonal[front.first + first + j] = is_lost ? F{0} : pivot;
      eliminate_column(grid, n, j, is_lost ? F{1} : F{1} / pivot, is_general);
    }
    for (int j = grid.column; j < n; j += grid.columns) {
      for (int i = grid.row; i < n; i += grid.rows) {
        lower[i + j * pitch] = G_[j][i];
        if (is_general) upper[j + i * pitch] = H_[j][i];
      }
    }
  }

 private:
  /// Makes one exchange, if pivot j needs any. Every thread comes to the same decision.
  template <class Grid>
  KRYLITH_PORTABLE bool improve_pivot(const Grid& grid, const FactorsView<F>& factors, int n, int j,
                                      Pivoting pivoting) {
    const double own = size_of(P_[j][j]);
    const double share = std::min(pivoting.threshold, 0.25);
    bool is_outweighed = false;
    for (int i = j + 1 + grid.row; i < n; i += grid.rows) {
      const double size = size_of(P_[j][i]);
      is_outweighed |= own > pivoting.negligible ? share * size > own : size > pivoting.negligible;
    }
    if (!grid.any(is_outweighed)) return false;

    int r = j + 1;
    for (int i = j + 2; i < n; ++i) r = size_of(P_[j][i]) > size_of(P_[j][r]) ? i : r;
    const F largest = P_[j][r];
    if (!is_finite(largest)) return false;
    const bool is_general = factors.symmetry == Symmetry::general;
    const bool swaps = is_general || size_of(P_[r][r]) > std::max(size_of(largest) / 2, own);
    const F phase =
        factors.symmetry == Symmetry::hermitian ? conj(largest) / static_cast<Real<F>>(magnitude(largest)) : F{1};
    // The change of sign keeps G's determinant at 1.
    const auto combine = [=](F& at_j, F& at_r, F factor) {
      const F old = at_j;
      at_j = swaps ? at_r : old + factor * at_r;
      if (swaps) at_r = -old;
    };
    grid.sync();
    for (int c = grid.row; c < n && grid.column == 0; c += grid.rows) {
      combine(P_[c][j], P_[c][r], phase);
      combine(G_[c][j], G_[c][r], phase);
    }
    grid.sync();
    if (is_general) return false;
    for (int i = grid.row; i < n && grid.column == 0; i += grid.rows) combine(P_[j][i], P_[r][i], conj(phase));
    grid.sync();
    return size_of(P_[j][j]) > own;
  }

  /// Row j and column j are only read.
  template <class Grid>
  KRYLITH_PORTABLE void eliminate_column(const Grid& grid, int n, int j, F inverse, bool is_general) {
    const F* __restrict__ const below = P_[j].data();
    const auto subtract = [&](F* __restrict__ from) {
      const F factor = from[j] * inverse;
      if (factor == F{0}) return;
      for (int i = j + 1 + grid.row; i < n; i += grid.rows) from[i] -= below[i] * factor;
    };
    for (int c = grid.column; c < n; c += grid.columns) {
      subtract(G_[c].data());
      if (c <= j) continue;
      subtract(P_[c].data());
      const F factor = P_[c][j] * inverse;
      for (int i = grid.row; i <= j && is_general; i += grid.rows) H_[c][i] -= H_[j][i] * factor;
    }
    grid.sync();
  }

  using Square = std::array<std::array<F, block_width>, block_width>;

  // P and G by columns, and H by rows.
  Square P_;
  Square G_;
  Square H_;
};

}  // namespace krylith::detail::multifrontal
