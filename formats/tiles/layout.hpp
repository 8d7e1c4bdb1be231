#pragma once

#include <array>

#include "formats/conversion/pattern.hpp"
#include "formats/tiles/code.hpp"

// A tile is a cluster of some thousand rows, whose parts of x and y fit a GPU's shared memory or a CPU's nearest
// caches. Its columns are numbered from 1: first its own rows, and then its halo. A pair of mirror images within it is
// stored once, and adds to both of their rows.
//
// On a GPU, a tile's slots are a list of rows, cut into a stream for each thread. A row has a start, its pairs and its
// other entries, and a step reads one slot of every stream. On the CPU, they are slices of a few rows of equal length:
// first those of the pairs, and then those of the other entries.

namespace krylith::detail::tiles {

struct Tile {
  std::int64_t first_slot;
  std::int32_t first_row;  ///< the number of rows in the tiles before
  std::int32_t first_id;
  std::int32_t rows;
  std::int32_t columns;

  std::int32_t steps = 0;  ///< of its longest stream
  std::int32_t turns = 0;  ///< no row lies in more streams

  std::int32_t first_slice = 0;
  std::int32_t slices_of_pairs = 0;
  std::int32_t slices = 0;

  /// Of its x and its y, each with a dummy.
  constexpr std::int32_t vector_entries() const { return 2 + columns + rows; }
};

inline constexpr int streams_a_tile = 512;

/// Streams are interleaved by so many slots, which a thread loads at once.
inline constexpr int steps_a_load = 2;

constexpr std::int64_t slot_in_tile(int stream, std::int64_t step) {
  return (step / steps_a_load * streams_a_tile + stream) * steps_a_load + step % steps_a_load;
}

struct Stream {
  std::uint32_t row : 16 - Code::kind_bits;  ///< the first; 0 if it is empty
  std::uint32_t loads : 16 + Code::kind_bits;
};

inline constexpr int rows_a_slice = 4;

/// Its rows are interleaved.
struct Slice {
  std::array<std::uint16_t, rows_a_slice> rows;  ///< 0 where it has none
  std::uint16_t length;
};

/// A Layout as kernels see it.
struct LayoutView {
  std::int32_t count;
  std::int32_t most_vector_entries;
  const Tile* tiles;
  const std::int32_t* ids;
  const Code::Stored* codes;
  const Stream* streams;
  const Slice* slices;
  Mirror mirror;
};

struct Layout {
  Array<Tile> tiles;
  std::int32_t most_vector_entries;
  Indices ids;  ///< the matrix's number for each column of each tile
  Mirror mirror;

  // One of these is empty.
  Array<Stream> streams;
  Array<Slice> slices;

  // For each slot.
  Array<Code::Stored> codes;
  Indices entries;  ///< or -1
  Indices images;   ///< the entry's mirror image, or -1

  LayoutView view() const {
    return {static_cast<std::int32_t>(tiles.size()),
            most_vector_entries,
            tiles.data(),
            ids.data(),
            codes.data(),
            streams.data(),
            slices.data(),
            mirror};
  }
};

}  // namespace krylith::detail::tiles
