#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "core/loops/indices.hpp"
#include "formats/packed/odd/odd_marks.hpp"
#include "formats/packed/sample.hpp"

// The structure of a packed matrix, and the rule that chooses it. Neither depends on the scalar type.

namespace krylith::detail::packed {

/// What a product pays for an entry, in bytes read.
struct Prices {
  double value;

  double csr_entry() const { return value + sizeof(std::int32_t); }

  /// One that is held apart also pays for a second visit to its row.
  double odd_entry() const { return 2 * csr_entry(); }

  /// No layout with column indices gets much below this.
  double unbeatable() const { return value + 1; }

  /// A mirror image comes from the cache.
  double mirrored_value() const { return value / 4; }
};

/// A layout, with the arrays that it points into.
struct Regular {
  AnyLayout layout;
  std::vector<std::variant<Indices, Array<std::uint16_t>, Array<std::uint8_t>>> arrays;

  std::int64_t index_bytes() const { return bytes_in(arrays); }
};

/// The entries that have no slot in the layout.
struct Odd {
  Indices rows;           ///< those that have any
  Array<OddMarks> marks;  ///< only on a GPU

  /// A row for each of those. Its sources are the entries' numbers in the CanonicalPattern.
  CsrPattern32 pattern;
};

struct Encoding {
  Regular regular;
  Odd odd;
};

/// The diagonals that are worth storing, and the price of an entry with them.
struct DiagonalPlan {
  std::vector<std::int32_t> offsets;
  Mirror mirror;
  double price;
};

/// Nothing if CSR is the cheapest. The matrix must have entries.
std::optional<Encoding> choose_encoding(const CanonicalPattern& source, const Sample& sample,
                                        const DiagonalPlan& diagonals, Prices prices);

/// Whether diagonals save most of the bytes of CSR's indices. They alone also save its gathers, and so gain within the
/// cache.
bool gain_much(const DiagonalPlan& diagonals, Prices prices);

DiagonalPlan plan_diagonals(const CsrPattern32& pattern, const Sample& sample, Prices prices);
Regular make_diagonals(const CsrPattern32& pattern, const DiagonalPlan& plan);

/// The price of an entry in tiles with 16-bit columns, before padding.
double price_local_tiles(const CsrPattern32& pattern, const Sample& sample, Prices prices);

/// Nothing if the padding would outgrow 32-bit offsets. `blocks` is the pattern of `pattern`'s b x b blocks.
template <class Column>
std::optional<Regular> make_tiles(const CsrPattern32& pattern, const CsrPattern32& blocks, int b);

Odd find_odd(const CanonicalPattern& source, const AnyLayout& layout);

}  // namespace krylith::detail::packed
