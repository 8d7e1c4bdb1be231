#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "gallery/random.hpp"

namespace krylith::detail {

/// A place on the lattice of half cells. Those with even coordinates are vertices, and every other is the middle of
/// exactly one edge, so the mesh needs no tables.
using Site = std::array<int, 3>;
using Vector3 = std::array<double, 3>;

inline bool is_vertex(const Site& site) { return (site[0] | site[1] | site[2]) % 2 == 0; }

/// A node of a tetrahedron, halfway between two of its vertices, or at one if they are the same.
struct LocalNode {
  int from, to;
};

/// Its vertices. All tetrahedra around an edge list that edge's ends in the same order, which orients it.
struct Tetrahedron {
  Site site(LocalNode node) const {
    const Site& a = vertices[node.from];
    const Site& b = vertices[node.to];
    return {(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2};
  }

  std::array<Site, 4> vertices;
};

/// The unit cube in side^3 cells, each cut into six tetrahedra around a diagonal. The diagonals point to the middle of
/// the cube, so that every tetrahedron has an interior vertex. Without that, Taylor-Hood elements may be unstable.
class CubeMesh {
 public:
  explicit CubeMesh(std::int64_t side) : side_(static_cast<int>(side)) {}

  /// The coordinate of the far walls' sites.
  int last() const { return 2 * side_; }
  bool is_wall(int coordinate) const { return coordinate == 0 || coordinate == last(); }
  bool is_on_wall(const Site& site) const { return is_wall(site[0]) || is_wall(site[1]) || is_wall(site[2]); }

  /// Sites are numbered with x running fastest.
  std::int64_t sites() const { return number({0, 0, last() + 1}); }
  std::int64_t number(const Site& site) const {
    const std::int64_t width = last() + 1;
    return (site[2] * width + site[1]) * width + site[0];
  }

  /// Right angles would make entries vanish, so each vertex is moved, though never off a wall. A tenth of a cell along
  /// each axis can't turn a tetrahedron inside out.
  Vector3 position(const Site& vertex) const {
    const std::uint64_t bits = random_bits(Sequence::jitter, number(vertex));
    Vector3 x;
    for (int axis = 0; axis < 3; ++axis) {
      const double shift = static_cast<double>((bits >> (21 * axis)) & 0x1fffffU) * 0x1p-20 - 1;
      x[axis] = (0.5 * vertex[axis] + (is_wall(vertex[axis]) ? 0 : 0.1 * shift)) / side_;
    }
    return x;
  }

  /// The same for any site.
  Vector3 midpoint(const Site& site) const {
    Site from = site;
    Site to = site;
    for (int axis = 0; axis < 3; ++axis) {
      const int step = site[axis] % 2 * inward(site[axis] / 2);
      from[axis] -= step;
      to[axis] += step;
    }
    const Vector3 a = position(from);
    const Vector3 b = position(to);
    return {(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2};
  }

  /// Calls `visit(tetrahedron, node)` for each that has a node at the site. Any two come in the same order for every
  /// site, so that sums over them give exactly symmetric matrices.
  template <class Visit>
  void for_each_around(const Site& site, const Visit& visit) const {
    const auto low = [&](int axis) { return std::max(site[axis] - 1, 0) / 2; };
    const auto high = [&](int axis) { return std::min(site[axis] / 2, side_ - 1); };
    for (int z = low(2); z <= high(2); ++z) {
      for (int y = low(1); y <= high(1); ++y) {
        for (int x = low(0); x <= high(0); ++x) for_each_in_cell({x, y, z}, site, visit);
      }
    }
  }

 private:
  int inward(int cell) const { return 2 * cell < side_ ? 1 : -1; }

  /// Each tetrahedron is a walk from the cell's outer corner to its inner one, along the axes in some order.
  template <class Visit>
  void for_each_in_cell(const std::array<int, 3>& cell, const Site& site, const Visit& visit) const {
    static constexpr std::array<std::array<int, 3>, 6> walks{
        {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};
    Site outer;
    Site depth;
    LocalNode node{0, 0};
    for (int axis = 0; axis < 3; ++axis) {
      outer[axis] = 2 * cell[axis] + 1 - inward(cell[axis]);
      depth[axis] = (site[axis] - outer[axis]) * inward(cell[axis]);
      node.from += depth[axis] / 2;
      node.to += (depth[axis] + 1) / 2;
    }
    for (const auto& walk : walks) {
      if (depth[walk[0]] < depth[walk[1]] || depth[walk[1]] < depth[walk[2]]) continue;
      Tetrahedron tetrahedron{{outer, outer, outer, outer}};
      for (int step = 0; step < 3; ++step) {
        for (int v = step + 1; v < 4; ++v) tetrahedron.vertices[v][walk[step]] += 2 * inward(cell[walk[step]]);
      }
      visit(tetrahedron, node);
    }
  }

  int side_;
};

}  // namespace krylith::detail
