#include "gallery/point_cloud.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "core/cpu/chunks.hpp"
#include "gallery/buckets.hpp"
#include "gallery/random.hpp"

namespace krylith::detail {
namespace {

/// A Morton code holds x in every third bit from bit 0, y from bit 1 and z from bit 2.
constexpr std::uint64_t every_third_bit = 0x1249249249249249U;

std::uint64_t spread(std::uint64_t coordinate) {
  std::uint64_t code = 0;
  for (unsigned bit = 0; (coordinate >> bit) != 0; ++bit) code |= ((coordinate >> bit) & 1U) << (3 * bit);
  return code;
}

/// spread(c + 1) from spread(c): the carry runs through the gaps once they are filled.
std::uint64_t next_spread(std::uint64_t code) { return ((code | ~every_third_bit) + 1) & every_third_bit; }

std::int32_t gather(std::uint64_t code) {
  std::uint64_t coordinate = 0;
  for (unsigned bit = 0; bit < PointCloud::coordinate_bits; ++bit) coordinate |= ((code >> (3 * bit)) & 1U) << bit;
  return static_cast<std::int32_t>(coordinate);
}

std::int64_t squared_distance(const PointCloud::Point& p, const PointCloud::Point& q) {
  const auto square = [](std::int64_t difference) { return difference * difference; };
  return square(p[0] - q[0]) + square(p[1] - q[1]) + square(p[2] - q[2]);
}

/// The deepest grid that averages at least two points a cell.
int grid_levels(std::int64_t count) { return (static_cast<int>(std::bit_width<std::uint64_t>(count)) - 2) / 3; }

/// The radius of a ball that holds `wanted` of the points on average.
std::int64_t radius_holding(double wanted, std::int64_t count) {
  return std::llround(PointCloud::side * std::cbrt(wanted / static_cast<double>(count) * 3 / (4 * std::numbers::pi)));
}

}  // namespace

PointCloud::PointCloud(const Executor& host, std::int64_t count)
    : levels_(grid_levels(count)), first_radius_(radius_holding(1.5 * neighbours, count)), points_(count) {
  // A uniform Morton code is a uniform point, and its leading bits are its cell.
  Buckets<std::uint64_t> cells =
      sort_into_buckets<std::uint64_t>(host, std::int64_t{1} << (3 * levels_), count, [&](std::int64_t i) {
        const std::uint64_t code = random_bits(Sequence::point, i) >> 1U;
        return std::pair(code >> (3 * (coordinate_bits - levels_)), code);
      });
  const std::uint64_t* codes = cells.keys.data();
  cpu::for_each_uneven(host, count, [&](std::int64_t i) {
    points_[i] = {gather(codes[i]), gather(codes[i] >> 1U), gather(codes[i] >> 2U)};
  });
  cell_offsets_ = std::move(cells.offsets);
}

template <class Visit>
void PointCloud::for_each_within(const Point& centre, std::int64_t radius, const Visit& visit) const {
  const auto cell_along = [&](int axis, std::int64_t shift) {
    return spread(std::clamp<std::int64_t>(centre[axis] + shift, 0, side - 1) >> (coordinate_bits - levels_));
  };
  const std::array low{cell_along(0, -radius), cell_along(1, -radius), cell_along(2, -radius)};
  const std::array high{cell_along(0, radius), cell_along(1, radius), cell_along(2, radius)};
  for (std::uint64_t z = low[2]; z <= high[2]; z = next_spread(z)) {
    for (std::uint64_t y = low[1]; y <= high[1]; y = next_spread(y)) {
      for (std::uint64_t x = low[0]; x <= high[0]; x = next_spread(x)) {
        const std::uint64_t cell = x | (y << 1U) | (z << 2U);
        for (std::int64_t j = cell_offsets_[cell]; j < cell_offsets_[cell + 1]; ++j) {
          const std::int64_t distance = squared_distance(centre, points_[j]);
          if (distance <= radius * radius) visit(j, distance);
        }
      }
    }
  }
}

PointCloud::Neighbours PointCloud::nearest(std::int64_t i) const {
  using Candidate = std::pair<std::int64_t, std::int32_t>;
  constexpr Candidate nobody{std::numeric_limits<std::int64_t>::max(), 0};
  std::array<Candidate, neighbours> best;
  best.fill(nobody);
  // A ball that holds enough points holds the nearest ones.
  for (std::int64_t radius = first_radius_; best.back() == nobody; radius += radius / 3) {
    best.fill(nobody);
    for_each_within(points_[i], radius, [&](std::int64_t j, std::int64_t distance) {
      const Candidate candidate{distance, static_cast<std::int32_t>(j)};
      if (j == i || best.back() < candidate) return;
      int rank = neighbours - 1;
      for (; rank > 0 && candidate < best[rank - 1]; --rank) best[rank] = best[rank - 1];
      best[rank] = candidate;
    });
  }
  Neighbours numbers;
  std::ranges::transform(best, numbers.begin(), &Candidate::second);
  return numbers;
}

}  // namespace krylith::detail
