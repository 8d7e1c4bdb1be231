#pragma once

#include <algorithm>
#include <optional>

#include "core/host_memory.hpp"
#include "solvers/driver.hpp"
#include "solvers/driver_steps.hpp"
#include "solvers/watch.hpp"
#include "solvers/workspace.hpp"

namespace krylith::detail {

/// The loop that serves every method: check the true residual, have the method correct x, and check again.
template <class T, class Method, class MethodRunner, class CheckRunner>
class DriverLoop final : public Driver<T> {
 public:
  explicit DriverLoop(const Problem<T>& problem) : problem_(problem), method_(problem.options, problem.A.rows()) {}

  std::string_view runner() const override { return MethodRunner::name(problem_.A); }

  void reserve(std::int64_t columns) override {
    if (columns <= (work_ ? work_->memory.columns() : 0)) return;
    with_host_memory("setting up a solver", [&] { work_.emplace(problem_, method_, columns); });
  }

  std::vector<Attempt>& solve(Block<const T> b, Block<T> x, std::int64_t columns) override {
    attempts_.clear();
    if (columns == 0) return attempts_;

    Watch watch(problem_.options);
    survey(b, x, columns);
    while (check(b, x, watch.interruption())) {
      run_pass(watch);
      work_->checks(AddCorrection<T>{});
    }
    problem_.A.executor().synchronize();
    return attempts_;
  }

 private:
  struct Work {
    Work(const Problem<T>& problem, const Method& method, std::int64_t columns)
        : memory(problem.A, problem.M, columns, method.vectors(), method.scalars(), problem.options.history),
          checks(memory.system(), columns),
          run(memory.system(), columns) {}

    Workspace<T> memory;
    CheckRunner checks;
    MethodRunner run;
  };

  void survey(Block<const T> b, Block<T> x, std::int64_t columns) {
    const SolveOptions& options = problem_.options;
    const StoppingRule rule{
        options.rtol.value_or(0),   options.atol,    options.max_iterations,        epsilon<T>,
        Method::error_always_falls, options.history, problem_.projector != nullptr, problem_.M.magnification()};
    CheckRunner& checks = work_->checks;
    checks.reset(columns);
    checks.upload();
    checks(Survey<T>{b, x});
    checks.download();
    for (Check& check : checks.states()) {
      check.verdict.keep = attempts_.emplace_back(rule, check.measurement, std::ssize(attempts_)).b_is_zero();
    }
    if (std::ranges::none_of(attempts_, &Attempt::b_is_zero)) return;
    checks.upload();
    checks(ClearGuess<T>{});
  }

  /// Projecting x afterwards would change the residual that was reported for it.
  void project_candidates() {
    const Vectors<T>& vectors = work_->memory.system().vectors;
    for (std::int64_t j = 0; j < std::ssize(attempts_); ++j) {
      if (!attempts_[j].done()) problem_.projector->project(as_public(vectors.vector(j, slot::candidate)));
    }
  }

  /// Judges each candidate by its true residual, and returns whether any goes on.
  bool check(Block<const T> b, Block<T> x, std::optional<Status> interruption) {
    if (problem_.projector != nullptr) project_candidates();
    CheckRunner& checks = work_->checks;
    const TrueResidual<T> residual{b, checks.multiply_precisely(slot::candidate, TrueResidual<T>::product)};
    checks(MeasureResidual<T>{residual});
    checks.download();
    for_each_open(checks, [&](Attempt& attempt, Check& check) {
      check.verdict = attempt.judge(check.measurement, interruption);
    });
    checks.upload();
    checks(FollowVerdict<T>{residual, x});

    if (std::ranges::all_of(attempts_, &Attempt::done)) return false;
    for (Check& check : checks.states()) check.stop_if(!check.verdict.resume, Stop::idle);
    checks.upload();
    return true;
  }

  /// Runs the method on A d = r until it stops or the watch interrupts it.
  void run_pass(Watch& watch) {
    MethodRunner& run = work_->run;
    run.reset(std::ssize(attempts_));
    for (std::int64_t j = 0; auto& state : run.states()) {
      static_cast<Control&>(state) = attempts_[j].next_pass();
      state.history = work_->memory.ring(j);
      state.scalars = work_->memory.scalars(j++);
      state.scalar_count = method_.scalars();
      state.magnification = problem_.M.magnification();
    }
    run.upload();
    method_.start(run);

    std::int64_t done = 0;
    do {
      const int count = batch_after(done);
      run.iterate(method_, done, count);
      done += count;
      follow(watch);
    } while (!std::ranges::all_of(run.states(), &Control::stopped) && !watch.interruption());

    if constexpr (requires { method_.conclude(run); }) {
      for_each_open(run, [](Attempt& /*attempt*/, Control& state) { state.stop = Stop::running; });
      run.upload();
      method_.conclude(run);
    }
  }

  void follow(Watch& watch) {
    work_->run.download();
    work_->memory.download_rings();
    for (std::int64_t j = 0; j < std::ssize(attempts_); ++j)
      attempts_[j].follow(work_->run.states()[j], work_->memory.host_ring(j));
    watch.report(attempts_);
  }

  int batch_after(std::int64_t done) {
    const bool calls_user = problem_.A.calls_user() || problem_.M.calls_user();
    const int chosen = calls_user || problem_.M.is_costly() ? 1 : MethodRunner::default_batch(problem_.A);
    std::int64_t left = 0;
    for (const Control& state : work_->run.states()) {
      if (!state.stopped()) left = std::max(left, state.limit - state.iterations);
    }
    const std::int64_t batch = problem_.options.batch > 0 ? problem_.options.batch : chosen;
    return static_cast<int>(std::min({batch, left, method_.cycle_length() - done}));
  }

  /// Calls use(attempt, state) for each right-hand side that isn't done.
  template <class Runner, class Use>
  void for_each_open(Runner& runner, const Use& use) {
    for (std::size_t j = 0; j < attempts_.size(); ++j) {
      if (!attempts_[j].done()) use(attempts_[j], runner.states()[j]);
    }
  }

  Problem<T> problem_;
  Method method_;
  std::optional<Work> work_;
  std::vector<Attempt> attempts_;
};

}  // namespace krylith::detail
