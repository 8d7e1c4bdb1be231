#pragma once

#include "formats/tiles/tiling.hpp"

// The steps that depend on values: which entries share a slot with their mirror image, and what the slots hold.

namespace krylith::detail::tiles {

template <class T>
struct PairRule {
  SortedRows A;
  SortedValues<T> values;
  Mirror mirror;
  double tolerance;

  /// For entry k and its image, or `no_correction` if they can't share a slot. A sum in which terms cancel keeps their
  /// rounding, and the lesser diagonal stands for their size.
  KRYLITH_PORTABLE int correction(std::int32_t k, std::int32_t image) const {
    const T value = values[k];
    const T mirrored = values[image];
    const int exact = correction_for(value, mirrored, mirror);
    if (exact != no_correction || tolerance == 0) return exact;
    const auto diagonal = [&](std::int32_t i) { return size_of(values[A.find(i, i)]); };
    const double size = std::fmax(size_of(value), std::fmin(diagonal(A.columns[k]), diagonal(A.columns[image])));
    return size_of(packed::as_seen(mirror, value) - mirrored) < tolerance * size && is_finite(size) ? 0 : no_correction;
  }
};

/// An entry's partner is its mirror image, or one of these.
inline constexpr std::int32_t unpaired = -1;
inline constexpr std::int32_t left_to_image = -2;

/// Over positions. The longer row keeps a pair, so that a row with many entries isn't added to from all sides.
template <class T>
struct FindPairs {
  TilingView tiling;
  PairRule<T> rule;
  std::int32_t* partners;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t p) const {
    const SortedRows& A = tiling.A;
    const std::int32_t i = tiling.order[p];
    const std::uint32_t tile = tiling.places[i].tile;
    const std::int32_t length = A.offsets[i + 1] - A.offsets[i];
    for (std::int32_t k = A.offsets[i] + team.lane, end = tiling.end(i); k < end; k += team.size) {
      const std::int32_t j = A.columns[k];
      const std::int32_t other_length = A.offsets[j + 1] - A.offsets[j];
      if (tiling.places[j].tile != tile || (other_length == length ? j <= i : other_length > length)) continue;
      const std::int32_t image = A.find(j, i);
      if (image < 0 || rule.correction(k, image) == no_correction) continue;
      partners[k] = image;
      partners[image] = left_to_image;
    }
  }
};

struct Misfits {
  std::int64_t values = 0;  ///< that the storage can't hold
  std::int64_t pairs = 0;

  constexpr void operator+=(Misfits other) {
    values += other.values;
    pairs += other.pairs;
  }
};

/// Over slots. A thread gives up at its first value that doesn't fit.
template <class T, class Values>
struct StoreSlots {
  using Sums = Misfits;
  PairRule<T> rule;
  const std::int32_t* entries;
  const std::int32_t* images;
  Code::Stored* codes;
  Values values;

  KRYLITH_PORTABLE void operator()(std::int64_t slot, Sums& sums) const {
    if (sums.values > 0) return;
    const std::int32_t image = images[slot];
    const int correction = image >= 0 ? rule.correction(entries[slot], image) : 0;
    sums.values += values.store(slot, rule.values[entries[slot]]) ? 0 : 1;
    if (correction == no_correction) {
      ++sums.pairs;
    } else if (image >= 0) {
      codes[slot] = Code::of(Code(codes[slot]).column(), Code::twice + correction);
    }
  }
};

/// Over slots: the reverse.
template <class T>
struct LoadSlots {
  LayoutView layout;
  const std::int32_t* entries;
  const std::int32_t* images;
  packed::AnyValues<T> values;
  T* to;

  KRYLITH_PORTABLE void operator()(std::int64_t slot) const {
    if (entries[slot] < 0) return;
    const T value = values.visit([&](const auto& typed) -> T { return typed[slot]; });
    const Code code(layout.codes[slot]);
    to[entries[slot]] = value;
    if (code.has_mirror()) to[images[slot]] = mirror_image(value, code.correction(), layout.mirror);
  }
};

}  // namespace krylith::detail::tiles
