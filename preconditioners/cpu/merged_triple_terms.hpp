#pragma once

#include <array>

#include "preconditioners/amg/galerkin/galerkin_steps.hpp"

namespace krylith::detail::multigrid {

/// TripleTerms for one thread a row. The rows of A that a row of R reaches share most of their columns, so it adds up
/// the row of R A first, in a hash table that stays in the first cache, and multiplies by P only then.
struct MergedTripleTerms {
  TripleTerms terms;

  template <class Emit>
  void for_each(const Solo& /*team*/, std::int64_t i, const Emit& emit) const {
    const Rows<float>& R = terms.R;
    const Rows<double>& A = terms.A;
    Table table;
    table.clear(bits_for(R.row(i).length * (A.nnz / A.rows + 1)));
    for (std::int32_t m = R.offsets[i]; m < R.offsets[i + 1]; ++m) {
      const double r = R.values[m];
      for (std::int32_t k = A.offsets[R.columns[m]], end = A.offsets[R.columns[m] + 1]; k < end; ++k) {
        table.add(A.columns[k], r * A.values[k]);
        if (table.is_crowded()) [[unlikely]] {
          multiply_by_P(table, emit);
          table.clear(most_bits);
        }
      }
    }
    multiply_by_P(table, emit);
  }

  double bound(const Solo& team, std::int64_t i) const { return terms.bound(team, i); }

 private:
  static constexpr int most_bits = 11;

  // Left uninitialised, since a short row uses little of it.
  struct Table {  // NOLINT(*-member-init)
    std::array<std::int32_t, 1 << most_bits> keys;
    std::array<double, 1 << most_bits> sums;
    std::array<std::uint32_t, (1 << most_bits) / 2 + 1> filled;
    int bits;
    unsigned count;

    void clear(int new_bits) {
      bits = new_bits;
      count = 0;
      std::fill_n(keys.begin(), 1 << bits, no_column);
    }

    bool is_crowded() const { return 2 * count >= 1U << bits; }

    /// Whether a column is new can't be predicted, so that takes no branch.
    void add(std::int32_t column, double term) {
      std::uint32_t slot = static_cast<std::uint32_t>(column) * 0x9e3779b1U >> (32 - bits);
      while (std::min<std::uint32_t>(keys[slot] ^ column, ~keys[slot]) != 0) slot = (slot + 1) & ((1U << bits) - 1);
      const std::int64_t is_old = keys[slot] == column ? 1 : 0;
      sums[slot] = std::bit_cast<double>(std::bit_cast<std::int64_t>(sums[slot]) & -is_old) + term;
      keys[slot] = column;
      filled[count] = slot;
      count += is_old == 0 ? 1 : 0;
    }
  };

  static int bits_for(std::uint64_t terms) { return std::clamp(static_cast<int>(std::bit_width(terms)) + 2, 6, most_bits); }

  template <class Emit>
  void multiply_by_P(const Table& table, const Emit& emit) const {
    for (unsigned k = 0; k < table.count; ++k) {
      const std::uint32_t slot = table.filled[k];
      const NarrowRow p = terms.P[table.keys[slot]];
      if (p.empty()) continue;
      // Adding the zero of an unused place is faster than a branch.
      for_each_below<NarrowRow::width>(NarrowRow::width, [&](int place) { emit(p.columns[place], table.sums[slot] * p.weights[place]); });
    }
  }
};

}  // namespace krylith::detail::multigrid
