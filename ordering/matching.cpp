#include "ordering/matching.hpp"

#include <fmt/format.h>

#include <limits>
#include <queue>
#include <utility>

namespace krylith::detail::factor {
namespace {

/// The assignment of least cost, by shortest augmenting paths. With the duals u and v, c_ij - u_i - v_j is never
/// negative, and it is zero for a matched pair.
class Assignment {
 public:
  static constexpr std::int32_t none = -1;

  explicit Assignment(HostRows<double> costs)
      : costs_(std::move(costs)),
        u_(costs_.rows(), endless),
        v_(costs_.rows(), endless),
        column_of_(costs_.rows(), none),
        row_of_(costs_.rows(), none),
        distance_(costs_.rows(), endless),
        reached_from_(costs_.rows()) {
    for_each_cost([&](std::int32_t i, std::int32_t /*j*/, double c) { u_[i] = std::min(u_[i], c); });
    for_each_cost([&](std::int32_t i, std::int32_t j, double c) { v_[j] = std::min(v_[j], c - u_[i]); });
    for (const bool diagonal_only : {true, false}) {
      for_each_cost([&](std::int32_t i, std::int32_t j, double c) {
        const bool is_free = column_of_[i] == none && row_of_[j] == none;
        if (is_free && (i == j || !diagonal_only) && reduced(i, j, c) < 1e-9) pair(i, j);
      });
    }
    for (std::int32_t i = 0; i < costs_.rows(); ++i) {
      if (column_of_[i] == none) augment(i);
      if (i % 1024 == 1023) interruption_point();
    }
  }

  std::int32_t column_of(std::int32_t i) const { return column_of_[i]; }
  std::int32_t row_of(std::int32_t j) const { return row_of_[j]; }
  double u(std::int32_t i) const { return u_[i]; }
  double v(std::int32_t j) const { return v_[j]; }

 private:
  static constexpr double endless = std::numeric_limits<double>::infinity();

  template <class Visit>
  void for_each_cost(const Visit& visit) const {
    for (std::int32_t i = 0; i < costs_.rows(); ++i)
      costs_.for_each_in(i, [&](std::int32_t j, double c) { visit(i, j, c); });
  }

  double reduced(std::int32_t i, std::int32_t j, double c) const { return std::max(c - u_[i] - v_[j], 0.0); }

  void pair(std::int32_t i, std::int32_t j) {
    column_of_[i] = j;
    row_of_[j] = i;
  }

  /// Dijkstra's search from a row. Returns the nearest free column, if any, and lists the columns that it touched.
  std::int32_t search(std::int32_t start) {
    using Candidate = std::pair<double, std::int32_t>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    std::int32_t nearest = none;
    double bound = endless;
    const auto scan = [&](std::int32_t i, double so_far) {
      costs_.for_each_in(i, [&](std::int32_t j, double c) {
        const double distance = so_far + reduced(i, j, c);
        if (distance >= std::min(distance_[j], bound)) return;
        if (std::exchange(distance_[j], distance) == endless) touched_.push_back(j);
        reached_from_[j] = i;
        if (row_of_[j] != none) return queue.emplace(distance, j);
        nearest = j;
        bound = distance;
      });
    };
    touched_.clear();
    scan(start, 0);
    while (!queue.empty() && queue.top().first < bound) {
      const auto [distance, j] = queue.top();
      queue.pop();
      if (distance == distance_[j]) scan(row_of_[j], distance);
    }
    return nearest;
  }

  void augment(std::int32_t start) {
    const std::int32_t nearest = search(start);
    if (nearest == none) {
      // No later path can lead through these either, so no search need enter them again.
      for (const std::int32_t j : touched_) distance_[j] = -endless;
      return;
    }
    const double length = distance_[nearest];
    u_[start] += length;
    for (const std::int32_t j : touched_) {
      const double slack = length - std::exchange(distance_[j], endless);
      if (slack <= 0) continue;
      v_[j] -= slack;
      u_[row_of_[j]] += slack;
    }
    for (std::int32_t j = nearest; j != none;) {
      const std::int32_t i = reached_from_[j];
      pair(i, std::exchange(j, column_of_[i]));
    }
  }

  HostRows<double> costs_;
  std::vector<double> u_;
  std::vector<double> v_;
  Permutation column_of_;
  Permutation row_of_;
  std::vector<double> distance_;
  std::vector<std::int32_t> reached_from_;
  std::vector<std::int32_t> touched_;
};

HostRows<double> costs_of(const HostRows<double>& sizes, const Scales& scales) {
  HostRows<double> costs;
  for (std::int32_t i = 0; i < sizes.rows(); ++i) {
    sizes.for_each_in(i, [&](std::int32_t j, double size) {
      if (const double cost = -std::log(scales.applied(i, j, size)); std::isfinite(cost)) costs.add(j, cost);
    });
    costs.end_row();
  }
  return costs;
}

}  // namespace

Matching match(const HostRows<double>& sizes, const Scales& scales) {
  constexpr double safe_exponent = 100;  // along a chain of rows, the duals can grow without bound
  const Assignment assignment(costs_of(sizes, scales));
  Matching matching{Permutation(sizes.rows()), {}, scales};
  bool scales_are_safe = true;
  for (std::int32_t i = 0, left = 0; i < sizes.rows(); ++i) {
    matching.scales.of_rows[i] *= std::exp(assignment.u(i));
    matching.scales.of_columns[i] *= std::exp(assignment.v(i));
    scales_are_safe &= std::max(std::abs(assignment.u(i)), std::abs(assignment.v(i))) < safe_exponent;

    matching.column_of_row[i] = assignment.column_of(i);
    if (assignment.column_of(i) != Assignment::none) continue;
    while (assignment.row_of(left) != Assignment::none) ++left;
    matching.column_of_row[i] = left++;
    matching.unmatched.add(i);
  }
  if (!scales_are_safe || matching.unmatched.count > 0) matching.scales = scales;
  return matching;
}

std::string warning_of_unmatched(const Flagged& unmatched, std::int64_t order) {
  return fmt::format(
      "A is structurally singular: its nonzeros allow a rank of at most {} of {}, and row {}, counting from 0, is left "
      "without a pivot",
      order - unmatched.count, order, unmatched.first);
}

}  // namespace krylith::detail::factor
