#pragma once

#include <new>

#include "core/loops/runner.hpp"
#include "solvers/batch/small_system.hpp"
#include "solvers/methods/bicgstab.hpp"
#include "solvers/methods/cg.hpp"
#include "solvers/methods/gmres.hpp"

namespace krylith::detail::batch {

template <class W, template <class> class AnyMethod>
struct KrylovPlan {
  using Method = AnyMethod<W>;
  static constexpr std::int64_t state_size = ceil_div(sizeof(typename Method::State), sizeof(W));

  Method method;
  std::int64_t order;
  int vectors;
  bool has_jacobi;
  std::int64_t max_iterations;  ///< of all passes together
  double first_gain;            ///< what a pass multiplies the residual by
  double later_gain;

  constexpr std::int64_t work_size() const { return state_size + method.scalars() + (vectors + 1) * order; }
};

/// A small system's inverse, by a method's own steps. It is their runner, and has SmallLu's interface.
template <class T, class Group, class Plan>
class SmallKrylov {
 public:
  using W = Wide<T>;
  using State = Plan::Method::State;

  static constexpr bool sums_in_registers = false;

  KRYLITH_PORTABLE SmallKrylov(const Plan& plan, const SmallSystem<T>& A, W* work)
      : plan_(plan),
        A_(A),
        state_(reinterpret_cast<State*>(work)),
        scalars_(work + Plan::state_size),
        jacobi_(scalars_ + plan.method.scalars()),
        vectors_{jacobi_ + A.order, A.order, A.order, plan.vectors, {plan.has_jacobi ? jacobi_ : nullptr}},
        gain_(plan.first_gain) {}

  static constexpr std::int32_t row_of(std::int32_t p) { return p; }
  static constexpr std::int32_t column_of(std::int32_t p) { return p; }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE bool set_up() {
    return !plan_.has_jacobi || sum_rows<Total>([&](Row<W> v, Total& unusable) {
                                  const auto i = static_cast<std::int32_t>(v.index);
                                  jacobi_[i] = W{1} / wide(A_.values[A_.pattern.find(i, i)]);
                                  unusable.value += !is_finite(jacobi_[i]);
                                }).value == 0;
  }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE bool apply() {
    constexpr int most_breakdowns = 2;
    const double size = sum_rows<Largest>([&](Row<W> v, Largest& largest) {
                          v[slot::candidate] = 0;
                          largest += {size_of(A_.y[v.index])};
                        }).value;
    if (size == 0) return true;
    double norm = restart(size);
    const double target = gain_ * norm;
    gain_ = plan_.later_gain;
    int breakdowns = 0;
    while (norm > target) {
      if (iterations_ >= plan_.max_iterations) return false;
      const Stop stop = run_pass(norm, target, breakdowns);
      if (stop == Stop::on_target) break;
      if (stop == Stop::breakdown ? ++breakdowns > most_breakdowns : stop != Stop::cycle_end) return false;
      norm = restart(size);
    }
    sum_rows<NoSums>([&](Row<W> v, NoSums& /*sums*/) { A_.y[v.index] = size * v[slot::candidate]; });
    return is_finite(norm);
  }

  // What a method calls. M is diagonal, so its steps have applied it.

  KRYLITH_ANY_RUNNER
  template <class Step>
  KRYLITH_PORTABLE void operator()(const Step& step) {
    using Sums = Step::Sums;
    if (state_->stopped()) return;
    [[maybe_unused]] const Sums sums = sum_rows<Sums>([&](Row<W> v, Sums& own) { step(*state_, v, own); });
    if constexpr (HasFinish<Step, State>) Group::once([&] { step.finish(*state_, sums); });
  }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE void multiply(int x, int y) {
    if (state_->wants_products()) sum_rows<NoSums>([&](Row<W> v, NoSums& /*sums*/) { v[y] = product(v, x); });
  }

  KRYLITH_ANY_RUNNER
  template <class Use>
  KRYLITH_PORTABLE void multiply(int x, int y, int w, Use use) {
    if (!state_->wants_products()) return;
    const auto dots = sum_rows<Dots<W>>([&](Row<W> v, Dots<W>& own) { own.add(v[w], v[y] = product(v, x)); });
    Group::once([&] { use.finish(*state_, dots); });
  }

  template <class... Arguments>
  KRYLITH_PORTABLE void precondition(Arguments... /*arguments*/) {}

 private:
  KRYLITH_ANY_RUNNER
  template <class Sums, class Body>
  KRYLITH_PORTABLE Sums sum_rows(const Body& body) const {
    Sums sums{};
    Group::for_each(0, A_.order, [&](const auto& /*team*/, std::int32_t i, bool leads) {
      if (leads) body(vectors_.row(0, i), sums);
    });
    if constexpr (std::is_empty_v<Sums>) {
      return sums;
    } else {
      return Group::total(sums);
    }
  }

  KRYLITH_PORTABLE W product(Row<W> v, int x) const {
    W sum = 0;
    for (std::int32_t k = A_.pattern.offsets[v.index]; k < A_.pattern.offsets[v.index + 1]; ++k)
      sum += wide(A_.values[k]) * v.vector(x)[A_.pattern.columns[k]];
    return sum;
  }

  /// r = y / size - A candidate, and d = 0. Returns |r|.
  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE double restart(double size) {
    return std::sqrt(sum_rows<Dots<W>>([&](Row<W> v, Dots<W>& dots) {
                       const W r_i = A_.y[v.index] / size - product(v, slot::candidate);
                       dots.add(r_i, v[slot::r] = r_i);
                       v[slot::d] = 0;
                     }).square);
  }

  KRYLITH_ANY_RUNNER
  KRYLITH_PORTABLE Stop run_pass(double norm, double target, int breakdowns) {
    Group::once([&] {
      State& state = *new (state_) State;
      static_cast<Control&>(state) = {.breakdowns = breakdowns,
                                      .iterations = iterations_,
                                      .limit = plan_.max_iterations,
                                      .target = target,
                                      .residual = norm,
                                      .watched = norm,
                                      .lowest = norm};
      state.scalars = scalars_;
    });
    plan_.method.start(*this);
    for (std::int64_t j = 0; !state_->stopped(); ++j) plan_.method.iterate(*this, j);
    const Stop stop = state_->stop;
    iterations_ = state_->iterations;
    if constexpr (requires { plan_.method.conclude(*this); }) {
      Group::once([&] { state_->stop = Stop::running; });
      plan_.method.conclude(*this);
    }
    sum_rows<NoSums>([&](Row<W> v, NoSums& /*sums*/) { v[slot::candidate] += v[slot::d]; });
    return stop;
  }

  const Plan& plan_;
  SmallSystem<T> A_;
  State* state_;
  W* scalars_;
  W* jacobi_;
  Vectors<W> vectors_;
  double gain_;
  std::int64_t iterations_ = 0;
};

}  // namespace krylith::detail::batch
