#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "solvers/driver/inner_solver.hpp"
#include "solvers/driver/workspace.hpp"
#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// Runs a method in batches of iterations, and lets the stopping criteria follow it between them.
template <class T, class Method, class Runner>
class MethodSolver final : public InnerSolver<T> {
 public:
  explicit MethodSolver(const InnerProblem<T>& problem)
      : problem_(problem),
        method_(problem.options, whole_shape(problem.A)),
        looks_often_(problem.A.traits().calls_user || problem.M.traits().calls_user || problem.M.traits().is_variable),
        is_costly_(problem.M.traits().is_costly) {}

  std::string_view runner(std::int64_t columns) const override { return Runner::name(problem_.A, columns); }

  Vectors<T> allocate(std::int64_t columns) override {
    return work_.emplace(problem_, method_, columns).memory.vectors();
  }

  void precondition(std::int64_t first, std::int64_t count) override {
    const Vectors<T> vectors = work_->memory.vectors();
    const Strides strides{.col = vectors.slots * vectors.pitch};
    const BlockProduct<T> all{
        {vectors.vector(first, slot::r), strides}, {vectors.vector(first, slot::d), strides}, count, 1, 0};
    if (const OperatorImpl<T>* shared = count > 1 ? problem_.M.for_columns(count) : nullptr)
      return shared->multiply_block(all);
    for (std::int64_t j = 0; j < count; ++j) problem_.M.multiply(all.column(j));
  }

  void run(std::span<StoppingCriterion> criteria, ProgressMonitor& monitor) override {
    Runner& run = work_->run;
    start(criteria);
    std::int64_t done = 0;
    do {
      const int count = next_batch(criteria, done);
      run.iterate(method_, done, count);
      done += count;
      follow(criteria);
      monitor.report(criteria);
    } while (!std::ranges::all_of(run.states(), &Control::stopped) && !monitor.interruption());

    if constexpr (requires { method_.conclude(run); }) {
      for (std::size_t j = 0; j < criteria.size(); ++j) {
        if (!criteria[j].done()) run.states()[j].stop = Stop::running;
      }
      run.upload();
      method_.conclude(run);
    }
  }

 private:
  struct Work {
    Work(const InnerProblem<T>& problem, const Method& method, std::int64_t columns)
        : memory(problem.A, problem.M, columns, method.vectors(), method.scalars(), problem.options.history),
          run({problem.A, problem.M, memory.vectors(problem.weights), problem.adjoint}, columns),
          first_residuals(columns) {}

    Workspace<T> memory;
    Runner run;
    std::vector<double> first_residuals;  ///< of the pass
  };

  void start(std::span<const StoppingCriterion> criteria) {
    Runner& run = work_->run;
    run.reset(std::ssize(criteria));
    for (std::int64_t j = 0; auto& state : run.states()) {
      static_cast<Control&>(state) = criteria[j].next_pass();
      work_->first_residuals[j] = state.residual;
      state.history = work_->memory.ring(j);
      state.scalars = work_->memory.scalars(j++);
      state.scalar_count = method_.scalars();
      state.magnification = problem_.M.traits().magnification;
      state.first_row = problem_.A.distribution().first_row;
    }
    run.upload();
    method_.start(run);
  }

  void follow(std::span<StoppingCriterion> criteria) {
    Runner& run = work_->run;
    run.download();
    work_->memory.download_rings();
    bool gives_up = false;
    for (std::int64_t j = 0; Control& state : run.states()) {
      StoppingCriterion& criterion = criteria[j];
      criterion.follow(state, work_->memory.host_ring(j++));
      if (state.stopped() || !criterion.progress_test().has_run_out()) continue;
      state.stop = Stop::limit;
      gives_up = true;
    }
    if (gives_up) run.upload();
  }

  /// Costly iterations shouldn't be enqueued in vain, but to wait after each leaves a GPU idle. So a batch takes up to
  /// half of those that the pace so far leaves to do.
  std::int64_t safely_ahead(std::int64_t done) {
    double most = std::min(static_cast<double>(done), 4.0);
    for (std::size_t j = 0; const Control& state : work_->run.states()) {
      const double gained = std::log(work_->first_residuals[j++] / state.lowest);
      if (!state.stopped() && gained > 0)
        most = std::fmin(most, std::log(state.lowest / state.target) / gained * static_cast<double>(done) / 2);
    }
    return static_cast<std::int64_t>(std::fmax(most, 1));
  }

  /// It ends at a checkpoint, so that a slow method is stopped at the same iteration whatever the batch.
  int next_batch(std::span<const StoppingCriterion> criteria, std::int64_t done) {
    std::int64_t batch = looks_often_ ? 1 : Runner::default_batch(problem_.A, std::ssize(criteria));
    if (is_costly_ && batch > 1) batch = std::min(batch, safely_ahead(done));
    if (problem_.options.batch > 0) batch = problem_.options.batch;
    std::int64_t left = 0;
    for (std::int64_t j = 0; const Control& state : work_->run.states()) {
      const std::int64_t checkpoint = criteria[j++].progress_test().checkpoint();
      if (state.stopped()) continue;
      left = std::max(left, state.limit - state.iterations);
      batch = std::min(batch, checkpoint - state.iterations);
    }
    return static_cast<int>(std::min({batch, left, method_.cycle_length() - done}));
  }

  InnerProblem<T> problem_;
  Method method_;
  bool looks_often_;
  bool is_costly_;
  std::optional<Work> work_;
};

}  // namespace krylith::detail
