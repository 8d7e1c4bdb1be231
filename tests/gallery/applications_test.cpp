#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include "gallery/assembly.hpp"
#include "krylith/gallery.hpp"
#include "support/errors.hpp"

namespace krylith::detail {
namespace {

using Complex = std::complex<double>;
using Values = std::vector<double>;
template <class T>
using Entries = std::vector<std::map<int, T>>;

/// Appends A's rows, and checks that they are strictly sorted and in range.
template <class T>
void append(Entries<T>& rows, const Csr<T>& A) {
  const std::int32_t* offsets = A.row_offsets().data();
  for (int i = 0; i < A.rows(); ++i) {
    auto& row = rows.emplace_back();
    for (int entry = offsets[i], previous = -1; entry < offsets[i + 1]; ++entry) {
      const int j = A.columns().data()[entry];
      ASSERT_TRUE(previous < j && j < A.cols()) << "row " << i;
      row[previous = j] = A.values().data()[entry];
    }
  }
}

template <class T = double>
Entries<T> entries_of(std::string_view name, std::int64_t size, int parts = 1) {
  Entries<T> rows;
  for (int k = 0; k < parts; ++k) append(rows, gallery_part<T, std::int32_t>(name, size, {k, parts}, Executor::cpu()));
  return rows;
}

Values product(const Entries<double>& A, const Values& x) {
  Values y(A.size());
  for (std::size_t i = 0; i < A.size(); ++i) {
    for (const auto& [j, value] : A[i]) y[i] += value * x.at(j);
  }
  return y;
}

double energy(const Entries<double>& A, const Values& x) {
  const Values y = product(A, x);
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

bool off_wall(const Site& site) { return site[0] > 0; }

/// f's components at each node.
template <class F>
Values interpolate(const CubeMesh& cube, const MeshField& field, const F& f) {
  Values u;
  for (const Site& site : field.sites) {
    const Vector3 value = f(cube.midpoint(site));
    u.insert(u.end(), value.begin(), value.begin() + field.components);
  }
  return u;
}

struct Application {
  const char* name;
  int size;
  std::size_t rows;
  bool symmetric;
  int negative_pivots;  ///< or -1 if that says nothing
};

constexpr std::array applications{
    Application{"heat_p2", 2, 100, true, 0},    Application{"solid_p2", 2, 300, true, 0},
    Application{"stokes", 2, 135, true, 27},    Application{"oseen", 2, 135, false, 27},
    Application{"transport", 4, 100, false, 0}, Application{"eddy", 3, 117, true, 0},
    Application{"acoustics", 4, 125, true, -1}, Application{"reservoir", 4, 128, false, -1},
    Application{"power_grid", 7, 100, true, 2}, Application{"network", 100, 100, true, 0}};

TEST(GalleryApplications, HaveTheirSizesAndSymmetriesAndNoZeros) {
  for (const Application& a : applications) {
    const auto A = entries_of<Complex>(a.name, a.size);
    ASSERT_EQ(A.size(), a.rows) << a.name;
    bool symmetric = true;
    for (int i = 0; i < std::ssize(A); ++i) {
      for (const auto& [j, value] : A[i]) {
        symmetric = symmetric && A[j].contains(i) && A[j].at(i) == value;
        if (a.name != std::string("solid_p2")) {
          ASSERT_GT(std::abs(value), 1e-16) << a.name;
        }
      }
    }
    EXPECT_EQ(symmetric, a.symmetric) << a.name;
  }
}

TEST(GalleryApplications, AreTheSameInParts) {
  for (const Application& a : applications) {
    for (const int size : {2, 3}) {
      EXPECT_TRUE(entries_of<Complex>(a.name, size, 7) == entries_of<Complex>(a.name, size)) << a.name;
    }
  }
}

TEST(GalleryApplications, AreNonsingularWithTheRightInertia) {
  for (const Application& a : applications) {
    if (a.negative_pivots < 0) continue;
    const auto A = entries_of(a.name, a.size);
    // G alone is singular, so a source's voltage is also held by a conductance. That keeps the inertia.
    std::vector<Values> U(a.rows, Values(a.rows));
    for (int i = 0; i < std::ssize(A); ++i) {
      for (const auto& [j, value] : A[i]) U[i][j] += value;
      if (const int j = A[i].begin()->first; A[i].size() == 1 && j != i) U[j][j] += 1;
    }
    int negative = 0;
    for (std::size_t k = 0; k < a.rows; ++k) {
      ASSERT_GT(std::abs(U[k][k]), 1e-7) << a.name << " pivot " << k;
      negative += U[k][k] < 0 ? 1 : 0;
      const double* pivot_row = U[k].data();
      for (std::size_t i = k + 1; i < a.rows; ++i) {
        double* row = U[i].data();
        const double factor = row[k] / pivot_row[k];
        for (std::size_t j = k; factor != 0 && j < a.rows; ++j) row[j] -= factor * pivot_row[j];
      }
    }
    EXPECT_EQ(negative, a.negative_pivots) << a.name;
  }
}

TEST(GalleryApplications, HeatHasTheEnergyOfItsTwoMaterials) {
  const auto temperature = [](int side, int power) {
    const CubeMesh cube(side);
    return interpolate(cube, MeshField(cube, NodesAt::both, 1, off_wall),
                       [&](const Vector3& x) { return Vector3{std::pow(x[0], power)}; });
  };
  EXPECT_NEAR(energy(entries_of("heat_p2", 1), temperature(1, 2)), 4.0 / 3, 1e-13) << "one cell has one material";
  const double ball = 4 * std::numbers::pi / 3 * std::pow(0.35, 3);
  EXPECT_NEAR(energy(entries_of("heat_p2", 7), temperature(7, 1)), 1 + 999 * ball, 15);
}

TEST(GalleryApplications, SolidHasTheEnergyOfAQuadraticDisplacement) {
  const auto A = entries_of("solid_p2", 3);
  const Values at = gallery_coordinates<double>("solid_p2", 3, Executor::cpu()).to_vector();
  ASSERT_EQ(at.size(), A.size());
  const std::size_t nodes = at.size() / 3;
  Values u;
  for (std::size_t i = 0; i < nodes; ++i) {
    u.insert(u.end(), {at[i] * at[i], at[i] * at[nodes + i], 0});
    for (const auto& [j, value] : A[3 * i]) ASSERT_TRUE(A[3 * i + 2].contains(j / 3 * 3 + (j + 1) % 3));
  }
  // u = (x^2, xy, 0) has the strains 2x and x, and the shear y.
  constexpr double lambda = 0.3 / (1.3 * 0.4);
  constexpr double mu = 1 / 2.6;
  EXPECT_NEAR(energy(A, u), (9 * lambda + 10 * mu + mu) / 3, 1e-12);
}

TEST(GalleryApplications, FlowsBalanceAQuadraticVelocity) {
  const CubeMesh cube(5);
  const MeshField velocity(cube, NodesAt::both, 3,
                           [&](const Site& s) { return s[0] > 0 && !cube.is_wall(s[1]) && !cube.is_wall(s[2]); });
  const MeshField pressure(cube, NodesAt::vertices, 1, [](const Site&) { return true; });
  const auto expect_balance = [&](const char* name, const auto& u, double gradient) {
    Values x = interpolate(cube, velocity, u);
    const Values p = interpolate(cube, pressure, [&](const Vector3& at) { return Vector3{gradient * at[0]}; });
    x.insert(x.end(), p.begin(), p.end());
    const Values y = product(entries_of(name, 5), x);
    std::size_t row = 0;
    for (const MeshField* field : {&velocity, &pressure}) {
      for (const Site& site : field->sites) {
        const bool is_deep = std::ranges::min(site) > 2 && std::ranges::max(site) < cube.last() - 2;
        for (int i = 0; i < field->components; ++i, ++row) EXPECT_NEAR(is_deep ? y[row] : 0, 0, 1e-13) << name;
      }
    }
  };
  expect_balance("stokes", [](const Vector3& x) { return Vector3{x[1] * x[1] + x[0], -x[1], x[0]}; }, 2);
  expect_balance("oseen", [](const Vector3&) { return Vector3{1, 2, 3}; }, 0);
}

TEST(GalleryApplications, TransportCarriesTheMeanFlow) {
  const CubeMesh cube(8);
  const MeshField field(cube, NodesAt::vertices, 1, off_wall);
  const auto A = entries_of("transport", 8);
  const Values constant = product(A, Values(A.size(), 1));
  const Values ramp = product(A, interpolate(cube, field, [](const Vector3& x) { return x; }));
  for (std::size_t i = 0; i < A.size(); ++i) EXPECT_NEAR(field.sites[i][0] > 2 ? constant[i] : 0, 0, 1e-15);
  // The test functions add up to 1, except in the first layer of cells, where SUPG makes up most of the loss.
  EXPECT_NEAR(std::accumulate(ramp.begin(), ramp.end(), 0.0), 0.25 + 12.0 / 36, 0.02);
}

TEST(GalleryApplications, EddyLeavesAGradientOnlyItsMass) {
  const CubeMesh cube(3);
  const MeshField edges(cube, NodesAt::edges, 1, [&](const Site& site) { return !cube.is_on_wall(site); });
  const auto A = entries_of("eddy", 3);
  Values gradient(A.size());
  double mass = 0;
  cube.for_each_around({2, 4, 2}, [&](const Tetrahedron& tetrahedron, LocalNode hat) {
    const FiniteElement e(cube, tetrahedron);
    mass += e.volume * inner(e.slopes[hat.from], e.slopes[hat.from]);
    for (int v = 0; v < 4; ++v) {
      if (v != hat.from)
        gradient.at(edges.numbers[cube.number(tetrahedron.site({v, hat.from}))]) = v < hat.from ? 1 : -1;
    }
  });
  EXPECT_NEAR(energy(A, gradient), 0.1 * mass, 1e-11);
  for (int i = 0; i < std::ssize(A); ++i) EXPECT_GT(A[i].at(i), 1) << "an edge alone has a curl";
}

TEST(GalleryApplications, AcousticsSumsToTheVolumeAndTheWalls) {
  Complex total = 0;
  for (const auto& row : entries_of<Complex>("acoustics", 6)) {
    for (const auto& [j, value] : row) total += value;
  }
  constexpr double k = std::numbers::pi;  // six cells are half a wavelength
  EXPECT_NEAR(std::abs(total - Complex(-k * k, -6 * k)), 0, 1e-12);
  EXPECT_ERROR(gallery<double>("acoustics", 2, Executor::cpu()), InvalidArgument, "is complex");
  EXPECT_EQ(gallery_pattern("acoustics", 2, Executor::cpu()).rows(), 27);
}

TEST(GalleryApplications, ReservoirConservesEachPhase) {
  // What leaves one cell enters another, so a column's sum is its cell's storage, and any well's.
  const auto A = entries_of("reservoir", 5);
  constexpr double pore_rate = 0.25 * 200 / (20 * 86400);
  std::array sums{Values(A.size()), Values(A.size())};
  for (std::size_t i = 0; i < A.size(); ++i) {
    for (const auto& [j, value] : A[i]) sums[i % 2][j] += value;
  }
  int perforations = 0;
  for (std::size_t p = 0; p < A.size(); p += 2) {
    if (std::abs((sums[0][p] + sums[1][p]) / (1e-9 * pore_rate) - 1) > 1e-6) {
      ++perforations;
      continue;
    }
    EXPECT_NEAR(sums[0][p + 1], pore_rate, 1e-13);
    EXPECT_NEAR(sums[1][p + 1], -pore_rate, 1e-13);
  }
  EXPECT_EQ(perforations, 5 * 5);
}

TEST(GalleryApplications, PowerGridWithoutLoadsHasItsSourcesVoltage) {
  const auto A = entries_of("power_grid", 64);
  constexpr int nodes = 2 * 64 * 64;
  ASSERT_EQ(A.size(), nodes + 3);
  Values x(nodes, 1);
  x.resize(A.size());
  const Values y = product(A, x);
  for (int i = 0; i < std::ssize(A); ++i) {
    ASSERT_NEAR(y[i], i < nodes ? 0 : 1, 1e-13);
    ASSERT_TRUE(i < nodes ? A[i].contains(i) : A[i].size() == 1 && !A[i].contains(i));
  }
}

TEST(GalleryApplications, NetworkHasHubsChainsAndSixDecades) {
  const auto A = entries_of("network", 2000);
  Values weights;
  for (const auto& row : A) {
    for (const auto& [j, value] : row) {
      if (value < 0) weights.push_back(-value);
    }
  }
  EXPECT_NEAR(std::log10(std::ranges::max(weights) / std::ranges::min(weights)), 6, 0.05);
  EXPECT_TRUE(std::ranges::any_of(A, [](const auto& row) { return row.size() >= 200; }));
  EXPECT_GT(std::ranges::count_if(A, [](const auto& row) { return row.size() == 3; }), 1000);
  EXPECT_EQ(std::ranges::count_if(product(A, Values(2000, 1)), [](double sum) { return std::abs(sum) > 1e-8; }), 4);
}

}  // namespace
}  // namespace krylith::detail
