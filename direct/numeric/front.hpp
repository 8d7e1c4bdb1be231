#pragma once

#include <algorithm>
#include <cstdint>

#include "core/numbers/number.hpp"

// The multifrontal factorisation (Duff and Reid, 1983), as kernels see it. It is B = L D U^T, with a diagonal D.
//
// L and U are stored alike, as the two "sides" of each front, so that one kernel serves both, and a transposed solve
// only swaps them. A symmetric B has the one side, since U is L, or its conjugate if B is Hermitian.
//
// Pivots are chosen within diagonal blocks. Each block of L or U is stored as its inverse, with the exchanges folded
// in.

namespace krylith::detail::multifrontal {

/// Real matrices are never `hermitian`.
enum class Symmetry { general, symmetric, hermitian };

constexpr int sides_of(Symmetry symmetry) { return symmetry == Symmetry::general ? 2 : 1; }

inline constexpr std::int32_t block_width = 32;
inline constexpr std::int32_t strip_width = 512;

/// The lower part of a column-major matrix. Each strip of columns is a dense matrix that begins at its diagonal.
template <class F>
struct Trapezoid {
  F* data;
  std::int32_t rows;

  static constexpr std::int32_t top(std::int32_t j) { return j & -strip_width; }

  /// Of the first so many columns.
  static constexpr std::int64_t size(std::int32_t rows, std::int32_t columns) {
    const std::int64_t whole = top(columns);
    return whole * rows - whole * (whole - strip_width) / 2 + (columns - whole) * (rows - whole);
  }

  constexpr std::int32_t pitch(std::int32_t j) const { return rows - top(j); }

  /// It is indexed by the row, from top(j) on.
  constexpr F* column(std::int32_t j) const { return data + (size(rows, j) - top(j)); }
};

/// A dense matrix whose first rows and columns are eliminated. Those columns are its panel, and the rest is its
/// contribution to its parent.
struct Front {
  std::int32_t first;  ///< its first pivot's position
  std::int32_t pivots;
  std::int32_t rows;
  std::int32_t updates;  ///< where its other rows begin, among those of all fronts
  std::int32_t parent;
  std::int64_t panel;
  std::int64_t contribution;

  /// Where its rows begin, among all the rows of all fronts.
  constexpr std::int32_t slots() const { return first + updates; }

  constexpr std::int64_t panel_size() const { return Trapezoid<char>::size(rows, pivots); }
  constexpr std::int64_t contribution_size() const { return Trapezoid<char>::size(rows - pivots, rows - pivots); }
  constexpr double multiplications() const {
    const auto cube = [](double order) { return order * order * order; };
    return (cube(rows) - cube(rows - pivots)) / 6;
  }
};

/// The indices that tie the fronts to B and to one another. An update is a row of a front's contribution.
struct TreeView {
  const Front* fronts;
  const std::int32_t* order;
  const std::int32_t* positions;
  const std::int32_t* subtree_sizes;
  const std::int32_t* entry_rows;  ///< see LocateEntries

  // For each update.
  const std::int32_t* updated;    ///< its position
  const std::int32_t* in_parent;  ///< its row there

  // For each slot, the updates that it receives, in a fixed order, and whose they are.
  const std::int32_t* received_offsets;
  const std::int32_t* received;
  const std::int32_t* senders;

  constexpr std::int32_t position(const Front& front, std::int32_t row) const {
    return row < front.pivots ? front.first + row : updated[front.updates + row - front.pivots];
  }
};

template <class F>
struct FactorsView {
  TreeView tree;
  Symmetry symmetry;
  F* panels;
  F* diagonal;  ///< D. A zero stands for a pivot that was replaced by 1

  F* contributions = nullptr;
  F* of_children = nullptr;  ///< where the contributions that are being assembled lie

  constexpr int sides() const { return sides_of(symmetry); }
  constexpr int opposite(int side) const { return sides() - 1 - side; }

  /// An entry of L as one of U, if that isn't stored.
  constexpr F mirrored(F value) const { return symmetry == Symmetry::hermitian ? conj(value) : value; }

  constexpr F pivot(std::int32_t position) const { return diagonal[position] == F{0} ? F{1} : diagonal[position]; }

  constexpr Trapezoid<F> panel(const Front& front, int side) const {
    return {panels + sides() * front.panel + side * front.panel_size(), front.rows};
  }

  constexpr Trapezoid<F> contribution(F* base, const Front& front, int side) const {
    return {base + sides() * front.contribution + side * front.contribution_size(), front.rows - front.pivots};
  }
};

/// Some columns of a front lose the product of some finished ones, from the diagonal down.
struct Update {
  bool of_contribution;
  std::int32_t first;  ///< in the panel, or in the contribution
  std::int32_t columns;
  std::int32_t rows;
  std::int32_t first_source;
  std::int32_t depth;

  /// The step that follows all blocks, and updates the contribution.
  static constexpr std::int32_t last_step = -1;

  /// After block `step`. Within a strip this is recursive halving, so most of the work has a high rank.
  static constexpr Update at(const Front& front, std::int32_t step) {
    const std::int32_t rest = front.rows - front.pivots;
    if (step == last_step) return {true, 0, rest, rest, 0, front.pivots};
    const std::int32_t done = (step + 1) * block_width;
    const std::int32_t left = std::max(front.pivots - done, 0);
    const bool ends_strip = done % strip_width == 0;
    const std::int32_t depth = ends_strip ? +strip_width : done & -done;
    return {false, done, ends_strip ? left : std::min(depth, left), front.rows - done, done - depth, depth};
  }

  /// The row of the front at which it begins.
  constexpr std::int32_t top(const Front& front) const { return of_contribution ? front.pivots : first; }

  constexpr double multiplications() const { return (rows - columns / 2.0) * columns * depth; }

  template <class F>
  constexpr Trapezoid<F> target(const FactorsView<F>& factors, const Front& front, int side) const {
    return of_contribution ? factors.contribution(factors.contributions, front, side) : factors.panel(front, side);
  }
};

/// Eliminates independent fronts, of which the widest has so many pivots. The kernels are an executor's own.
template <class Kernels>
void eliminate(Kernels& kernels, std::int32_t most_pivots) {
  kernels.assemble();
  for (std::int32_t step = 0; step * block_width < most_pivots; ++step) {
    kernels.factorise_block(step);
    kernels.solve_below_block(step);
    kernels.update(step);
  }
  kernels.update(Update::last_step);
}

}  // namespace krylith::detail::multifrontal
