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
  DriverLoop(const Problem<T>& problem, InnerSolver<Inner>& solver)
      : problem_(problem), shape_{problem.A.rows(), problem.A.cols()}, inner_(solver) {}

  void reserve(std::int64_t columns) override {
    if (columns <= (work_ ? work_->columns : 0)) return;
    work_.reset();
    with_host_memory("setting up a solver", [&] { work_.emplace(problem_.A, inner_.allocate(columns), columns); });
  }

  std::span<StoppingCriterion> solve(Block<const T> b, Block<T> x, std::int64_t columns, const StoppingRule& rule,
                                     ProgressMonitor& monitor) override {
    criteria_.clear();
    if (columns == 0) return criteria_;

    survey(b, x, columns);
    begin(rule);
    for (bool is_zero = has_zero_product(); check(b, x, rule, monitor.interruption(), is_zero); is_zero = false) {
      const bool is_first = std::ranges::all_of(criteria_, [](const auto& one) { return one.iterations() == 0; });
      is_first&& rule.is_direct&& rule.error.most_gain > 0 ? apply_factors(monitor) : inner_.run(criteria_, monitor);
      work_->checks(correction(rule));
    }
    problem_.A.executor().synchronize();
    return criteria_;
  }

  void apply(const T* b, T* x, const StoppingRule& rule, ProgressMonitor& monitor) override {
    const Executor& exec = problem_.A.executor();
    criteria_.clear();
    fill_adjacent(exec, x, shape_.cols, 0);
    survey({b, {}}, {x, {}}, 1);
    // As any other operator would, so that the outer method reports it.
    if (!std::isfinite(work_->checks.states()[0].input.b.plain.value()))
      return fill_adjacent(exec, x, shape_.cols, std::numeric_limits<Real<T>>::quiet_NaN());
    begin(rule);
    for (bool is_zero = true; check({b, {}}, answers_, rule, monitor.interruption(), is_zero); is_zero = false) {
      inner_.run(criteria_, monitor);
      if (criteria_[0].method_has_finished()) return work_->checks(FormIterate<T, Inner>{correction(rule), answers_});
      work_->checks(correction(rule));
    }
  }

  Dense<Public<T>> current_x(const StoppingRule& rule) override {
    using Iterate = Dense<Public<T>>;
    const Executor& exec = problem_.A.executor();
    auto x = Iterate::uninitialized(exec, shape_.cols, std::ssize(criteria_));
    // A step passes over the columns that are done.
    for (std::int64_t j = 0; j < x.cols(); ++j) {
      if (!criteria_[j].done()) continue;
      copy(Iterate::view(exec, as_public(answers_.column(j).data), x.rows(), 1, answers_.strides, Validate::no),
           x.column(j));
    }
    inner_.complete_corrections();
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

  void survey(Block<const T> b, Block<T> x, std::int64_t columns) {
    Runner& checks = work_->checks;
    answers_ = x;
    checks.reset(columns);
    checks.upload();
    checks(Survey<T>{b, x, problem_.weights.view(), shape_});
    checks.download();
  }

  void begin(const StoppingRule& rule) {
    Runner& checks = work_->checks;
    for (Check& check : checks.states()) {
      check.verdict.keep =
          criteria_.emplace_back(rule, check.input, rule.first_column + std::ssize(criteria_)).b_is_zero();
    }
    if (std::ranges::none_of(criteria_, &StoppingCriterion::b_is_zero)) return;
    checks.upload();
    checks(ClearGuess<T>{});
  }

  /// Projecting x afterwards would change the residual that was reported for it.
  void project_candidates() {
    for (std::int64_t j = 0; j < std::ssize(criteria_); ++j) {
      if (!criteria_[j].done()) problem_.projector->project(candidate(j));
    }
  }

  /// Checks each candidate by its true residual, and returns whether any goes on.
  bool check(Block<const T> b, Block<T> x, const StoppingRule& rule, std::optional<Status> interruption, bool is_zero) {
    if (problem_.projector != nullptr) project_candidates();
    Runner& checks = work_->checks;
    const WeightsView weights = problem_.weights.view();
    const TrueResidual<T> residual{b,
                                   is_zero ? zero_product() : multiply_precisely(problem_.A, slot::candidate, product)};
    const FollowVerdict<T, Inner> follow_verdict{
        residual, rule.norm == MethodNorm::equilibrated ? weights : WeightsView{}, x, work_->inner, shape_};

    if (is_zero) {
      for (Check& check : checks.states()) check.measurement = {check.input.b, check.input.b, {}, {}};
    } else {
      checks(MeasureResidual<T, Inner>{residual, weights, work_->inner, shape_});
      checks.download();
    }
    if constexpr (!is_mixed) {
      if (problem_.adjoint != nullptr) measure_gradient(follow_verdict);
    }
    for_each_open([](StoppingCriterion& criterion, Check& check) { criterion.observe(check); });
    if (std::ranges::any_of(criteria_, &StoppingCriterion::wants_preconditioned))
      measure_preconditioned(follow_verdict);
    if (std::ranges::any_of(criteria_, &StoppingCriterion::wants_noise)) measure_noise();

    for_each_open([&](StoppingCriterion& criterion, Check& check) { check.verdict = criterion.decide(interruption); });
    checks.upload();
    checks(follow_verdict);

    if (std::ranges::all_of(criteria_, &StoppingCriterion::done)) return false;
    for (Check& check : checks.states()) check.stop_if(!check.verdict.resume, Stop::idle);
    checks.upload();
    return true;
  }

  /// d = M r, for each run of such columns at once.
  template <class Holds>
  void precondition_where(const Holds& holds) {
    for (auto run = criteria_.begin(); (run = std::ranges::find_if(run, criteria_.end(), holds)) != criteria_.end();) {
      const auto end = std::ranges::find_if_not(run, criteria_.end(), holds);
      inner_.precondition(run - criteria_.begin(), end - run);
      run = end;
    }
  }

  /// Sound complete factors need no method around them for a first pass, which is most often the only one.
  void apply_factors(ProgressMonitor& monitor) {
    precondition_where([](const StoppingCriterion& criterion) { return !criterion.done(); });
    for (StoppingCriterion& criterion : criteria_) {
      Control pass = criterion.next_pass();
      pass.iterations = 1;
      pass.stop = Stop::limit;  // it makes no claim about the residual
      criterion.follow(pass, &pass.residual);
    }
    monitor.report(criteria_);
  }

  /// For each column that isn't done.
  template <class Visit>
  void for_each_open(const Visit& visit) {
    for (std::size_t j = 0; Check& check : work_->checks.states()) {
      if (StoppingCriterion& criterion = criteria_[j++]; !criterion.done()) visit(criterion, check);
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
    for_each_open([](StoppingCriterion& criterion, Check& check) {
      check.verdict = {.resume = true, .scale = criterion.next_scale()};
    });
    checks.upload();
    checks(follow_verdict);
    precondition_where(&StoppingCriterion::wants_preconditioned);
    checks(MeasurePreconditioned<T, Inner>{work_->inner});
    checks.download();
    for_each_open([](StoppingCriterion& criterion, Check& check) {
      if (criterion.wants_preconditioned()) criterion.observe_preconditioned(check.preconditioned);
    });
  }

  void measure_noise() {
    Runner& checks = work_->checks;
    checks(Perturb<T>{problem_.A.distribution().first_row, shape_});
    // One column after another, so that each has the bits that it would have alone.
    const Vectors<T> vectors = work_->vectors();
    for (std::int64_t j = 0; j < std::ssize(criteria_); ++j) {
      if (criteria_[j].wants_noise())
        problem_.A.multiply({.x = {vectors.vector(j, slot::r)}, .y = {vectors.vector(j, slot::d)}});
    }
    checks(MeasureNoise<T>{problem_.weights.view(), shape_});
    checks.download();
    for_each_open([](StoppingCriterion& criterion, Check& check) {
      if (criterion.wants_noise()) criterion.observe_noise(check.noise);
    });
  }

  /// Whether A times the guess is zero. It isn't if A has an entry that isn't finite, which the check must then find.
  bool has_zero_product() {
    return problem_.A.entries() != nullptr && std::isfinite(problem_.weights.equilibrated_norm()) &&
           std::ranges::all_of(work_->checks.states(), [](const Check& check) { return check.input.nonzeros == 0; });
  }

  PreciseProduct<T> zero_product() const { return {product, shape_.rows, /*is_precise=*/false, /*is_zero=*/true}; }

  PreciseProduct<T> multiply_precisely(const OperatorImpl<T>& A, int x, int y) {
    return {y, A.rows(), work_->checks.multiply_precisely(A, x, y)};
  }

  Problem<T> problem_;
  Shape shape_;
  InnerSolver<Inner>& inner_;
  std::optional<Work> work_;
  std::vector<StoppingCriterion> criteria_;
  Block<T> answers_;  ///< the x of the solve under way, which has no candidate that was refused
};

}  // namespace krylith::detail
