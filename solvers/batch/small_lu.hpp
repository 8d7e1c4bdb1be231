#pragma once

#include "core/loops/teams.hpp"
#include "core/memory/strided.hpp"
#include "core/numbers/precise.hpp"
#include "solvers/batch/elimination_plan.hpp"

// One system of a batch, from its values to a checked x, by a group: a GPU's block of threads, or one CPU thread.

namespace krylith::detail::batch {

/// The CPU's group, which shows the interface. Each loop ends at a barrier.
struct SoloGroup {
  /// Calls body(team, i, leads) for each i in [begin, end), as `reduce_teams` does.
  template <class Body>
  static void for_each(std::int32_t begin, std::int32_t end, const Body& body) {
    for (std::int32_t i = begin; i < end; ++i) body(Solo{}, i, true);
  }

  /// Every thread gets it.
  template <class Sums>
  static Sums total(const Sums& sums) {
    return sums;
  }
};

struct Finding {
  bool has_converged;
  double relative_residual;
  double error_estimate;
};

template <class W>
struct alignas(16) Slot {
  W lower;  ///< on the diagonal, the pivot's inverse
  W upper;

  constexpr void operator+=(const Slot& other) {
    lower += other.lower;
    upper += other.upper;
  }
};

template <class T>
struct Batch {
  PlanView plan;
  SortedRows pattern;
  SortedValues<T> first_values;
  std::int64_t values_apart;
  Block<const T> b;
  Block<T> x;
  Finding* findings;
  double rtol;
  double atol;
  double largest_error;

  /// That one group needs: the factors, and one for each row to hold its weight and its entry of a vector.
  constexpr std::int64_t slots_of_work() const { return plan.slots + plan.order; }
};

/// It never pivots, and so trusts nothing: the factors must not have grown, x must pass by its true residual, and a
/// step of refinement gives its error.
template <class T, class Group>
class SmallLu {
 public:
  using W = Wide<T>;

  KRYLITH_PORTABLE SmallLu(const Batch<T>& batch, std::int64_t system, Slot<W>* work)
      : batch_(batch),
        plan_(batch.plan),
        values_{batch.first_values.values + system * batch.values_apart, batch.first_values.places,
                batch.first_values.runs},
        b_(batch.b.column(system)),
        x_(batch.x.column(system)),
        factors_(work),
        rows_(work + plan_.slots) {}

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE Finding solve() {
    constexpr int most_corrections = 4;
    constexpr double most_growth = 1e3;
    factorise();
    const Pair<Largest> sizes = load_b();
    if (!(growth() <= most_growth)) return {false, 0, 0};
    if (sizes.plain.value == 0) return {true, 0, 0};
    const double scale = 1 / sizes.plain.value;
    const double weighted_scale = 1 / sizes.weighted.value;
    const Pair<double> of_b = squares_of_y(scale, weighted_scale);
    substitute();
    for (int step = 0; step < most_corrections; ++step) {
      correct();
      find_residual();
      const Pair<double> of_r = squares_of_y(scale, weighted_scale);
      const double residual = std::sqrt(of_r.plain / of_b.plain);
      const bool passes = (residual <= batch_.rtol && of_r.weighted <= squared(batch_.rtol) * of_b.weighted) ||
                          std::sqrt(of_r.plain) / scale <= batch_.atol;
      substitute();
      const double error = size_of_correction();
      if (passes && error <= batch_.largest_error) return {true, residual, error};
    }
    return {false, 0, 0};
  }

 private:
  /// A NaN sticks.
  struct Largest {
    double value = 0;

    constexpr void operator+=(Largest other) { value = other.value <= value || value != value ? value : other.value; }
  };

  template <class Sum>
  struct Pair {
    Sum plain{};
    Sum weighted{};

    constexpr void operator+=(const Pair& other) {
      plain += other.plain;
      weighted += other.weighted;
    }
  };

  KRYLITH_PORTABLE W& y(std::int32_t p) const { return rows_[p].lower; }
  KRYLITH_PORTABLE double weight(std::int32_t p) const { return real(rows_[p].upper); }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void factorise() {
    for (std::int32_t level = 0; level < plan_.levels; ++level) {
      const std::int32_t first = plan_.slot_starts[plan_.level_starts[level]];
      const std::int32_t end = plan_.slot_starts[plan_.level_starts[level + 1]];
      Group::for_each(first, end, [&](const auto& team, std::int32_t s, bool leads) {
        const std::int32_t* const entries = plan_.entries + std::ptrdiff_t{2} * s;
        const Slot<W> own{wide(values_[entries[0]]), wide(values_[entries[1]])};
        Slot<W> sum{0, 0};
        KRYLITH_UNROLL_FOUR
        for (std::int32_t t = plan_.term_starts[s] + team.lane; t < plan_.term_starts[s + 1]; t += team.size) {
          const std::int32_t* const term = plan_.terms + std::ptrdiff_t{2} * t;
          const Slot<W> of_row = factors_[term[0]];
          const Slot<W> of_pivot = factors_[term[1]];
          sum += {of_row.lower * of_pivot.upper, of_pivot.lower * of_row.upper};
        }
        sum = team.total(sum);
        const W lower = own.lower - sum.lower;
        if (leads)
          factors_[s] = {plan_.slot_rows[s] == plan_.slot_pivots[s] ? W{1} / lower : lower, own.upper - sum.upper};
      });
      Group::for_each(first, end, [&](const auto& /*team*/, std::int32_t s, bool leads) {
        const std::int32_t of_pivot = plan_.slot_starts[plan_.slot_pivots[s]];
        if (leads && s != of_pivot) factors_[s].lower = factors_[s].lower * factors_[of_pivot].lower;
      });
    }
  }

  /// With the rows equilibrated. Factors that have grown are another matrix's, and would understate x's error.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE double growth() const {
    Pair<Largest> sizes;
    Group::for_each(0, plan_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (!leads) return;
      Largest in_lower{weight(p)};
      Largest in_upper{size_of(factors_[plan_.slot_starts[p]].upper)};
      for (std::int32_t s = plan_.slot_starts[p] + 1; s < plan_.slot_starts[p + 1]; ++s) {
        in_lower += {weight(plan_.slot_rows[s]) * size_of(factors_[s].lower)};
        in_upper += {size_of(factors_[s].upper)};
      }
      sizes += {{in_lower.value / weight(p)}, {in_upper.value * weight(p)}};
    });
    const auto [of_lower, of_upper] = Group::total(sizes);
    return of_lower.value * of_upper.value;
  }

  /// y = (L U)^-1 y.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void substitute() {
    for (std::int32_t level = 1; level < plan_.levels; ++level) {
      Group::for_each(
          plan_.level_starts[level], plan_.level_starts[level + 1], [&](const auto& team, std::int32_t p, bool leads) {
            W sum = 0;
            for (std::int32_t k = plan_.left_starts[p] + team.lane; k < plan_.left_starts[p + 1]; k += team.size)
              sum += factors_[plan_.left[k]].lower * y(plan_.slot_pivots[plan_.left[k]]);
            sum = team.total(sum);
            if (leads) y(p) -= sum;
          });
    }
    for (std::int32_t level = plan_.levels - 1; level >= 0; --level) {
      Group::for_each(plan_.level_starts[level], plan_.level_starts[level + 1],
                      [&](const auto& team, std::int32_t p, bool leads) {
                        const std::int32_t own = plan_.slot_starts[p];
                        W sum = 0;
                        for (std::int32_t s = own + 1 + team.lane; s < plan_.slot_starts[p + 1]; s += team.size)
                          sum += factors_[s].upper * y(plan_.slot_rows[s]);
                        sum = team.total(sum);
                        if (leads) y(p) = (y(p) - sum) * factors_[own].lower;
                      });
    }
  }

  /// y = b and x = 0, and weighs the rows.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE Pair<Largest> load_b() {
    Pair<Largest> sizes;
    Group::for_each(0, plan_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (!leads) return;
      const std::int32_t i = plan_.row_of[p];
      Largest in_row;
      for (std::int32_t k = batch_.pattern.offsets[i]; k < batch_.pattern.offsets[i + 1]; ++k)
        in_row += {magnitude(values_[k])};
      rows_[p] = {wide(b_[i]), W{1 / in_row.value}};
      x_[i] = T{0};
      sizes += {{size_of(y(p))}, {weight(p) * size_of(y(p))}};
    });
    return Group::total(sizes);
  }

  /// The scales keep them in range.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE Pair<double> squares_of_y(double scale, double weighted_scale) const {
    Pair<double> sums;
    Group::for_each(0, plan_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (leads) sums += {squared(scale * y(p)), squared(weighted_scale * (weight(p) * y(p)))};
    });
    return Group::total(sums);
  }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void correct() {
    Group::for_each(0, plan_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (leads) x_[plan_.column_of[p]] = static_cast<T>(wide(x_[plan_.column_of[p]]) + y(p));
    });
  }

  /// y = b - A x, in twice the precision.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void find_residual() {
    Group::for_each(0, plan_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (!leads) return;
      const std::int32_t i = plan_.row_of[p];
      auto sum = static_cast<Precise<T>>(T{0});
      for (std::int32_t k = batch_.pattern.offsets[i]; k < batch_.pattern.offsets[i + 1]; ++k)
        sum += static_cast<Precise<T>>(values_[k]) * static_cast<Precise<T>>(x_[batch_.pattern.columns[k]]);
      y(p) = (wide(b_[i]) - rounded(sum)) - lost(sum);
    });
  }

  /// y's largest entry over x's.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE double size_of_correction() const {
    Pair<Largest> sizes;
    Group::for_each(0, plan_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (leads) sizes += {{size_of(y(p))}, {size_of(x_[p])}};
    });
    const auto [of_y, of_x] = Group::total(sizes);
    return of_y.value / of_x.value;
  }

  const Batch<T>& batch_;
  const PlanView& plan_;
  SortedValues<T> values_;
  Column<const T> b_;
  Column<T> x_;
  Slot<W>* factors_;
  Slot<W>* rows_;
};

/// In one launch.
template <class T>
void solve_on_gpu(const Executor& exec, const Batch<T>& batch, std::int64_t systems);

}  // namespace krylith::detail::batch
