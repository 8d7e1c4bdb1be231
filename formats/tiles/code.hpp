#pragma once

#include <bit>
#include <cstdint>

#include "formats/packed/layouts.hpp"
#include "formats/packed/values.hpp"

// What a tile keeps beside each value.

namespace krylith::detail::tiles {

/// Assemblers add up a_ij and a_ji in different orders, so the two often differ by a few units in the last place.
inline constexpr int largest_correction = 2;

/// A column of the tile, and how the value is used. All zeros is padding: column 0 is a dummy, whose x is 0.
class Code {
 public:
  using Stored = std::uint16_t;

  /// The kinds around `twice` add a correction. A row starts with a slot that holds its diagonal, or that is bare.
  enum Kind : std::uint32_t { once, twice = 1 + largest_correction, diagonal_start = 2 * twice, bare_start };

  static constexpr int kind_bits = 3;
  static constexpr int last_column = (1 << (16 - kind_bits)) - 1;

  constexpr explicit Code(std::uint32_t stored) : bits_(stored) {}
  static constexpr Stored of(std::uint32_t column, std::uint32_t kind) {
    return static_cast<Stored>(column << kind_bits | kind);
  }

  constexpr std::uint32_t column() const { return bits_ >> kind_bits; }
  constexpr std::uint32_t kind() const { return bits_ & ((1U << kind_bits) - 1); }

  constexpr bool starts_row() const { return kind() >= diagonal_start; }
  constexpr bool has_mirror() const { return kind() != once && !starts_row(); }
  constexpr int correction() const { return static_cast<int>(kind() - twice); }

 private:
  std::uint32_t bits_;  ///< a GPU has no narrower arithmetic
};

template <class R>
KRYLITH_PORTABLE R moved_by_last_places(R value, int places) {
  using Bits = packed::BitsOf<R>;
  return std::bit_cast<R>(std::bit_cast<Bits>(value) + static_cast<Bits>(places));
}

/// a_ji, from a_ij. Corrections of 1 move a complex number's real part, and those of 2 its imaginary part, by one
/// place.
template <class T>
KRYLITH_PORTABLE T mirror_image(T value, int correction, [[maybe_unused]] Mirror mirror) {
  if constexpr (is_complex<T>) {
    const T moved{moved_by_last_places(value.re, correction % 2), moved_by_last_places(value.im, correction / 2)};
    return packed::as_seen(mirror, moved);
  } else {
    return moved_by_last_places(value, correction);
  }
}

inline constexpr int no_correction = largest_correction + 1;

/// The one that turns `value` into `image`, or else `no_correction`.
template <class T>
KRYLITH_PORTABLE int correction_for(T value, T image, Mirror mirror) {
  if (packed::as_seen(mirror, value) == image) return 0;
  int correction = -largest_correction;
  while (correction < no_correction && mirror_image(value, correction, mirror) != image) ++correction;
  return correction;
}

}  // namespace krylith::detail::tiles
