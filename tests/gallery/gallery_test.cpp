#include "krylith/gallery.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "gallery/point_cloud.hpp"
#include "support/errors.hpp"
#include "support/typed_test.hpp"

namespace {

using Row = std::map<int, double>;
using Rows = std::vector<Row>;

/// Also checks that every row is strictly sorted and in range.
Rows rows_of(std::string_view name, std::int64_t size, int threads = 0) {
  const auto A = kl::gallery<double>(name, size, kl::Executor::cpu(threads));
  const std::int32_t* offsets = A.row_offsets().data();
  Rows rows(A.rows());
  for (int i = 0; i < A.rows(); ++i) {
    int previous = -1;
    for (int entry = offsets[i]; entry < offsets[i + 1]; ++entry) {
      const int j = A.columns().data()[entry];
      EXPECT_TRUE(previous < j && j < A.cols()) << name << " row " << i;
      rows[i][previous = j] = A.values().data()[entry];
    }
  }
  return rows;
}

double sum(const Row& row) {
  return std::accumulate(row.begin(), row.end(), 0.0, [](double total, auto entry) { return total + entry.second; });
}

/// The cells' coefficients, recovered from what convection adds to the diagonal: 2k for each of three axes.
std::vector<double> coefficients(int side) {
  const Rows diffusion = rows_of("diffusion7", side);
  const Rows convection = rows_of("convection7", side);
  std::vector<double> k(diffusion.size());
  for (int i = 0; i < std::ssize(k); ++i) k[i] = (convection[i].at(i) - diffusion[i].at(i)) / 6;
  return k;
}

double harmonic_mean(double a, double b) { return 2 / (1 / a + 1 / b); }

/// A grid's matrix from its definition, by testing every pair of cells.
Rows expected_grid(int side, int dimensions, bool corners, const std::vector<double>& k, bool convection = false) {
  const int cells = dimensions == 2 ? side * side : side * side * side;
  Rows rows(cells);
  for (int i = 0; i < cells; ++i) {
    for (int j = 0; j < cells; ++j) {
      const std::array apart{std::abs(i % side - j % side), std::abs(i / side % side - j / side % side),
                             std::abs(i / side / side - j / side / side)};
      if ((corners ? std::ranges::max(apart) : apart[0] + apart[1] + apart[2]) != 1) continue;
      rows[i][j] = -harmonic_mean(k[i], k[j]);
    }
    const auto beyond_wall = static_cast<double>((corners ? 26 : 2 * dimensions) - std::ssize(rows[i]));
    const double diagonal = beyond_wall * k[i] - sum(rows[i]);
    for (auto& [j, value] : rows[i]) value -= convection && j < i ? 2 * k[i] : 0;
    rows[i][i] = diagonal + (convection ? 6 * k[i] : 0);
  }
  return rows;
}

void expect_near(const Rows& actual, const Rows& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_EQ(actual[i].size(), expected[i].size()) << "row " << i;
    for (const auto& [j, value] : expected[i]) EXPECT_NEAR(actual[i].at(j), value, 1e-13 * std::abs(value));
  }
}

std::int64_t small_size(const std::string& name) {
  if (name == "mesh" || name == "network") return 3000;
  if (name == "heat_p2" || name == "solid_p2" || name == "stokes" || name == "oseen") return 5;
  return name == "power_grid" ? 40 : (name == "rmat" ? 11 : 12);
}

TEST(Gallery, GridsFollowTheirDefinitions) {
  const std::vector<double> k = coefficients(4);
  for (const int side : {1, 2, 4}) {
    expect_near(rows_of("diffusion5", side), expected_grid(side, 2, false, k));
    expect_near(rows_of("diffusion7", side), expected_grid(side, 3, false, k));
    expect_near(rows_of("diffusion27", side), expected_grid(side, 3, true, k));
    expect_near(rows_of("convection7", side), expected_grid(side, 3, false, k, true));
    EXPECT_EQ(rows_of("poisson7", side), expected_grid(side, 3, false, std::vector<double>(64, 1)));
  }
}

TEST(Gallery, CoefficientsAreLogNormal) {
  const std::vector<double> k = coefficients(20);
  std::array<double, 5> moments{};
  for (const double value : k) {
    for (int power = 1; power <= 4; ++power) moments[power] += std::pow(std::log(value), power) / 8000;
  }
  // Four standard errors each.
  EXPECT_NEAR(moments[1], 0, 0.045);
  EXPECT_NEAR(moments[2], 1, 0.064);
  EXPECT_NEAR(moments[4], 3, 0.44);
}

TEST(Gallery, Block3IsAKroneckerProduct) {
  const std::array block{2.1, 0.3, 0.7, 0.3, 1.9, 0.4, 0.7, 0.4, 2.3};
  const Rows factor = rows_of("diffusion27", 3);
  Rows expected(81);
  for (int i = 0; i < 81; ++i) {
    for (const auto& [j, value] : factor[i / 3]) {
      for (int c = 0; c < 3; ++c) expected[i][3 * j + c] = value * block[i % 3 * 3 + c];
    }
  }
  EXPECT_EQ(rows_of("block3", 3), expected);
}

TEST(Gallery, ElasticityPassesAPatchTest) {
  // The displacement z g vanishes at the clamp. Its stress is constant, so only the faces bear a force.
  constexpr int side = 3;
  constexpr int nodes = 4 * 4 * 3;
  constexpr double lambda = 0.3 / (1.3 * 0.4);
  constexpr double mu = 1 / 2.6;
  const std::array g{1.0, 2.0, 3.0};
  const std::array stress{lambda * g[2],           0.0, mu * g[0], 0.0, lambda * g[2], mu * g[1], mu * g[0], mu * g[1],
                          (lambda + 2 * mu) * g[2]};
  const Rows rows = rows_of("elasticity", side);
  const std::vector<double> at = kl::gallery_coordinates<double>("elasticity", side, kl::Executor::cpu()).to_vector();
  ASSERT_EQ(rows.size(), 3 * nodes);
  ASSERT_EQ(at.size(), 3 * nodes);
  std::size_t entries = 0;
  for (int i = 0; i < 3 * nodes; ++i) {
    const auto outward = [&](int axis) { return std::trunc(2 * at[axis % 3 * nodes + i / 3] - 1); };
    const auto width = [&](int axis) { return (outward(axis) == 0 ? 1.0 : 0.5) / side; };
    double force = 0;
    for (const auto& [j, value] : rows[i]) force += value * g[j % 3] * at[2 * nodes + j / 3];
    double traction = 0;
    for (int a = 0; a < 3; ++a) traction += stress[i % 3 * 3 + a] * outward(a) * width(a + 1) * width(a + 2);
    EXPECT_NEAR(force, traction, 1e-14) << "row " << i;
    entries += rows[i].size();
  }
  EXPECT_EQ(entries, 9 * 10 * 10 * 7) << "blocks are full";
  EXPECT_NEAR(rows_of("elasticity", 1)[0].at(0), (lambda + 4 * mu) / 9, 1e-15) << "the integration is exact";
}

TEST(Gallery, ElasticityIsDefinite) {
  // So is a symmetric matrix whose pivots are all positive.
  Rows rows = rows_of("elasticity", 2);
  for (int k = 0; k < std::ssize(rows); ++k) {
    ASSERT_GT(rows[k][k], 1e-3) << "pivot " << k;
    for (int i = k + 1; i < std::ssize(rows); ++i) {
      const double factor = rows[i][k] / rows[k][k];
      for (const auto& [j, value] : rows[k]) rows[i][j] -= factor * value;
    }
  }
}

TEST(Gallery, SymmetricMatricesAreExactlySo) {
  for (const char* name : {"diffusion5", "diffusion7", "diffusion27", "poisson7", "block3", "elasticity", "mesh"}) {
    const Rows rows = rows_of(name, name == std::string("mesh") ? 1000 : 5);
    for (int i = 0; i < std::ssize(rows); ++i) {
      for (const auto& [j, value] : rows[i]) ASSERT_EQ(rows[j].at(i), value) << name;
    }
  }
}

TEST(Gallery, MeshJoinsEachPointToItsThirteenNearest) {
  for (const int points : {1000, 1024}) {  // on either side of a change in the search grid
    const kl::detail::PointCloud cloud(kl::Executor::cpu(), points);
    const std::vector<double> k = coefficients(11);
    Rows expected(points);
    for (int i = 0; i < points; ++i) {
      std::vector<std::pair<double, int>> others;
      for (int j = 0; j < points; ++j) {
        const double distance =
            std::hypot(cloud[i][0] - cloud[j][0], cloud[i][1] - cloud[j][1], cloud[i][2] - cloud[j][2]);
        if (j != i) others.emplace_back(distance, j);
      }
      std::ranges::nth_element(others, others.begin() + 13);
      others.resize(13);
      for (const auto& [distance, j] : others) expected[i][j] = expected[j][i] = -harmonic_mean(k[i], k[j]);
    }
    for (int i = 0; i < points; ++i) {
      const auto [low, high] = std::ranges::minmax(cloud[i]);
      const bool near_wall = low < 0.01 * kl::detail::PointCloud::side || high > 0.99 * kl::detail::PointCloud::side;
      expected[i][i] = (near_wall ? 1 : 0) - sum(expected[i]);
    }
    expect_near(rows_of("mesh", points), expected);
  }
}

TEST(Gallery, MeshPointsAreUniformAndInMortonOrder) {
  const kl::detail::PointCloud cloud(kl::Executor::cpu(), 8000);
  std::array<int, 8> octants{};
  std::uint64_t previous = 0;
  for (int i = 0; i < 8000; ++i) {
    std::uint64_t code = 0;
    for (int bit = 62; bit >= 0; --bit) code = 2 * code + cloud[i][bit % 3] / (1 << (bit / 3)) % 2;
    ASSERT_LE(previous, code);
    previous = code;
    ++octants[code >> 60U];
  }
  for (const int count : octants) EXPECT_NEAR(count, 1000, 120);
}

TEST(Gallery, RmatHasTheExpectedEntriesInEachQuadrant) {
  constexpr int scale = 9;
  constexpr int order = 1 << scale;
  const std::array odds{0.57, 0.19, 0.19, 0.05};
  const Rows rows = rows_of("rmat", scale);
  std::array<double, 4> expected{};
  std::array<double, 4> actual{};
  double total = 0;
  for (int i = 0; i < order; ++i) {
    for (int j = 0; j < order; ++j) {
      const auto quadrant = [&](int bit) { return i / bit % 2 * 2 + j / bit % 2; };
      double chance = 1;
      for (int bit = 1; bit < order; bit *= 2) chance *= odds[quadrant(bit)];
      expected[quadrant(order / 2)] += 1 - std::pow(1 - chance, 16 * order);
      actual[quadrant(order / 2)] += rows[i].contains(j) ? 1 : 0;
    }
    total += sum(rows[i]);
  }
  for (int q = 0; q < 4; ++q) EXPECT_NEAR(actual[q], expected[q], 4 * std::sqrt(expected[q]));
  EXPECT_NEAR(total / std::accumulate(actual.begin(), actual.end(), 0.0), 0.5, 0.016);
}

TEST(Gallery, SieveRowsFollowTheirPowerLaw) {
  constexpr int order = 4000;
  const Rows rows = rows_of("sieve", order);
  double total_odds = 0;
  for (int i = 0; i < order; ++i) total_odds += std::pow(i + 32, -0.94);
  for (int first = 0, end = 1; first < order; first = end, end = std::min(4 * end, order)) {
    double expected = 0;
    double ones = 0;
    for (int i = first; i < end; ++i) {
      expected += order * (1 - std::pow(1 - std::pow(i + 32, -0.94) / total_odds, 53));
      ones += sum(rows[i]);
    }
    EXPECT_NEAR(ones, expected, 4 * std::sqrt(expected)) << "from row " << first;
  }
}

TEST(Gallery, ThreadsChangeNothing) {
  for (const std::string& name : kl::gallery_names()) {
    const auto one = kl::gallery<std::complex<double>>(name, small_size(name), kl::Executor::cpu(1));
    const auto five = kl::gallery<std::complex<double>>(name, small_size(name), kl::Executor::cpu(5));
    EXPECT_EQ(one.row_offsets().to_vector(), five.row_offsets().to_vector()) << name;
    EXPECT_EQ(one.columns().to_vector(), five.columns().to_vector()) << name;
    EXPECT_EQ(one.values().to_vector(), five.values().to_vector()) << name;
  }
}

SCALAR_TEST(Gallery, EveryTypeAndExecutorGetsTheSameMatrix) {
  const auto plain = kl::gallery<double>("convection7", 5, kl::Executor::cpu());
  const auto A = kl::gallery<T, std::int64_t>("convection7", 5, exec);
  EXPECT_TRUE(A.executor() == exec);
  EXPECT_TRUE(std::ranges::equal(A.row_offsets().to_vector(), plain.row_offsets().to_vector()));
  EXPECT_TRUE(std::ranges::equal(A.columns().to_vector(), plain.columns().to_vector()));
  const auto round = [](double value) { return T(static_cast<kl::Real<T>>(value)); };
  EXPECT_TRUE(std::ranges::equal(A.values().to_vector(), plain.values().to_vector(), {}, {}, round));
}

TEST(Gallery, RefusesWhatCannotBeMade) {
  const auto cpu = kl::Executor::cpu();
  EXPECT_ERROR(kl::gallery<double>("laplace", 5, cpu), kl::InvalidArgument, "\"laplace\"; its names are diffusion5, ");
  EXPECT_ERROR(kl::gallery<double>("mesh", 999, cpu), kl::InvalidArgument, "at least 1000");
  EXPECT_ERROR(kl::gallery_coordinates<double>("block3", 5, cpu), kl::InvalidArgument, "has no coordinates");
  EXPECT_ERROR(kl::gallery_coordinates<double>("elasticity", 0, cpu), kl::InvalidArgument, "too small");
  EXPECT_ERROR(kl::gallery<double>("rmat", 64, cpu), kl::InvalidArgument, "logarithm");
  EXPECT_ERROR(kl::gallery<double>("diffusion7", 675, cpu), kl::InvalidArgument, "std::int64_t indices");
  for (const std::string& name : kl::gallery_names()) {
    EXPECT_ERROR(kl::gallery<std::complex<double>>(name, 0, cpu), kl::InvalidArgument, "too small");
    EXPECT_ERROR(kl::gallery<std::complex<double>>(name, -3, cpu), kl::InvalidArgument, "too small");
    EXPECT_ERROR((kl::gallery<std::complex<double>, std::int64_t>(name, std::numeric_limits<std::int64_t>::max(), cpu)),
                 kl::InvalidArgument, "too large");
  }
}

TEST(Gallery, RefusesWhatExceedsMemory) {
  EXPECT_ERROR((kl::gallery<std::complex<double>, std::int64_t>("block3", 890, kl::Executor::cpu())), kl::OutOfMemory,
               "gallery:block3:890 needs about 6");  // terabytes
}

}  // namespace
