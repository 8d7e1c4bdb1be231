#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "core/cpu/chunks.hpp"
#include "core/numbers/hash.hpp"
#include "krylith/executor.hpp"

namespace krylith::detail {

/// The gallery's independent sequences of random numbers. Renumbering one changes the matrices.
enum class Sequence : std::uint8_t {
  radius,
  angle,
  point,
  edge,
  edge_value,
  factor,
  jitter,
  pressure,
  conductance,
  pad,
  via,
  link
};

inline std::uint64_t random_bits(Sequence sequence, std::int64_t counter) {
  return hash(static_cast<std::uint64_t>(sequence), counter);
}

/// Uniform in (0, 1].
inline double random_fraction(Sequence sequence, std::int64_t counter) {
  return 1 - to_unit_interval(random_bits(sequence, counter));
}

/// k = exp(z) for the cells from `first` to before `end`, with z standard normal by the Box-Muller transform.
inline std::vector<double> random_coefficients(const Executor& host, std::int64_t first, std::int64_t end) {
  std::vector<double> k(end - first);
  cpu::for_each_uneven(host, end - first, [&](std::int64_t i) {
    const std::int64_t cell = first + i;
    const double radius = std::sqrt(-2 * std::log(random_fraction(Sequence::radius, cell)));
    k[i] = std::exp(radius * std::cos(2 * std::numbers::pi * random_fraction(Sequence::angle, cell)));
  });
  return k;
}

/// The harmonic mean. Swapping the cells changes no bit, so the matrices are exactly symmetric.
inline double edge_weight(double k_i, double k_j) { return 2 * (k_i * k_j) / (k_i + k_j); }

}  // namespace krylith::detail
