#pragma once

#include <optional>

#include "core/loops/shared_words.hpp"
#include "core/numbers/hash.hpp"
#include "core/numbers/sums.hpp"
#include "formats/packed/encoding.hpp"

// On a power law a GPU waits for x, not for the matrix: it can fetch only so many scattered numbers a second from its
// cache. A few columns hold much of such a matrix, and their part of x fits in shared memory.

namespace krylith::detail::packed {

struct HotColumns {
  Indices list;
  Indices coded;  ///< the matrix's columns, with ~k in the place of list[k]
  double share;   ///< of the entries
};

/// The `count` most used columns, if they hold enough of the entries to repay loading them.
std::optional<HotColumns> find_hot_columns(const CsrPattern32& pattern, std::int64_t count);

/// Over samples of the entries.
struct CountUses {
  const std::int32_t* columns;
  std::int64_t entries;
  std::int32_t* uses;

  KRYLITH_PORTABLE void operator()(std::int64_t sample) const { add_shared(uses[columns[mix(sample) % entries]], 1); }
};

/// Over columns. It turns their uses into grades, the best first.
struct GradeColumns {
  static constexpr int grades = 256;
  std::int32_t* uses;

  constexpr void operator()(std::int64_t j) const { uses[j] = uses[j] < grades ? grades - 1 - uses[j] : 0; }
};

/// Over the list of hot columns.
struct MarkHot {
  const std::int32_t* list;
  std::int32_t* codes;

  constexpr void operator()(std::int64_t k) const { codes[list[k]] = ~static_cast<std::int32_t>(k); }
};

/// Over entries. It counts the hot ones.
struct CodeColumns {
  using Sums = Total;
  const std::int32_t* columns;
  const std::int32_t* codes;
  std::int32_t* coded;

  constexpr void operator()(std::int64_t k, Sums& sums) const {
    const std::int32_t code = codes[columns[k]];
    coded[k] = code < 0 ? code : columns[k];
    sums.value += code < 0;
  }
};

}  // namespace krylith::detail::packed
