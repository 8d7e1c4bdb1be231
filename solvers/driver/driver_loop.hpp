#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/loops/runner.hpp"
#include "core/memory/host_memory.hpp"
#include "solvers/driver/driver.hpp"
#include "solvers/driver/driver_steps.hpp"
#include "solvers/driver/workspace.hpp"

namespace krylith::detail {

template <class T, class Inner, class Runner>
class DriverLoop final : public Driver<T> {
 public:
  DriverLoop(const Problem<T>& problem, Passes<Inner>& passes)
      : problem_(problem), shape_{problem.A.rows(), problem.A.cols()}, passes_(passes) {}

  void reserve(std::int64_t columns) override {
    if (columns <= (work_ ? work_->columns : 0)) return;
    work_.reset();
    with_host_memory("setting up a solver", [&] { work_.emplace(problem_.A, passes_.allocate(columns), columns); });
  }

  std::span<Judge> solve(Block<const T> b, Block<T> x, std::int64_t columns, const StoppingRule& rule,
                         Watch& watch) override {
    judges_.clear();
    if (columns == 0) return judges_;

    answers_ = x;
    survey(b, x, columns, rule);
    while (check(b, x, rule, watch.interruption())) {
      passes_.run(judges_, watch);
      work_->checks(correction(rule));
    }
    problem_.A.executor().synchronize();
    return judges_;
  }

  Dense<Public<T>> current_x(const StoppingRule& rule) override {
    using Iterate = Dense<Public<T>>;
    const Executor& exec = problem_.A.executor();
    auto x = Iterate::uninitialized(exec, shape_.cols, std::ssize(judges_));
    // A step passes over the columns that are done.
    for (std::int64_t j = 0; j < x.cols(); ++j) {
      if (!judges_[j].done()) continue;
      copy(Iterate::view(exec, as_public(answers_.column(j).data), x.rows(), 1, answers_.strides, Validate::no),
           x.column(j));
    }
    work_->checks(FormIterate<T, Inner>{correction(rule), output(x)});
    return x;
  }

 private:
  static constexpr bool is_mixed = !std::is_same_v<T, Inner>;

  /// Where the checks keep a product, which takes two vectors.
  static constexpr int product = slot::first_free;

  /// In the method's precision, the checks borrow its vectors.
  struct Work {
    Work(const OperatorImpl<T>& A, const Vectors<Inner>& of_method, std::int64_t most_columns)
        : columns(most_columns),
          inner(of_method),
          own(A, is_mixed ? columns : 0, product + 2),
          checks({A, A, vectors()}, columns) {}

    Vectors<T> vectors() const {
      if constexpr (is_mixed) {
        return own.vectors();
      } else {
        return inner;
      }
    }

    std::int64_t columns;
    Vectors<Inner> inner;
    WorkVectors<T> own;
    Runner checks;
  };

  Public<T>* candidate(std::int64_t column) const {
    return as_public(work_->vectors().vector(column, slot::candidate));
  }

  AddCorrection<T, Inner> correction(const StoppingRule& rule) const {
    return {work_->inner, shape_, rule.inner_scale};
  }

  void survey(Block<const T> b, Block<T> x, std::int64_t columns, const StoppingRule& rule) {
    Runner& checks = work_->checks;
    checks.reset(columns);
    checks.upload();
    checks(Survey<T>{b, x, problem_.weights.view(), shape_});
    checks.download();
    for (Check& check : checks.states()) {
      check.verdict.keep = judges_.emplace_back(rule, check.input, std::ssize(judges_)).b_is_zero();
    }
    if (std::ranges::none_of(judges_, &Judge::b_is_zero)) return;
    checks.upload();
    checks(ClearGuess<T>{});
  }

  /// Projecting x afterwards would change the residual that was reported for it.
  void project_candidates() {
    for (std::int64_t j = 0; j < std::ssize(judges_); ++j) {
      if (!judges_[j].done()) problem_.projector->project(candidate(j));
    }
  }

  /// Judges each candidate by its true residual, and returns whether any goes on.
  bool check(Block<const T> b, Block<T> x, const StoppingRule& rule, std::optional<Status> interruption) {
    if (problem_.projector != nullptr) project_candidates();
    Runner& checks = work_->checks;
    const WeightsView weights = problem_.weights.view();
    const TrueResidual<T> residual{b, multiply_precisely(problem_.A, slot::candidate, product)};
    const FollowVerdict<T, Inner> follow_verdict{
        residual, rule.norm == MethodNorm::equilibrated ? weights : WeightsView{}, x, work_->inner, shape_};

    checks(MeasureResidual<T, Inner>{residual, weights, work_->inner, shape_});
    checks.download();
    if constexpr (!is_mixed) {
      if (problem_.adjoint != nullptr) measure_gradient(follow_verdict);
    }
    for_each_open([](Judge& judge, Check& check) { judge.observe(check); });
    if (std::ranges::any_of(judges_, &Judge::wants_preconditioned)) measure_preconditioned(follow_verdict);
    if (std::ranges::any_of(judges_, &Judge::wants_noise)) measure_noise();

    for_each_open([&](Judge& judge, Check& check) { check.verdict = judge.judge(interruption); });
    checks.upload();
    checks(follow_verdict);

    if (std::ranges::all_of(judges_, &Judge::done)) return false;
    for (Check& check : checks.states()) check.stop_if(!check.verdict.resume, Stop::idle);
    checks.upload();
    return true;
  }

  /// For each column that isn't done.
  template <class Visit>
  void for_each_open(const Visit& visit) {
    for (std::size_t j = 0; Check& check : work_->checks.states()) {
      if (Judge& judge = judges_[j++]; !judge.done()) visit(judge, check);
    }
  }

  /// The residual is scaled first, as for a pass, so that A^H r stays in range.
  void measure_gradient(const FollowVerdict<T, Inner>& follow_verdict) {
    Runner& checks = work_->checks;
    for (Check& check : checks.states()) check.verdict = {.resume = true, .scale = scale_for(check.measurement.norm())};
    checks.upload();
    checks(follow_verdict);
    checks(MeasureGradient<T>{multiply_precisely(*problem_.adjoint, slot::r, product + 2), problem_.weights.view(),
                              shape_});
    checks.download();
  }

  void measure_preconditioned(const FollowVerdict<T, Inner>& follow_verdict) {
    Runner& checks = work_->checks;
    for_each_open([](Judge& judge, Check& check) { check.verdict = {.resume = true, .scale = judge.next_scale()}; });
    checks.upload();
    checks(follow_verdict);
    for (std::int64_t j = 0; j < std::ssize(judges_); ++j) {
      if (judges_[j].wants_preconditioned()) passes_.precondition(j);
    }
    checks(MeasurePreconditioned<T, Inner>{work_->inner});
    checks.download();
    for_each_open([](Judge& judge, Check& check) {
      if (judge.wants_preconditioned()) judge.observe_preconditioned(check.preconditioned);
    });
  }

  void measure_noise() {
    Runner& checks = work_->checks;
    checks(Perturb<T>{problem_.A.distribution().first_row, shape_});
    // One column after another, so that each has the bits that it would have alone.
    const Vectors<T> vectors = work_->vectors();
    for (std::int64_t j = 0; j < std::ssize(judges_); ++j) {
      if (judges_[j].wants_noise())
        problem_.A.multiply({.x = {vectors.vector(j, slot::r)}, .y = {vectors.vector(j, slot::d)}});
    }
    checks(MeasureNoise<T>{problem_.weights.view(), shape_});
    checks.download();
    for_each_open([](Judge& judge, Check& check) {
      if (judge.wants_noise()) judge.observe_noise(check.noise);
    });
  }

  PreciseProduct<T> multiply_precisely(const OperatorImpl<T>& A, int x, int y) {
    return {y, A.rows(), work_->checks.multiply_precisely(A, x, y)};
  }

  Problem<T> problem_;
  Shape shape_;
  Passes<Inner>& passes_;
  std::optional<Work> work_;
  std::vector<Judge> judges_;
  Block<T> answers_;  ///< the x of the solve under way, which has no candidate that was refused
};

}  // namespace krylith::detail
