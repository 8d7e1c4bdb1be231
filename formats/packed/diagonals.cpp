#include <algorithm>
#include <cstdlib>
#include <set>

#include "formats/packed/encoding.hpp"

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

/// Keeps each diagonal that costs less than its entries would as odd ones.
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
    const double apart = static_cast<double>(hits.count) * share_of_a_hit * prices.odd_entry();
    price += std::min(stored, apart);
    if (apart <= stored) continue;
    offsets.insert({hits.offset, is_pair ? -hits.offset : hits.offset});
    symmetric &= hits.symmetric;
    hermitian &= hits.hermitian;
  }
  const Mirror mirror = symmetric ? Mirror::symmetric : hermitian ? Mirror::hermitian : Mirror::none;
  return {{offsets.begin(), offsets.end()}, offsets.size() > 1 ? mirror : Mirror::none, price};
}

}  // namespace

DiagonalPlan plan_diagonals(const CsrPattern32& pattern, const Sample& sample, Prices prices) {
  if (pattern.rows == pattern.cols) {
    if (DiagonalPlan half = plan(pattern, sample, prices, true); half.mirror != Mirror::none) return half;
  }
  return plan(pattern, sample, prices, false);
}

Regular make_diagonals(const CsrPattern32& pattern, const DiagonalPlan& plan) {
  const auto offsets = Indices::from_vector(pattern.executor(), plan.offsets);
  return {DiagonalLayout{pattern.rows, pattern.cols, static_cast<int>(offsets.size()), offsets.data(), plan.mirror},
          {offsets}};
}

}  // namespace krylith::detail::packed
