#include "formats/packed/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <set>

#include "formats/conversion/blocks.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/packed/tile_steps.hpp"

namespace krylith::detail::packed {
namespace {

/// Sampled entries that one stored diagonal would serve.
struct Hits {
  std::int32_t offset;
  std::int64_t count = 0;
  bool symmetric = true;
  bool hermitian = true;
};

/// By rising offset. If `folded`, a diagonal below the main one counts towards its mirror image.
std::vector<Hits> count_hits(Sample sample, bool folded) {
  const auto offset_of = [=](const SampledEntry& entry) {
    return folded ? std::abs(entry.column - entry.row) : entry.column - entry.row;
  };
  std::ranges::sort(sample, {}, offset_of);
  std::vector<Hits> diagonals;
  for (const SampledEntry& entry : sample) {
    if (diagonals.empty() || diagonals.back().offset != offset_of(entry)) diagonals.push_back({offset_of(entry)});
    Hits& hits = diagonals.back();
    ++hits.count;
    hits.symmetric &= entry.symmetric;
    hits.hermitian &= entry.hermitian;
  }
  return diagonals;
}

/// Keeps each diagonal that costs less than its entries would in the remainder.
DiagonalPlan plan(const CsrPattern32& pattern, const Sample& sample, Prices prices, bool folded) {
  const double share_of_a_hit = 1 / static_cast<double>(sample.size());
  const double slots_an_entry = static_cast<double>(pattern.rows) / static_cast<double>(pattern.nnz());
  std::set<std::int32_t> offsets;
  double price = 0;
  bool symmetric = folded;
  bool hermitian = folded;
  for (const Hits& hits : count_hits(sample, folded)) {
    const bool is_pair = folded && hits.offset != 0;
    const double stored = slots_an_entry * (prices.value + (is_pair ? prices.mirrored_value() : 0));
    const double apart = static_cast<double>(hits.count) * share_of_a_hit * prices.remainder_entry();
    price += std::min(stored, apart);
    if (apart <= stored) continue;
    offsets.insert({hits.offset, is_pair ? -hits.offset : hits.offset});
    symmetric &= hits.symmetric;
    hermitian &= hits.hermitian;
  }
  const Mirror mirror = symmetric ? Mirror::symmetric : hermitian ? Mirror::hermitian : Mirror::none;
  return {{offsets.begin(), offsets.end()}, offsets.size() > 1 ? mirror : Mirror::none, price};
}

Regular make_diagonals(const CsrPattern32& pattern, const DiagonalPlan& plan) {
  const auto offsets = Indices::from_vector(pattern.executor(), plan.offsets);
  return {DiagonalLayout{pattern.rows, pattern.cols, static_cast<int>(offsets.size()), offsets.data(), plan.mirror},
          {offsets}};
}

/// The price of an entry in tiles with 16-bit columns, before padding.
double price_local_tiles(const CsrPattern32& pattern, const Sample& sample, Prices prices) {
  const LocalTileLayout layout{pattern.rows, pattern.cols, 1};
  const auto reached = std::ranges::count_if(sample, [&](const SampledEntry& entry) {
    const std::int64_t left = layout.first_column(entry.row / tile_height);
    return entry.column >= left && entry.column < left + layout.reach();
  });
  const double share = static_cast<double>(reached) / static_cast<double>(sample.size());
  return share * (prices.value + sizeof(std::uint16_t)) + (1 - share) * prices.remainder_entry();
}

/// Nothing if the padding would outgrow 32-bit offsets. `blocks` is the pattern of `pattern`'s b x b blocks.
template <class Column>
std::optional<Regular> make_tiles(const CsrPattern32& pattern, const CsrPattern32& blocks, int b) {
  const Executor& exec = pattern.executor();
  Reached<Column> reached{rows_of(blocks), {pattern.rows, pattern.cols, b}};
  TileLayout<Column>& layout = reached.layout;
  const std::int64_t block_rows = layout.stored_rows() / b;

  const Indices lengths = tabulated(exec, block_rows, reached);
  auto ranks = Array<std::uint8_t>::uninitialized(exec, block_rows);
  auto slice_sizes = Indices::uninitialized(exec, block_rows / slice_height);
  layout.blocks = reduce(exec, block_rows, RankBlockRows{lengths.data(), ranks.data(), slice_sizes.data()}).value;
  if (layout.blocks > std::numeric_limits<std::int32_t>::max()) return std::nullopt;

  const Indices slice_offsets = prefix_sums(slice_sizes);
  auto columns = Array<Column>::uninitialized(exec, layout.blocks);
  layout.ranks = ranks.data();
  layout.slice_offsets = slice_offsets.data();
  layout.columns = columns.data();
  for_each(exec, block_rows, WriteColumns<Column>{reached, columns.data()});
  return Regular{layout, {ranks, slice_offsets, columns}};
}

Array<RemainderMarks> marks_for(const Indices& remainder_rows, std::int64_t rows) {
  const Executor& exec = remainder_rows.executor();
  const bool wanted = exec.is_gpu() && remainder_rows.size() > 0;
  auto marks =
      Array<RemainderMarks>::uninitialized(exec, wanted ? ceil_div<std::int64_t>(rows, RemainderMarks::span) : 0);
  for_each(exec, marks.size(),
           MarkRemainderRows{remainder_rows.data(), static_cast<std::int32_t>(remainder_rows.size()), marks.data()});
  return marks;
}

Remainder find_remainder(const CanonicalPattern& source, const AnyLayout& layout) {
  const Executor& exec = source.executor();
  const CsrPattern32& pattern = source.pattern();
  const auto find = [&]<class Layout>(const Layout& typed) {
    auto counts = Indices::uninitialized(exec, pattern.rows);
    const Total total = reduce(exec, pattern.rows, CountRemainder<Layout>{source.rows(), typed, counts.data()});
    const Indices rows =
        flagged_places(prefix_sums(tabulated(exec, total.value > 0 ? pattern.rows : 0, AtLeast{counts.data(), 1})));
    const Indices offsets = prefix_sums(gathered(counts, rows));

    auto entries = Indices::uninitialized(exec, total.value);
    for_each(exec, rows.size(),
             ListRemainder<Layout>{source.rows(), typed, rows.data(), offsets.data(), entries.data()});
    return Remainder{rows,
                     marks_for(rows, pattern.rows),
                     {rows.size(), pattern.cols, offsets, gathered(pattern.columns, entries), entries}};
  };
  return std::visit(find, layout);
}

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

/// What the whole matrix costs, now that the padding and the remainder are known.
double price_of(const Encoding& encoding, Prices prices) {
  return static_cast<double>(slots_of(encoding.regular.layout)) * prices.value +
         static_cast<double>(encoding.regular.index_bytes()) +
         static_cast<double>(encoding.remainder.pattern.nnz()) * prices.remainder_entry();
}

std::string where_entries_lie(const AnyLayout& layout) {
  if (const auto* diagonals = std::get_if<DiagonalLayout>(&layout))
    return fmt::format("on {} diagonal{}", diagonals->count, diagonals->count == 1 ? "" : "s");
  if (const auto* blocks = std::get_if<BlockTileLayout>(&layout))
    return fmt::format("in {0} x {0} blocks", blocks->b());
  return "within their tile's reach";
}

}  // namespace

DiagonalPlan plan_diagonals(const CsrPattern32& pattern, const Sample& sample, Prices prices) {
  if (pattern.rows == pattern.cols) {
    if (DiagonalPlan half = plan(pattern, sample, prices, true); half.mirror != Mirror::none) return half;
  }
  return plan(pattern, sample, prices, false);
}

bool gain_much(const DiagonalPlan& diagonals, Prices prices) { return diagonals.price < prices.csr_entry() - 2.5; }

std::optional<Encoding> choose_encoding(const CanonicalPattern& source, const Sample& sample,
                                        const DiagonalPlan& diagonals, Prices prices) {
  const CsrPattern32& pattern = source.pattern();
  const auto nnz = static_cast<double>(pattern.nnz());
  const double in_csr = nnz * prices.csr_entry() + static_cast<double>(pattern.rows) * sizeof(std::int32_t);
  if (const std::optional<Regular> regular = make_cheapest(pattern, sample, diagonals, prices, in_csr / nnz)) {
    Encoding encoding{*regular, find_remainder(source, regular->layout)};
    const bool holds_most = 2 * encoding.remainder.pattern.nnz() < pattern.nnz();
    if (holds_most && price_of(encoding, prices) < in_csr) return encoding;
  }
  return std::nullopt;
}

std::string name_of(const AnyLayout& layout, Storage storage) {
  constexpr std::array layouts{"diagonals", "tiles with 16-bit columns", "sliced blocks"};
  constexpr std::array halves{"", ", symmetric half", ", Hermitian half"};
  constexpr std::array storages{", dictionary values", ", float values", ""};
  return fmt::format("{}{}{}", layouts.at(layout.index()), halves.at(static_cast<std::size_t>(mirror_of(layout))),
                     storages.at(static_cast<std::size_t>(storage)));
}

std::string reason_for(const Encoding& encoding) {
  const std::int64_t apart = encoding.remainder.pattern.nnz();
  return fmt::format("its entries lie {}{}", where_entries_lie(encoding.regular.layout),
                     apart == 0 ? "" : fmt::format(", with {} held apart", apart));
}

}  // namespace krylith::detail::packed
