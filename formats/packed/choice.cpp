#include <algorithm>

#include "formats/conversion/blocks.hpp"
#include "formats/packed/encoding.hpp"

namespace krylith::detail::packed {
namespace {

/// The layout whose estimated price is the lowest, if that is below `limit`.
std::optional<Regular> make_cheapest(const CsrPattern32& pattern, const Sample& sample, const DiagonalPlan& diagonals,
                                     Prices prices, double limit) {
  // Looking for blocks takes a pass over the matrix.
  if (diagonals.price <= prices.unbeatable()) return make_diagonals(pattern, diagonals);

  const double local_tiles = price_local_tiles(pattern, sample, prices);
  const Indices rows = row_indices(pattern);
  const BlockChoice blocks =
      choose_block_size(pattern, rows, static_cast<std::size_t>(prices.value), std::ssize(sample));
  const double lowest = std::min({diagonals.price, local_tiles, blocks.bytes_an_entry});
  if (lowest >= limit) return std::nullopt;
  if (lowest == diagonals.price) return make_diagonals(pattern, diagonals);
  if (lowest == local_tiles) return make_tiles<std::uint16_t>(pattern, pattern, 1);
  return make_tiles<std::int32_t>(pattern, find_blocks(pattern, rows, blocks.size), blocks.size);
}

/// What the whole matrix costs, now that the padding and the odd entries are known.
double price_of(const Encoding& encoding, Prices prices) {
  return static_cast<double>(slots_of(encoding.regular.layout)) * prices.value +
         static_cast<double>(encoding.regular.index_bytes()) +
         static_cast<double>(encoding.odd.pattern.nnz()) * prices.odd_entry();
}

}  // namespace

bool gain_much(const DiagonalPlan& diagonals, Prices prices) { return diagonals.price < prices.csr_entry() - 2.5; }

std::optional<Encoding> choose_encoding(const CanonicalPattern& source, const Sample& sample,
                                        const DiagonalPlan& diagonals, Prices prices) {
  const CsrPattern32& pattern = source.pattern();
  const auto nnz = static_cast<double>(pattern.nnz());
  const double in_csr = nnz * prices.csr_entry() + static_cast<double>(pattern.rows) * sizeof(std::int32_t);
  if (const std::optional<Regular> regular = make_cheapest(pattern, sample, diagonals, prices, in_csr / nnz)) {
    Encoding encoding{*regular, find_odd(source, regular->layout)};
    const bool holds_most = 2 * encoding.odd.pattern.nnz() < pattern.nnz();
    if (holds_most && price_of(encoding, prices) < in_csr) return encoding;
  }
  return std::nullopt;
}

}  // namespace krylith::detail::packed
