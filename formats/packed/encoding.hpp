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
struct Remainder {
  Indices rows;                 ///< those that have any
  Array<RemainderMarks> marks;  ///< only on a GPU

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

/// Nothing if CSR is the cheapest. The matrix must have entries.
std::optional<Encoding> choose_encoding(const CanonicalPattern& source, const Sample& sample,
                                        const DiagonalPlan& diagonals, Prices prices);

/// Whether diagonals save most of the bytes of CSR's indices. They alone also save its gathers, and so gain within the
/// cache.
bool gain_much(const DiagonalPlan& diagonals, Prices prices);

// The parts of Packed::describe.
std::string name_of(const AnyLayout& layout, Storage storage);
std::string reason_for(const Encoding& encoding);

}  // namespace krylith::detail::packed
