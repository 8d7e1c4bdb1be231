#pragma once

#include <array>

#include "preconditioners/amg/galerkin/galerkin_steps.hpp"

namespace krylith::detail::multigrid {

/// TripleTerms for one thread a row. The rows of A that a row of R reaches share most of their columns, so it adds up
/// the row of R A first, in a hash table that stays in the first cache, and multiplies by P only then.
struct MergedTripleTerms {
  TripleTerms terms;

  // It is inlined and works on copies, so that no store can alias its pointers or those of the caller's table.
  template <class Emit>
  [[gnu::always_inline]] void for_each(const Solo& /*team*/, std::int64_t i, const Emit& emit) const {
    const Rows<float> R = terms.R;
    const Rows<double> A = terms.A;
    const NarrowRow* const P = terms.P;
    const std::uint64_t likely_terms = R.row(i).length * (A.nnz / A.rows + 1);
    const int bits = std::clamp(static_cast<int>(std::bit_width(likely_terms)) + 2, 6, most_bits);
    std::array<std::int32_t, most_slots> keys;         // NOLINT(*-member-init): a short row uses little of them
    std::array<double, most_slots> sums;               // NOLINT(*-member-init)
    std::array<std::uint32_t, most_slots / 2> filled;  // NOLINT(*-member-init)

    // A table that is half full is emptied, and the row goes on.
    std::int32_t m = R.offsets[i];
    const std::int32_t last = R.offsets[i + 1];
    for (std::int32_t k = m < last ? A.offsets[R.columns[m]] : 0; m < last;) {
      std::fill_n(keys.begin(), 1 << bits, no_column);
      std::fill_n(sums.begin(), 1 << bits, 0);
      std::int32_t count = 0;
      for (std::int32_t room = 1 << (bits - 1); m < last && count < room;) {
        const double r = R.values[m];
        const std::int32_t end = A.offsets[R.columns[m] + 1];
        fetch_ahead(R, A, m);
        for (const std::int32_t stop = k + std::min(end - k, room - count); k < stop; ++k) {
          // Whether a column is new can't be predicted, so that takes no branch.
          const std::int32_t column = A.columns[k];
          std::uint32_t slot = static_cast<std::uint32_t>(column) * 0x9e3779b1U >> (32 - bits);
          while (std::min<std::uint32_t>(keys[slot] ^ column, ~keys[slot]) != 0) slot = (slot + 1) & ((1U << bits) - 1);
          filled[count] = slot;
          count += keys[slot] == column ? 0 : 1;
          keys[slot] = column;
          sums[slot] += r * A.values[k];
          __builtin_prefetch(P + column);
        }
        if (k == end && ++m < last) k = A.offsets[R.columns[m]];
      }
      for (std::int32_t n = 0; n < count; ++n) {
        const NarrowRow p = P[keys[filled[n]]];
        const double ra = sums[filled[n]];
        if (p.empty()) continue;
        // Adding the zero of an unused place is faster than a branch.
#pragma GCC unroll 4
        for (int place = 0; place < NarrowRow::width; ++place) emit(p.columns[place], ra * p.weights[place]);
      }
    }
  }

  double bound(const Solo& team, std::int64_t i) const { return terms.bound(team, i); }

 private:
  static constexpr int most_bits = 11;
  static constexpr int most_slots = 1 << most_bits;

  static void fetch_ahead(const Rows<float>& R, const Rows<double>& A, std::int64_t m) {
    if (m + 32 >= R.nnz) return;
    __builtin_prefetch(A.offsets + R.columns[m + 32]);
    const std::int32_t k = A.offsets[R.columns[m + 12]];
    __builtin_prefetch(A.columns + k);
    __builtin_prefetch(A.values + k);
    __builtin_prefetch(A.values + k + 8);
  }
};

}  // namespace krylith::detail::multigrid
