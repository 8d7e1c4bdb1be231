#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/cpu/chunks.hpp"
#include "gallery/buckets.hpp"
#include "gallery/generators.hpp"
#include "gallery/point_cloud.hpp"
#include "gallery/random.hpp"

namespace krylith::detail {
namespace {

/// The points that lie in the range, or have one of their nearest there.
std::vector<std::int32_t> points_touching(const Executor& host, const PointCloud& cloud, RowRange range) {
  const auto is_within = [&](std::int64_t i) { return range.contains(i); };
  std::vector<std::int32_t> points(range.order);
  cpu::for_each_uneven(host, range.order, [&](std::int64_t i) {
    points[i] = is_within(i) || std::ranges::any_of(cloud.nearest(i), is_within) ? static_cast<std::int32_t>(i) : -1;
  });
  std::erase(points, -1);
  return points;
}

/// The diagonal, and an entry each way between every point and each of its nearest.
HostMatrix join_nearest(const Executor& host, const PointCloud& cloud, RowRange range) {
  const std::vector<std::int32_t> touching = points_touching(host, cloud, range);
  const std::int64_t points = std::ssize(touching);
  auto storage = Array<PointCloud::Neighbours>::uninitialized(host, points);
  PointCloud::Neighbours* nearest = storage.data();
  cpu::for_each_uneven(host, points, [&](std::int64_t k) { nearest[k] = cloud.nearest(touching[k]); });

  constexpr std::int64_t per_point = 2 * PointCloud::neighbours + 1;
  return with_entries_at(host, range, per_point * points, [&](std::int64_t position) {
    const std::int32_t i = touching[position / per_point];
    const std::int64_t slot = position % per_point;
    const std::int32_t j = slot == per_point - 1 ? i : nearest[position / per_point][slot / 2];
    return slot % 2 == 0 ? std::pair(i, j) : std::pair(j, i);
  });
}

bool is_near_wall(const PointCloud::Point& point) {
  return std::ranges::any_of(point, [](std::int32_t coordinate) {
    return std::min(coordinate, PointCloud::side - coordinate) < 0.01 * PointCloud::side;
  });
}

}  // namespace

HostMatrix mesh(const Executor& host, std::int64_t points, Part part) {
  const PointCloud cloud(host, points);
  const std::vector<double> k = random_coefficients(host, 0, points);
  HostMatrix A = join_nearest(host, cloud, part.of(points));
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    double diagonal = is_near_wall(cloud[i]) ? 1 : 0;
    for (std::size_t slot = 0; slot < row.columns.size(); ++slot) {
      if (row.columns[slot] == i) continue;
      row.values[slot] = -edge_weight(k[i], k[row.columns[slot]]);
      diagonal -= row.values[slot];
    }
    row.values[std::ranges::find(row.columns, i) - row.columns.begin()] = diagonal;
  });
  return A;
}

}  // namespace krylith::detail
