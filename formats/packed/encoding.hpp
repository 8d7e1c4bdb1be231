#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/loops/indices.hpp"
#include "formats/packed/remainder.hpp"
#include "formats/packed/sample.hpp"
#include "formats/packed/values.hpp"

// The structure of a packed matrix, and the rule that chooses it. Neither depends on the scalar type.

namespace krylith::detail::packed {

/// What a product pays for an entry, in bytes read.
struct Prices {
  double value;

  double csr_entry() const { return value + sizeof(std::int32_t); }

  /// One that is held apart also pays for a second visit to its row.
  double remainder_entry() const { return 2 * csr_entry(); }

  /// Blocks never get much below this.
  double unbeatable() const { return value + 1; }

  /// A mirror image comes from the cache.
  double mirrored_value() const { return value / 4; }
};

/// A layout, with the arrays that it points into.
struct Regular {
  AnyLayout layout;
  std::vector<std::variant<Indices, Array<std::uint8_t>>> arrays;

  std::int64_t index_bytes() const { return bytes_in(arrays); }
};

/// The entries that have no slot in the layout.
struct Remainder {
  Indices rows;  ///< those that have any
  Array<RemainderMarks> marks;

  /// A row for each of those. Its sources are the entries' numbers in the CanonicalPattern.
  CsrPattern32 pattern;
};

struct Encoding {
  Regular regular;
  Remainder remainder;
};

/// The diagonals that are worth storing, and the price of an entry with them.
struct DiagonalPlan {
  std::vector<std::int32_t> offsets;
  Mirror mirror;
  double price;
};

DiagonalPlan plan_diagonals(const CsrPattern32& pattern, const Sample& sample, Prices prices);

/// How clustered tiles would pair the entries, and the price of an entry if the rows do form clusters.
struct TilePlan {
  Mirror mirror;
  double price;
};

TilePlan plan_tiles(const CsrPattern32& pattern, const Sample& sample, Prices prices);

double price_in_csr(const CsrPattern32& pattern, Prices prices);

/// Diagonals or sliced blocks, if an entry then costs less than `limit`. The matrix must have entries.
std::optional<Encoding> choose_encoding(const CanonicalPattern& source, const Sample& sample,
                                        const DiagonalPlan& diagonals, Prices prices, double limit);

/// Whether diagonals save most of the bytes of CSR's indices. They alone also save its gathers, and so gain within the
/// cache.
bool gain_much(const DiagonalPlan& diagonals, Prices prices);

/// The rows that are too long for a tile.
Remainder find_hubs(const CanonicalPattern& source);

// The parts of Packed::describe.
std::string name_of(std::string_view layout, Mirror mirror, Storage storage);
std::string held_apart(std::int64_t entries);
std::string name_of(const AnyLayout& layout, Storage storage);
std::string reason_for(const Encoding& encoding);

}  // namespace krylith::detail::packed
