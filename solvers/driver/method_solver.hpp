#pragma once

#include <algorithm>
#include <optional>

#include "solvers/driver/inner_solver.hpp"
#include "solvers/driver/workspace.hpp"
#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// Runs a method in batches of iterations, and lets the judges follow it between them.
template <class T, class Method, class Runner>
class MethodPasses final : public Passes<T> {
 public:
  explicit MethodPasses(const InnerProblem<T>& problem)
      : problem_(problem), method_(problem.options, whole_shape(problem.A)) {}

  std::string_view runner(std::int64_t columns) const override { return Runner::name(problem_.A, columns); }
  bool error_always_falls() const override { return Method::error_always_falls; }

  Vectors<T> allocate(std::int64_t columns) override {
    return work_.emplace(problem_, method_, columns).memory.vectors();
  }

  void precondition(std::int64_t column) override {
    const Vectors<T> vectors = work_->memory.vectors();
    problem_.M.multiply({.x = {vectors.vector(column, slot::r)}, .y = {vectors.vector(column, slot::d)}});
  }

  void run(std::span<Judge> judges, Watch& watch) override {
    Runner& run = work_->run;
    start(judges);
    std::int64_t done = 0;
    do {
      const int count = next_batch(judges, done);
      run.iterate(method_, done, count);
      done += count;
      follow(judges);
      watch.report(judges);
    } while (!std::ranges::all_of(run.states(), &Control::stopped) && !watch.interruption());

    if constexpr (requires { method_.conclude(run); }) {
      for (std::size_t j = 0; j < judges.size(); ++j) {
        if (!judges[j].done()) run.states()[j].stop = Stop::running;
      }
      run.upload();
      method_.conclude(run);
    }
  }

 private:
  struct Work {
    Work(const InnerProblem<T>& problem, const Method& method, std::int64_t columns)
        : memory(problem.A, problem.M, columns, method.vectors(), method.scalars(), problem.options.history),
          run({problem.A, problem.M, memory.vectors(problem.weights), problem.adjoint}, columns) {}

    Workspace<T> memory;
    Runner run;
  };

  void start(std::span<const Judge> judges) {
    Runner& run = work_->run;
    run.reset(std::ssize(judges));
    for (std::int64_t j = 0; auto& state : run.states()) {
      static_cast<Control&>(state) = judges[j].next_pass();
      state.history = work_->memory.ring(j);
      state.scalars = work_->memory.scalars(j++);
      state.scalar_count = method_.scalars();
      state.magnification = problem_.M.traits().magnification;
      state.first_row = problem_.A.distribution().first_row;
    }
    run.upload();
    method_.start(run);
  }

  void follow(std::span<Judge> judges) {
    Runner& run = work_->run;
    run.download();
    work_->memory.download_rings();
    bool gives_up = false;
    for (std::int64_t j = 0; Control& state : run.states()) {
      Judge& judge = judges[j];
      judge.follow(state, work_->memory.host_ring(j++));
      if (state.stopped() || !judge.patience().has_run_out()) continue;
      state.stop = Stop::limit;
      gives_up = true;
    }
    if (gives_up) run.upload();
  }

  /// It ends at a checkpoint, so that patience runs out at the same iteration whatever the batch.
  int next_batch(std::span<const Judge> judges, std::int64_t done) {
    const bool looks_often =
        problem_.A.traits().calls_user || problem_.M.traits().calls_user || problem_.M.traits().is_costly;
    std::int64_t batch = looks_often ? 1 : Runner::default_batch(problem_.A, std::ssize(judges));
    if (problem_.options.batch > 0) batch = problem_.options.batch;
    std::int64_t left = 0;
    for (std::int64_t j = 0; const Control& state : work_->run.states()) {
      const std::int64_t checkpoint = judges[j++].patience().checkpoint();
      if (state.stopped()) continue;
      left = std::max(left, state.limit - state.iterations);
      batch = std::min(batch, checkpoint - state.iterations);
    }
    return static_cast<int>(std::min({batch, left, method_.cycle_length() - done}));
  }

  InnerProblem<T> problem_;
  Method method_;
  std::optional<Work> work_;
};

}  // namespace krylith::detail
