#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "krylith/executor.hpp"

namespace krylith::detail {

/// Uniform random points in a cube, in Morton order. They lie on a fine lattice, so that distances are exact.
class PointCloud {
 public:
  static constexpr int coordinate_bits = 21;
  static constexpr std::int32_t side = 1 << coordinate_bits;
  static constexpr int neighbours = 13;

  using Point = std::array<std::int32_t, 3>;
  using Neighbours = std::array<std::int32_t, neighbours>;

  /// `count` must exceed `neighbours`.
  PointCloud(const Executor& host, std::int64_t count);

  const Point& operator[](std::int64_t i) const { return points_[i]; }

  /// The points nearest to point i, itself excepted. A tie goes to the lower number.
  Neighbours nearest(std::int64_t i) const;

 private:
  template <class Visit>
  void for_each_within(const Point& centre, std::int64_t radius, const Visit& visit) const;

  int levels_;  ///< The search grid has 2^levels_ cells a side. Morton order keeps each cell's points together.
  std::int64_t first_radius_;
  std::vector<std::int64_t> cell_offsets_;
  std::vector<Point> points_;
};

}  // namespace krylith::detail
