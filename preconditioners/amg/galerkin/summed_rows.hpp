#pragma once

#include "preconditioners/amg/magnitude.hpp"
#include "preconditioners/amg/matrix.hpp"

// Matrices whose rows are sums of terms, as in a sparse product. The Terms of such a matrix offer
//
//   void for_each(team, i, emit) const;  // emit(column, value) for each term of row i, by all lanes in step
//   double bound(team, i) const;         // at least the size of any of the row's entries
//
// A row is summed in 64-bit fixed point. Integer addition is associative, so lanes can meet in atomics and the bits
// still repeat. No term is ever stored: the memory is that of the result.

namespace krylith::detail::multigrid {

/// The column that a lane emits when it has no term.
inline constexpr std::int32_t no_column = -1;

/// The most entries in a row. Its table then fits the shared memory that any GPU gives a block.
inline constexpr int longest_row = 2400;

// A GPU's two passes, over teams of rows. A Table is one team's set of columns with their sums; preconditioners/cpu/
// row_table.hpp shows its interface.

template <class Terms>
struct CountColumns {
  static constexpr bool has_sums = false;
  Terms terms;
  std::int32_t* lengths;  ///< over longest_row for a row that outgrew its table

  KRYLITH_ANY_RUNNER
  template <class Team, class Table>
  KRYLITH_PORTABLE void operator()(const Team& /*team*/, Table& table, std::int64_t i) const {
    table.open(longest_row, no_column);
    terms.for_each(table.group(), i, [&](std::int32_t column, double /*value*/) { table.note(column); });
    const int length = table.count();
    if (table.group().lane == 0) lengths[i] = length;
  }
};

/// Adds up row i in an open table, and returns what a unit of its sums is worth.
KRYLITH_ANY_RUNNER
template <class Terms, class Team, class Table>
KRYLITH_PORTABLE double add_up_row(const Terms& terms, const Team& team, Table& table, std::int64_t i,
                                   bool columns_are_known) {
  const int shift = std::min(61 - exponent_of(terms.bound(team, i)), 1022);
  const double to_fixed = power_of_two(shift);
  const auto add = [&](std::int32_t column, double value) {
    table.add(column, static_cast<std::int64_t>(value * to_fixed));
  };
  if (Table::must_note && !columns_are_known) {
    terms.for_each(table.group(), i, [&](std::int32_t column, double value) {
      table.note(column);
      add(column, value);
    });
  } else {
    terms.for_each(table.group(), i, add);
  }
  return power_of_two(-shift);
}

template <class Terms>
struct SumTerms {
  static constexpr bool has_sums = true;
  Terms terms;
  const std::int32_t* offsets;
  std::int32_t* columns;
  double* values;
  bool columns_are_known;

  KRYLITH_ANY_RUNNER
  template <class Team, class Table>
  KRYLITH_PORTABLE void operator()(const Team& team, Table& table, std::int64_t i) const {
    const std::int64_t first = offsets[i];
    const std::int64_t end = offsets[i + 1];
    table.open(static_cast<int>(end - first), static_cast<std::int32_t>(i));
    const double unit = add_up_row(terms, team, table, i, columns_are_known);
    if (!table.close(columns_are_known ? nullptr : columns + first)) return;
    for (std::int64_t k = first + team.lane; k < end; k += team.size)
      values[k] = static_cast<double>(table.take(columns[k])) * unit;
  }
};

/// About the fewest terms that are worth a GPU thread.
inline constexpr double terms_a_lane = 16;

/// The shape of a pass.
struct Extent {
  std::int64_t rows;
  std::int64_t cols;
  double terms_a_row;
  int longest = 0;  ///< the columns that a table must hold
};

/// KRYLITH_COMPILE_SUMMED_ROWS compiles it.
template <class Pass>
void run_on_gpu(const Executor& exec, const Extent& extent, const Pass& pass);

struct Lengths {
  std::int64_t total = 0;
  std::int64_t longest = 0;

  constexpr void operator+=(const Lengths& other) {
    total += other.total;
    longest = std::max(longest, other.longest);
  }
};

struct AddLengths {
  using Sums = Lengths;
  const std::int32_t* lengths;

  constexpr void operator()(std::int64_t i, Sums& sums) const { sums += {lengths[i], lengths[i]}; }
};

}  // namespace krylith::detail::multigrid
