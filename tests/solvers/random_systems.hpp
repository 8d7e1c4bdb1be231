#pragma once

#include <string>

#include "krylith/solve_options.hpp"
#include "support/matrices.hpp"

namespace krylith::test {

/// A problem and a way to solve it, neither chosen to suit the other.
struct RandomSystem {
  std::string description;
  Matrix A;
  Numbers b;
  Numbers guess;
  SolveOptions options;
};

/// Definite, indefinite, nonsymmetric, singular or not square, and often badly scaled. It has about `order` rows and a
/// narrow band, and its numbers lie within 2 to the power of ±`exponent`.
RandomSystem random_system(unsigned seed, std::int64_t order, int exponent);

/// Square, and with real entries that are such powers, each of its own size.
RandomSystem powers_of_two(unsigned seed, std::int64_t order, int exponent);

}  // namespace krylith::test
