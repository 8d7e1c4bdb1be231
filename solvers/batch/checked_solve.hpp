#pragma once

#include "core/memory/strided.hpp"
#include "core/numbers/precise.hpp"
#include "solvers/batch/small_krylov.hpp"
#include "solvers/batch/small_lu.hpp"

namespace krylith::detail::batch {

struct Finding {
  bool has_converged;
  double relative_residual;
  double error_estimate;
};

template <class T>
struct Batch {
  std::int32_t order;
  SortedRows pattern;
  SortedValues<T> first_values;
  std::int64_t values_apart;
  Block<const T> b;
  Block<T> x;
  Finding* findings;
  double rtol;
  double atol;
  double largest_error;

  /// The numbers that one group works in. It is even, which keeps them aligned.
  constexpr std::int64_t work_size(const auto& plan) const {
    return 2 * (order + ceil_div<std::int64_t>(plan.work_size(), 2));
  }
};

/// One system, from its values to a checked x. It trusts nothing: x must pass by its true residual, and a step of
/// refinement gives its error.
template <class T, class Group, class Plan>
class CheckedSolve {
 public:
  using W = Wide<T>;

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE CheckedSolve(const Batch<T>& batch, const Plan& plan, std::int64_t system, W* work)
      : batch_(batch),
        A_{batch.order,
           batch.pattern,
           {batch.first_values.values + system * batch.values_apart, batch.first_values.places,
            batch.first_values.runs},
           work,
           work + batch.order},
        b_(batch.b.column(system)),
        x_(batch.x.column(system)),
        inverse_(plan, A_, A_.weights + batch.order) {}

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE Finding solve() {
    constexpr int most_corrections = 4;
    constexpr Finding failure{false, 0, 0};
    const auto [largest, largest_weighted] = load_b();
    if (!inverse_.set_up()) return failure;
    if (largest.value == 0) return {true, 0, 0};
    const double scale = 1 / largest.value;
    const double weighted_scale = 1 / largest_weighted.value;
    const auto [of_b, of_weighted_b] = squares_of_y(scale, weighted_scale);
    double residual = 1;
    bool passes = false;
    for (int step = 0; step <= most_corrections && inverse_.apply(); ++step) {
      if (passes) {
        if (const double error = size_of_correction(); error <= batch_.largest_error) return {true, residual, error};
      }
      correct();
      find_residual();
      const auto [of_r, of_weighted_r] = squares_of_y(scale, weighted_scale);
      residual = std::sqrt(of_r / of_b);
      passes = (residual <= batch_.rtol && of_weighted_r <= squared(batch_.rtol) * of_weighted_b) ||
               std::sqrt(of_r) / scale <= batch_.atol;
    }
    return failure;
  }

 private:
  using Inverse = std::conditional_t<std::is_same_v<Plan, PlanView>, SmallLu<T, Group>, SmallKrylov<T, Group, Plan>>;

  KRYLITH_PORTABLE W& y(std::int32_t p) const { return A_.y[p]; }

  /// y = b and x = 0, and weighs the rows. Returns b's largest entry, plain and weighted.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE Pair<Largest> load_b() {
    Pair<Largest> sizes;
    Group::for_each(0, A_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (!leads) return;
      const std::int32_t i = inverse_.row_of(p);
      Largest in_row;
      for (std::int32_t k = A_.pattern.offsets[i]; k < A_.pattern.offsets[i + 1]; ++k)
        in_row += {magnitude(A_.values[k])};
      y(p) = wide(b_[i]);
      A_.weights[p] = 1 / in_row.value;
      x_[i] = T{0};
      sizes += {{size_of(y(p))}, {A_.weight(p) * size_of(y(p))}};
    });
    return Group::total(sizes);
  }

  /// Plain and weighted. The scales keep them in range.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE Pair<double> squares_of_y(double scale, double weighted_scale) const {
    Pair<double> sums;
    Group::for_each(0, A_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (leads) sums += {squared(scale * y(p)), squared(weighted_scale * (A_.weight(p) * y(p)))};
    });
    return Group::total(sums);
  }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void correct() {
    Group::for_each(0, A_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (leads) x_[inverse_.column_of(p)] = static_cast<T>(wide(x_[inverse_.column_of(p)]) + y(p));
    });
  }

  /// y = b - A x, in twice the precision.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void find_residual() {
    Group::for_each(0, A_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (!leads) return;
      const std::int32_t i = inverse_.row_of(p);
      auto sum = static_cast<Precise<T>>(T{0});
      for (std::int32_t k = A_.pattern.offsets[i]; k < A_.pattern.offsets[i + 1]; ++k)
        sum += static_cast<Precise<T>>(A_.values[k]) * static_cast<Precise<T>>(x_[A_.pattern.columns[k]]);
      y(p) = (wide(b_[i]) - rounded(sum)) - lost(sum);
    });
  }

  /// y's largest entry over x's.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE double size_of_correction() const {
    Pair<Largest> sizes;
    Group::for_each(0, A_.order, [&](const auto& /*team*/, std::int32_t p, bool leads) {
      if (leads) sizes += {{size_of(y(p))}, {size_of(x_[p])}};
    });
    const auto [of_y, of_x] = Group::total(sizes);
    return of_y.value / of_x.value;
  }

  const Batch<T>& batch_;
  SmallSystem<T> A_;
  Column<const T> b_;
  Column<T> x_;
  Inverse inverse_;
};

/// In one launch. The plan is a PlanView or a KrylovPlan.
template <class T, class Plan>
void solve_on_gpu(const Executor& exec, const Batch<T>& batch, const Plan& plan, std::int64_t systems);

}  // namespace krylith::detail::batch
