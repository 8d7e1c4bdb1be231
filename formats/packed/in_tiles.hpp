#pragma once

#include "formats/conversion/canonical.hpp"
#include "formats/packed/narrow_values.hpp"
#include "formats/packed/packed_impl.hpp"

namespace krylith::detail::packed {

/// A solver checks its residual against the matrix itself, so its copy may pair entries that differ only by rounding.
/// New values then keep their pairs, where those of an exact copy are apt to outgrow a correction.
enum class Pairing { exact, to_rounding };

struct TileOptions {
  Mirror mirror;
  Pairing pairing = Pairing::exact;
  Room room = Room::as_needed;
};

/// A square matrix in clustered tiles, or null unless its rows form compact clusters.
template <Scalar T>
PackedPtr<Native<T>> in_tiles(const Sparse<T>& A, const CanonicalPattern& source, TileOptions options);

}  // namespace krylith::detail::packed
