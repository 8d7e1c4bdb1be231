#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "gallery/buckets.hpp"
#include "gallery/generators.hpp"
#include "gallery/random.hpp"

// Like the matrix of a number field sieve: a column is a relation, and a row a prime, of which the small divide many.

namespace krylith::detail {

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
