#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "gallery/generators.hpp"
#include "gallery/random.hpp"

namespace krylith::detail {
namespace {

/// Water and oil in a five-spot pattern, partway through a flood. SI units are kept, because they are what makes the
/// columns of pressures many decades smaller than those of saturations.
class Waterflood {
 public:
  Waterflood(const Executor& host, std::int64_t side)
      : side_(side), k_(random_coefficients(host, 0, side * side * side + side)) {}

  /// Calls `emit(column, value)` in order, for the derivatives of a phase's balance in a cell. Phase 0 is water.
  template <class Emit>
  void differentiate(std::int64_t cell, std::int64_t phase, const Emit& emit) const {
    const State here = state(cell, phase);
    const std::array strides{std::int64_t{1}, side_, side_ * side_};
    double by_pressure = pore_rate * compressibility * here.saturation;
    double by_saturation = phase == 0 ? pore_rate : -pore_rate;

    // Wells hold their own pressure. The injector's water enters whatever the saturation.
    const std::int64_t x = cell % side_;
    const std::int64_t y = cell / side_ % side_;
    const double well_index = 3 * here.permeability;
    if (x == side_ / 2 && y == side_ / 2) {
      if (phase == 0) by_pressure += well_index / viscosities[0];
    } else if ((x == 0 || x == side_ - 1) && (y == 0 || y == side_ - 1)) {
      by_pressure += well_index * here.mobility;
      by_saturation += well_index * here.mobility_slope * drawdown;
    }

    struct Face {
      std::int64_t cell = -1;
      double by_pressure = 0;
      double by_saturation = 0;
      bool is_inflow = false;
    };
    std::array<Face, 6> faces;  // in the order of their cells
    for (int f = 0; f < 6; ++f) {
      const int axis = f < 3 ? 2 - f : f - 3;
      if (cell / strides[axis] % side_ == (f < 3 ? 0 : side_ - 1)) continue;
      const std::int64_t other = f < 3 ? cell - strides[axis] : cell + strides[axis];
      const State there = state(other, phase);
      const double transmissibility = face_factors[axis] * edge_weight(here.permeability, there.permeability);
      const bool is_inflow = there.pressure > here.pressure;
      const State& upwind = is_inflow ? there : here;
      const double slope = transmissibility * upwind.mobility_slope * (here.pressure - there.pressure);
      faces[f] = {other, -transmissibility * upwind.mobility, slope, is_inflow};
      by_pressure -= faces[f].by_pressure;
      if (!is_inflow) by_saturation += slope;
    }

    for (int f = 0; f < 6; ++f) {
      if (f == 3) {
        emit(2 * cell, by_pressure);
        emit(2 * cell + 1, by_saturation);
      }
      if (faces[f].cell >= 0) emit(2 * faces[f].cell, faces[f].by_pressure);
      if (faces[f].is_inflow) emit(2 * faces[f].cell + 1, faces[f].by_saturation);
    }
  }

 private:
  // Cells are 10 x 10 x 2 m, and a tenth as permeable vertically. A face's factor is that times area over distance.
  static constexpr std::array face_factors{2.0, 2.0, 5.0};
  static constexpr double pore_rate = 0.25 * 200 / (20 * 86400);  // porosity times volume, over a step of 20 days
  static constexpr double compressibility = 1e-9;
  static constexpr std::array viscosities{5e-4, 4e-3};
  static constexpr double drawdown = 1e6;

  struct State {
    double permeability, pressure, saturation, mobility;
    double mobility_slope;  ///< by the water's saturation
  };

  State state(std::int64_t cell, std::int64_t phase) const {
    const auto from_injector = [&](std::int64_t i) {
      const std::int64_t cells = i % side_ - side_ / 2;
      return static_cast<double>(cells) / static_cast<double>(side_);
    };
    const double x = from_injector(cell);
    const double y = from_injector(cell / side_);
    const double distance = std::sqrt(x * x + y * y);
    // The noise sends flow across every face, some of it against the trend.
    const double noise = random_fraction(Sequence::pressure, cell) - 0.5;
    const double pressure = 3e7 - 1e7 * (distance + noise / static_cast<double>(side_));
    const double water = std::clamp(0.85 - 1.5 * distance + 0.1 * noise, 0.05, 0.95);
    const double s = phase == 0 ? water : 1 - water;
    const double layer = k_[side_ * side_ * side_ + cell / (side_ * side_)];
    return {1e-13 * layer * k_[cell] * k_[cell], pressure, s, s * s / viscosities[phase],
            (phase == 0 ? 2 : -2) * s / viscosities[phase]};
  }

  std::int64_t side_;
  std::vector<double> k_;  ///< for each cell, and then for each layer
};

}  // namespace

HostMatrix reservoir(const Executor& host, std::int64_t side, Part part) {
  const Waterflood flood(host, side);
  HostMatrix A = HostMatrix::with_row_lengths(host, part.of(side * side * side).times(2), [&](std::int64_t i) {
    std::int64_t length = 0;
    flood.differentiate(i / 2, i % 2, [&](std::int64_t, double) { ++length; });
    return length;
  });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    std::size_t slot = 0;
    flood.differentiate(i / 2, i % 2, [&](std::int64_t column, double value) {
      row.columns[slot] = static_cast<std::int32_t>(column);
      row.values[slot++] = value;
    });
  });
  return A;
}

}  // namespace krylith::detail
