#include "ordering/scales.hpp"

namespace krylith::detail::factor {
namespace {

/// Divides each scale by the root of its largest entry. Returns whether all those were near 1.
bool take_roots(std::vector<double>& scales, const std::vector<double>& largest) {
  bool near_one = true;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    if (largest[i] == 0) continue;
    scales[i] = std::clamp(scales[i] / std::sqrt(largest[i]), 0x1p-600, 0x1p600);
    near_one &= largest[i] > 0.8 && largest[i] < 1.25;
  }
  return near_one;
}

}  // namespace

void equilibrate(const HostRows<double>& sizes, Scales& scales) {
  constexpr int most_sweeps = 16;  // each halves the exponents that are left
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    std::vector<double> in_row(sizes.rows());
    std::vector<double> in_column(sizes.rows());
    for (std::int32_t i = 0; i < sizes.rows(); ++i) {
      sizes.for_each_in(i, [&](std::int32_t j, double size) {
        in_row[i] = std::max(in_row[i], scales.applied(i, j, size));
        in_column[j] = std::max(in_column[j], scales.applied(i, j, size));
      });
    }
    const bool rows_are_done = take_roots(scales.of_rows, in_row);
    if (take_roots(scales.of_columns, in_column) && rows_are_done) return;
  }
}

}  // namespace krylith::detail::factor
