#pragma once

#include <array>
#include <cmath>

#include "gallery/tetrahedra.hpp"

namespace krylith::detail {

inline double inner(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline Vector3 combination(double s, const Vector3& a, double t, const Vector3& b) {
  return {s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]};
}

using Barycentric = std::array<double, 4>;

/// A tetrahedron's geometry and shape functions.
struct FiniteElement {
  FiniteElement(const CubeMesh& mesh, const Tetrahedron& tetrahedron) : vertices(tetrahedron.vertices) {
    const Vector3 origin = centroid = mesh.position(vertices[0]);
    std::array<Vector3, 3> edges;
    for (int k = 0; k < 3; ++k) {
      edges[k] = combination(1, mesh.position(vertices[k + 1]), -1, origin);
      centroid = combination(1, centroid, 0.25, edges[k]);
    }
    const double determinant = inner(edges[0], cross(edges[1], edges[2]));
    volume = std::abs(determinant) / 6;
    for (int k = 0; k < 3; ++k) {
      slopes[k + 1] = cross(edges[(k + 1) % 3], edges[(k + 2) % 3]);
      for (double& component : slopes[k + 1]) component *= 1 / determinant;
      slopes[0] = combination(1, slopes[0], -1, slopes[k + 1]);
    }
  }

  /// Calls `add(point, weight)` for the five points of a rule that is exact for cubics.
  template <class Add>
  void for_each_point(const Add& add) const {
    constexpr double s = 1.0 / 6;
    static constexpr std::array<Barycentric, 4> outer{{{0.5, s, s, s}, {s, 0.5, s, s}, {s, s, 0.5, s}, {s, s, s, 0.5}}};
    for (const Barycentric& point : outer) add(point, 0.45 * volume);
    add(Barycentric{0.25, 0.25, 0.25, 0.25}, -0.8 * volume);
  }

  template <class Integrand>
  double integral(const Integrand& f) const {
    double sum = 0;
    for_each_point([&](const Barycentric& at, double weight) { sum += weight * f(at); });
    return sum;
  }

  static double quadratic(LocalNode a, const Barycentric& at) {
    return a.from == a.to ? at[a.from] * (2 * at[a.from] - 1) : 4 * at[a.from] * at[a.to];
  }
  Vector3 quadratic_gradient(LocalNode a, const Barycentric& at) const {
    const bool vertex = a.from == a.to;
    return combination(4 * at[a.to], slopes[a.from], vertex ? -1 : 4 * at[a.from], slopes[a.to]);
  }
  double quadratic_stiffness(LocalNode a, LocalNode b) const {
    return integral([&](const Barycentric& at) { return inner(quadratic_gradient(a, at), quadratic_gradient(b, at)); });
  }

  /// Nedelec's function of lowest order, whose integral along its own edge is 1.
  Vector3 whitney(LocalNode a, const Barycentric& at) const {
    return combination(at[a.from], slopes[a.to], -at[a.to], slopes[a.from]);
  }

  std::array<Site, 4> vertices;
  std::array<Vector3, 4> slopes{};  ///< the gradients of the barycentric coordinates
  Vector3 centroid;
  double volume;
};

}  // namespace krylith::detail
