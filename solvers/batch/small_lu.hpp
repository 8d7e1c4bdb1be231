#pragma once

#include "solvers/batch/elimination_plan.hpp"
#include "solvers/batch/small_system.hpp"

namespace krylith::detail::batch {

template <class W>
struct alignas(16) Slot {
  W lower;  ///< on the diagonal, the pivot's inverse
  W upper;

  constexpr void operator+=(const Slot& other) {
    lower += other.lower;
    upper += other.upper;
  }
};

/// A small system's inverse, by an LU that never pivots.
template <class T, class Group>
class SmallLu {
 public:
  using W = Wide<T>;

  KRYLITH_PORTABLE SmallLu(const PlanView& plan, const SmallSystem<T>& A, W* work)
      : plan_(plan), A_(A), factors_(reinterpret_cast<Slot<W>*>(work)) {}

  KRYLITH_PORTABLE std::int32_t row_of(std::int32_t p) const { return plan_.row_of[p]; }
  KRYLITH_PORTABLE std::int32_t column_of(std::int32_t p) const { return plan_.column_of[p]; }

  /// Returns whether it can be trusted.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE bool set_up() {
    constexpr double most_growth = 1e3;
    factorise();
    return growth() <= most_growth;
  }

  /// y = A^-1 y. Returns whether that succeeded.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE bool apply() {
    substitute();
    return true;
  }

 private:
  KRYLITH_PORTABLE W& y(std::int32_t p) const { return A_.y[p]; }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void factorise() {
    for (std::int32_t level = 0; level < plan_.levels; ++level) {
      const std::int32_t first = plan_.slot_starts[plan_.level_starts[level]];
      const std::int32_t end = plan_.slot_starts[plan_.level_starts[level + 1]];
      Group::for_each(first, end, [&](const auto& team, std::int32_t s, bool leads) {
        const std::int32_t* const entries = plan_.entries + std::ptrdiff_t{2} * s;
        const Slot<W> own{wide(A_.values[entries[0]]), wide(A_.values[entries[1]])};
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
      Largest in_lower{A_.weight(p)};
      Largest in_upper{size_of(factors_[plan_.slot_starts[p]].upper)};
      for (std::int32_t s = plan_.slot_starts[p] + 1; s < plan_.slot_starts[p + 1]; ++s) {
        in_lower += {A_.weight(plan_.slot_rows[s]) * size_of(factors_[s].lower)};
        in_upper += {size_of(factors_[s].upper)};
      }
      sizes += {{in_lower.value / A_.weight(p)}, {in_upper.value * A_.weight(p)}};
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

  const PlanView& plan_;
  SmallSystem<T> A_;
  Slot<W>* factors_;
};

}  // namespace krylith::detail::batch
