#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

#include "gallery/assembly.hpp"
#include "gallery/generators.hpp"

namespace krylith::detail {
namespace {

using Block3x3 = std::array<double, 9>;

bool anywhere(const Site& /*site*/) { return true; }
bool off_first_wall(const Site& site) { return site[0] > 0; }

/// A stream along x that swirls about the cube's axis, at speeds up to about 1. It is free of divergence, and crosses
/// only the walls x = 0 and x = 1.
Vector3 wind_at(const Vector3& x) {
  const double across_y = x[1] * (1 - x[1]);
  const double across_z = x[2] * (1 - x[2]);
  return {0.25 + 12 * across_y * across_z, 4 * across_y * (1 - 2 * x[2]), -4 * across_z * (1 - 2 * x[1])};
}

HostMatrix taylor_hood(const Executor& host, std::int64_t side, Part part, double viscosity, bool convection) {
  constexpr int pressure = 1;
  const auto form = [=](const FiniteElement& e, Shape test, Shape trial) {
    Block3x3 block{};
    if (test.field == pressure && trial.field == pressure) return block;
    if (test.field == pressure || trial.field == pressure) {
      const bool is_row = test.field == pressure;
      e.for_each_point([&](const Barycentric& at, double weight) {
        const Vector3 gradient = e.quadratic_gradient(is_row ? trial : test, at);
        for (int k = 0; k < 3; ++k)
          block[is_row ? k : 3 * k] -= weight * at[(is_row ? test : trial).from] * gradient[k];
      });
      return block;
    }
    double f = viscosity * e.quadratic_stiffness(test, trial);
    if (convection) {
      const Vector3 wind = wind_at(e.centroid);
      f += e.integral([&](const Barycentric& at) {
        return FiniteElement::quadratic(test, at) * inner(wind, e.quadratic_gradient(trial, at));
      });
    }
    block[0] = block[4] = block[8] = f;
    return block;
  };
  const CubeMesh cube(side);
  // The wall x = 1 is open, which fixes the level of the pressure.
  const auto is_free = [&](const Site& site) {
    return site[0] > 0 && !cube.is_wall(site[1]) && !cube.is_wall(site[2]);
  };
  // Some entries of B cancel on any mesh, such as that of an interior vertex with itself. Rounding leaves a trace.
  const double negligible = 1e-13 / static_cast<double>(side * side);
  return Assembler<2>(cube,
                      {MeshField(cube, NodesAt::both, 3, is_free), MeshField(cube, NodesAt::vertices, 1, anywhere)})
      .assemble(host, part, form, negligible);
}

/// The integral of two hat functions over the faces that an element has on the walls.
double wall_mass(const CubeMesh& cube, const FiniteElement& e, int a, int b) {
  double mass = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int plane = e.vertices[a][axis];
    if (!cube.is_wall(plane) || e.vertices[b][axis] != plane) continue;
    const auto is_off = [&](const Site& vertex) { return vertex[axis] != plane; };
    if (std::ranges::count_if(e.vertices, is_off) != 1) continue;
    const Vector3& slope = e.slopes[std::ranges::find_if(e.vertices, is_off) - e.vertices.begin()];
    const double area = 3 * e.volume * std::abs(slope[axis]);
    mass += area / (a == b ? 6 : 12);
  }
  return mass;
}

}  // namespace

HostMatrix heat_p2(const Executor& host, std::int64_t side, Part part) {
  const auto form = [](const FiniteElement& e, Shape test, Shape trial) {
    // The good conductor touches no wall, which gives one eigenvalue that scaling doesn't mend.
    const Vector3 r = combination(1, e.centroid, -0.5, {1, 1, 1});
    return std::array{(inner(r, r) < 0.35 * 0.35 ? 1000 : 1) * e.quadratic_stiffness(test, trial)};
  };
  const CubeMesh cube(side);
  return Assembler<1>(cube, {MeshField(cube, NodesAt::both, 1, off_first_wall)}).assemble(host, part, form);
}

HostMatrix solid_p2(const Executor& host, std::int64_t side, Part part) {
  const auto form = [](const FiniteElement& e, Shape test, Shape trial) {
    // Lame's constants for E = 1 and nu = 0.3.
    constexpr double lambda = 15.0 / 26;
    constexpr double mu = 10.0 / 26;
    Block3x3 g{};
    e.for_each_point([&](const Barycentric& at, double weight) {
      const Vector3 a = e.quadratic_gradient(test, at);
      const Vector3 b = e.quadratic_gradient(trial, at);
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) g[3 * i + j] += weight * (a[i] * b[j]);
      }
    });
    Block3x3 block;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        block[3 * i + j] = lambda * g[3 * i + j] + mu * g[3 * j + i] + (i == j ? mu * (g[0] + g[4] + g[8]) : 0);
      }
    }
    return block;
  };
  const CubeMesh cube(side);
  return Assembler<1>(cube, {MeshField(cube, NodesAt::both, 3, off_first_wall)}).assemble(host, part, form);
}

std::vector<double> solid_p2_coordinates(std::int64_t side) {
  const CubeMesh cube(side);
  const std::vector<Site> sites = MeshField(cube, NodesAt::both, 3, off_first_wall).sites;
  std::vector<double> coordinates(3 * sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Vector3 x = cube.midpoint(sites[i]);
    for (std::size_t axis = 0; axis < 3; ++axis) coordinates[axis * sites.size() + i] = x[axis];
  }
  return coordinates;
}

HostMatrix stokes(const Executor& host, std::int64_t side, Part part) {
  return taylor_hood(host, side, part, 1, false);
}
HostMatrix oseen(const Executor& host, std::int64_t side, Part part) {
  return taylor_hood(host, side, part, 1.0 / 50, true);
}

HostMatrix transport(const Executor& host, std::int64_t side, Part part) {
  const double h = 1 / static_cast<double>(side);
  const auto form = [h](const FiniteElement& e, Shape test, Shape trial) {
    constexpr double diffusivity = 1e-6;
    const Vector3 wind = wind_at(e.centroid);
    const Vector3& v = e.slopes[test.from];
    const Vector3& u = e.slopes[trial.from];
    const double tau = h / (2 * std::sqrt(inner(wind, wind)));  // SUPG's, in the limit of no diffusion
    return std::array{e.volume * (diffusivity * inner(u, v) + inner(wind, u) * (0.25 + tau * inner(wind, v)))};
  };
  const CubeMesh cube(side);
  return Assembler<1>(cube, {MeshField(cube, NodesAt::vertices, 1, off_first_wall)}).assemble(host, part, form);
}

HostMatrix eddy(const Executor& host, std::int64_t side, Part part) {
  const auto form = [](const FiniteElement& e, Shape test, Shape trial) {
    const auto half_curl = [&](Shape a) { return cross(e.slopes[a.from], e.slopes[a.to]); };
    const double mass =
        e.integral([&](const Barycentric& at) { return inner(e.whitney(test, at), e.whitney(trial, at)); });
    return std::array{4 * e.volume * inner(half_curl(test), half_curl(trial)) + 0.1 * mass};
  };
  const CubeMesh cube(side);
  const auto is_inside = [&](const Site& site) { return !cube.is_on_wall(site); };
  return Assembler<1>(cube, {MeshField(cube, NodesAt::edges, 1, is_inside)}).assemble(host, part, form);
}

HostMatrix acoustics(const Executor& host, std::int64_t side, Part part) {
  const CubeMesh cube(side);
  const double k = 2 * std::numbers::pi * static_cast<double>(side) / 12;
  const auto form = [&](const FiniteElement& e, Shape test, Shape trial) {
    const double stiffness = e.volume * inner(e.slopes[test.from], e.slopes[trial.from]);
    const double mass = e.volume * (test.from == trial.from ? 0.1 : 0.05);
    return std::array{std::complex(stiffness - k * k * mass, -k * wall_mass(cube, e, test.from, trial.from))};
  };
  return Assembler<1>(cube, {MeshField(cube, NodesAt::vertices, 1, anywhere)}).assemble(host, part, form);
}

}  // namespace krylith::detail
