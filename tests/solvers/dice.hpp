#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>

#include "support/numbers.hpp"

namespace krylith::test {

/// The standard fixes its engines' numbers, but not its distributions'.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(engine_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  double power_of_two(int exponent) { return std::ldexp(1.0, static_cast<int>(below(2 * exponent + 1)) - exponent); }

  template <class Choices>
  auto among(const Choices& choices) {
    return choices[below(std::ssize(choices))];
  }

  /// Whole numbers cancel exactly, and so lead to true breakdowns.
  Number number(bool whole) {
    const auto part = [&] {
      return whole ? static_cast<double>(below(5) - 2) : std::ldexp(static_cast<double>(engine_()), -63) - 1;
    };
    return {part(), part()};
  }

 private:
  std::mt19937_64 engine_;
};

/// compute-sanitizer is too slow for all the systems.
inline unsigned count_to_run(unsigned all) { return std::getenv("KRYLITH_FEW_SYSTEMS") == nullptr ? all : all / 25; }

}  // namespace krylith::test
