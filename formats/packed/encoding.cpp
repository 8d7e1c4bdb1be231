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
#include "formats/packed/block_steps.hpp"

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

/// Nothing if the padding would outgrow 32-bit offsets. `blocks` is the pattern of `pattern`'s b x b blocks.
std::optional<Regular> make_blocks(const CsrPattern32& pattern, const CsrPattern32& blocks, int b) {
  const Executor& exec = pattern.executor();
  WholeBlocks whole{rows_of(blocks), {pattern.rows, pattern.cols, b}};
  BlockLayout& layout = whole.layout;
  const std::int64_t block_rows = layout.stored_rows() / b;

  const Indices lengths = tabulated(exec, block_rows, whole);
  auto ranks = Array<std::uint8_t>::uninitialized(exec, block_rows);
  auto slice_sizes = Indices::uninitialized(exec, block_rows / slice_height);
  layout.blocks = reduce(exec, block_rows, RankBlockRows{lengths.data(), ranks.data(), slice_sizes.data()}).value;
  if (layout.blocks > std::numeric_limits<std::int32_t>::max()) return std::nullopt;

  const Indices slice_offsets = prefix_sums(slice_sizes);
  auto columns = Indices::uninitialized(exec, layout.blocks);
  layout.ranks = ranks.data();
  layout.slice_offsets = slice_offsets.data();
  layout.columns = columns.data();
  for_each(exec, block_rows, WriteColumns{whole, columns.data()});
  return Regular{layout, {ranks, slice_offsets, columns}};
}

Array<RemainderMarks> marks_for(const Indices& remainder_rows, std::int64_t rows) {
  const Executor& exec = remainder_rows.executor();
  const bool wanted = remainder_rows.size() > 0;
  auto marks =
      Array<RemainderMarks>::uninitialized(exec, wanted ? ceil_div<std::int64_t>(rows, RemainderMarks::span) : 0);
  for_each(exec, marks.size(),
           MarkRemainderRows{remainder_rows.data(), static_cast<std::int32_t>(remainder_rows.size()), marks.data()});
  return marks;
}

template <class Layout>
Remainder find_remainder(const CanonicalPattern& source, const Layout& layout) {
  const Executor& exec = source.executor();
  const CsrPattern32& pattern = source.pattern();
  auto counts = Indices::uninitialized(exec, pattern.rows);
  const Total total = reduce(exec, pattern.rows, CountRemainder<Layout>{source.rows(), layout, counts.data()});
  const Indices rows =
      flagged_places(prefix_sums(tabulated(exec, total.value > 0 ? pattern.rows : 0, AtLeast{counts.data(), 1})));
  const Indices offsets = prefix_sums(gathered(counts, rows));

  auto entries = Indices::uninitialized(exec, total.value);
  for_each(exec, rows.size(),
           ListRemainder<Layout>{source.rows(), layout, rows.data(), offsets.data(), entries.data()});
  return Remainder{rows,
                   marks_for(rows, pattern.rows),
                   {rows.size(), pattern.cols, offsets, gathered(pattern.columns, entries), entries}};
}

/// The layout whose estimated price is the lowest, if that is below `limit`.
std::optional<Regular> make_cheapest(const CsrPattern32& pattern, const Sample& sample, const DiagonalPlan& diagonals,
                                     Prices prices, double limit) {
  // Looking for blocks takes a pass over the matrix.
  if (std::min(diagonals.price, limit) > prices.unbeatable()) {
    const Indices rows = row_indices(pattern);
    const BlockChoice blocks =
        choose_block_size(pattern, rows, static_cast<std::size_t>(prices.value), std::ssize(sample));
    if (blocks.bytes_an_entry < std::min(diagonals.price, limit)) {
      return make_blocks(pattern, find_blocks(pattern, rows, blocks.size), blocks.size);
    }
  }
  return diagonals.price < limit ? std::optional(make_diagonals(pattern, diagonals)) : std::nullopt;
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
  return fmt::format("in {0} x {0} blocks", std::get<BlockLayout>(layout).b);
}

}  // namespace

DiagonalPlan plan_diagonals(const CsrPattern32& pattern, const Sample& sample, Prices prices) {
  if (pattern.rows == pattern.cols) {
    if (DiagonalPlan half = plan(pattern, sample, prices, true); half.mirror != Mirror::none) return half;
  }
  return plan(pattern, sample, prices, false);
}

bool gain_much(const DiagonalPlan& diagonals, Prices prices) { return diagonals.price < prices.csr_entry() - 2.5; }

TilePlan plan_tiles(const CsrPattern32& pattern, const Sample& sample, Prices prices) {
  const auto share = [&](const auto& holds) {
    return static_cast<double>(std::ranges::count_if(sample, holds)) / static_cast<double>(sample.size());
  };
  const double in_hubs = share(&SampledEntry::in_hub);
  // A GPU's CSR kernel is the faster while the matrix is in the cache, or a tile would have far fewer rows than
  // streams. A power law has no clusters.
  const bool is_small = pattern.executor().is_gpu() && (pattern.nnz() < 2'500'000 || pattern.rows < 70'000);
  if (pattern.rows != pattern.cols || is_small || in_hubs > 0.1)
    return {Mirror::none, std::numeric_limits<double>::infinity()};

  const double symmetric = share(&SampledEntry::pairs_symmetrically);
  const double hermitian = share(&SampledEntry::pairs_as_conjugates);
  const Mirror mirror = hermitian > symmetric ? Mirror::hermitian : symmetric > 0 ? Mirror::symmetric : Mirror::none;
  // Of the pairs on a mesh, about so many lie within a tile. A row's number and its scattered x and y cost the rest.
  constexpr double within = 0.84;
  const double slots = 1.04 * (1 - within * std::max(symmetric, hermitian) / 2);
  const double for_rows = 16 * static_cast<double>(pattern.rows) / static_cast<double>(pattern.nnz());
  return {mirror, slots * (prices.value + sizeof(std::uint16_t)) + for_rows + in_hubs * prices.csr_entry()};
}

double price_in_csr(const CsrPattern32& pattern, Prices prices) {
  return prices.csr_entry() +
         sizeof(std::int32_t) * static_cast<double>(pattern.rows) / static_cast<double>(pattern.nnz());
}

std::optional<Encoding> choose_encoding(const CanonicalPattern& source, const Sample& sample,
                                        const DiagonalPlan& diagonals, Prices prices, double limit) {
  const CsrPattern32& pattern = source.pattern();
  const std::optional<Regular> regular = make_cheapest(pattern, sample, diagonals, prices, limit);
  if (!regular) return std::nullopt;
  Encoding encoding{*regular,
                    std::visit([&](const auto& layout) { return find_remainder(source, layout); }, regular->layout)};
  const bool holds_most = 2 * encoding.remainder.pattern.nnz() < pattern.nnz();
  if (holds_most && price_of(encoding, prices) < limit * static_cast<double>(pattern.nnz())) return encoding;
  return std::nullopt;
}

Remainder find_hubs(const CanonicalPattern& source) { return find_remainder(source, AllButHubs{}); }

std::string name_of(std::string_view layout, Mirror mirror, Storage storage) {
  constexpr std::array halves{"", ", symmetric half", ", Hermitian half"};
  constexpr std::array storages{", dictionary values", ", float values", ""};
  return fmt::format("{}{}{}", layout, halves.at(static_cast<std::size_t>(mirror)),
                     storages.at(static_cast<std::size_t>(storage)));
}

std::string name_of(const AnyLayout& layout, Storage storage) {
  constexpr std::array layouts{"diagonals", "sliced blocks"};
  return name_of(layouts.at(layout.index()), mirror_of(layout), storage);
}

std::string held_apart(std::int64_t entries) {
  return entries == 0 ? "" : fmt::format(", with {} held apart", entries);
}

std::string reason_for(const Encoding& encoding) {
  return fmt::format("its entries lie {}{}", where_entries_lie(encoding.regular.layout),
                     held_apart(encoding.remainder.pattern.nnz()));
}

}  // namespace krylith::detail::packed
