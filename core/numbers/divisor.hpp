#pragma once

#include <bit>
#include <cstdint>

#include "core/portable.hpp"

namespace krylith::detail {

/// Divides by a positive number with a multiplication and a shift (Granlund and Montgomery, 1994).
class Divisor {
 public:
  constexpr explicit Divisor(std::int32_t value)
      : value_(value),
        shift_(31 + std::bit_width<std::uint32_t>(value - 1)),
        multiplier_(static_cast<std::uint32_t>(ceil_div<std::uint64_t>(std::uint64_t{1} << shift_, value))) {}

  constexpr std::int32_t value() const { return value_; }

  /// Of a number that isn't negative.
  constexpr std::int32_t quotient(std::int32_t n) const {
    return static_cast<std::int32_t>(std::uint64_t{static_cast<std::uint32_t>(n)} * multiplier_ >> shift_);
  }
  constexpr std::int32_t remainder(std::int32_t n) const { return n - quotient(n) * value_; }

 private:
  std::int32_t value_;
  std::uint32_t shift_;
  std::uint32_t multiplier_;
};

}  // namespace krylith::detail
