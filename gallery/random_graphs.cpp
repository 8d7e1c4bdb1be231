#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "gallery/buckets.hpp"
#include "gallery/generators.hpp"
#include "gallery/random.hpp"

namespace krylith::detail {
namespace {

constexpr std::int64_t draws_per_row = 16;

constexpr std::uint64_t threshold(double odds) { return static_cast<std::uint64_t>(odds * 0x1p64); }

/// Descends `scale` times into one of four quadrants, each of which gives a bit of the row and a bit of the column.
std::pair<std::int32_t, std::int32_t> draw_position(std::int64_t scale, std::int64_t draw) {
  const std::uint64_t seed = random_bits(Sequence::edge, draw);
  std::int32_t row = 0;
  std::int32_t column = 0;
  for (std::int64_t level = 0; level < scale; ++level) {
    const std::uint64_t bits = mix(seed + level);
    const int quadrant = static_cast<int>(bits >= threshold(0.57)) + static_cast<int>(bits >= threshold(0.57 + 0.19)) +
                         static_cast<int>(bits >= threshold(0.57 + 0.19 + 0.19));
    row = 2 * row + quadrant / 2;
    column = 2 * column + quadrant % 2;
  }
  return {row, column};
}

}  // namespace

/// R-MAT: Chakrabarti, Zhan and Faloutsos, 2004, with the odds of the Graph500 benchmark.
HostMatrix rmat(const Executor& host, std::int64_t scale, Part part) {
  const std::int64_t order = std::int64_t{1} << scale;
  HostMatrix A = with_entries_at(host, part.of(order), draws_per_row * order,
                                 [&](std::int64_t draw) { return draw_position(scale, draw); });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    for (std::size_t slot = 0; slot < row.columns.size(); ++slot) {
      row.values[slot] = random_fraction(Sequence::edge_value, i * order + row.columns[slot]);
    }
  });
  return A;
}

/// Like the matrix of a number field sieve: a column is a relation, and a row a prime, of which the small divide many.
HostMatrix sieve(const Executor& host, std::int64_t order, Part part) {
  constexpr std::int64_t draws_per_column = 53;
  constexpr double shift = 32;
  constexpr double power = 1 - 0.94;

  // Row i has the odds (i + shift)^-0.94, taken as the integral from half a row before to half a row after.
  const double low = std::pow(shift - 0.5, power);
  const double high = std::pow(static_cast<double>(order) + shift - 0.5, power);
  HostMatrix A = with_entries_at(host, part.of(order), draws_per_column * order, [=](std::int64_t draw) {
    const double level = low + (high - low) * to_unit_interval(random_bits(Sequence::factor, draw));
    const std::int64_t row = std::lround(std::pow(level, 1 / power) - shift);
    return std::pair(std::clamp<std::int64_t>(row, 0, order - 1), static_cast<std::int32_t>(draw / draws_per_column));
  });
  A.for_each_row([](std::int64_t /*i*/, HostMatrix::Row row) { std::ranges::fill(row.values, 1); });
  return A;
}

}  // namespace krylith::detail
