#include "solvers/ladder.hpp"

#include <algorithm>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "preconditioners/factor/factorisation.hpp"
#include "solvers/autopsy.hpp"
#include "solvers/diagnosis.hpp"

namespace krylith::detail {
namespace {

bool has_fault(const Outcomes& outcomes) {
  const Status status = outcomes.summary().status;
  return status == Status::stagnated || status == Status::breakdown || status == Status::indefinite ||
         status == Status::non_finite;
}

bool is_settled(const Outcome& outcome) { return outcome.status == Status::converged || outcome.rounding_limited; }

bool are_settled(const Outcomes& outcomes) {
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    if (!is_settled(outcomes[j])) return false;
  }
  return true;
}

/// A method blames rounding when its estimate parts from the true residual, but an unstable preconditioner does that
/// too.
template <Scalar T>
void check_rounding(Outcomes& outcomes, const Dense<T>& x, const Autopsy<T>& autopsy, bool trusts_method) {
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    Outcome& outcome = outcomes[j];
    if (outcome.status != Status::stagnated && outcome.status != Status::breakdown && !outcome.abandoned) continue;
    if (trusts_method && outcome.rounding_limited) continue;
    outcome.rounding_limited = autopsy.is_at_rounding_floor(outcome, x.column(j)).value_or(outcome.rounding_limited);
    if (outcome.rounding_limited) outcome.status = Status::stagnated;
  }
}

template <Scalar T>
Dense<T> first_columns(Dense<T>& block, std::int64_t columns) {
  return Dense<T>::view(block.executor(), block.data(), block.rows(), columns, block.strides(), Validate::no);
}

}  // namespace

/// One solve's way up. x holds the best answer so far for each column.
template <Scalar T>
class Ladder<T>::Climb {
 public:
  Climb(Ladder& ladder, const Dense<T>& b, Dense<T>& x, Watch& watch)
      : ladder_(ladder), task_(ladder.task_), b_(b), x_(x), watch_(watch), autopsy_(task_.A) {}

  /// `first` is what the remembered rung has left in x, if there was one.
  Outcomes run(std::optional<Outcomes> first) {
    if (first) {
      record(*first, x_);
      best_ = std::move(first);
    }
    for (Plan plan = ladder_.plan(); !best_ || should_go_on();) {
      const std::optional<Rung> rung = plan.next(trials_);
      if (!rung) break;
      attempt(*rung);
    }
    if (!best_) throw OutOfMemory("no method could be set up; the first " + attempts_.front().ending);
    return conclude(*std::move(best_));
  }

 private:
  bool should_go_on() const {
    return (!are_settled(*best_) || doubts_rounding()) && !watch_.interruption() && !autopsy_.finds_non_finite() &&
           task_.options.max_iterations > 0;
  }

  /// Incomplete factors of a singular A blow x up along a null vector, and a high floor is then their own doing.
  bool doubts_rounding() const {
    return best_->summary().status != Status::converged && best_->setup->preconditioner.starts_with("ilu") &&
           best_->summary().relative_residual > std::pow(epsilon<T>, 0.75);
  }

  void attempt(const Rung& rung) {
    // Until some x has been judged there is no result to return, so the watch must wait.
    if (auto obstacle = ladder_.set_up(rung, b_.cols(), best_ ? &watch_ : nullptr)) {
      trials_.push_back({rung});
      attempts_.push_back(unmade_attempt(rung.applied_to(task_.options), rung.reason, *std::move(obstacle)));
      return;
    }
    Dense<T> trial = first_columns(ladder_.guess_, b_.cols()).clone();
    Outcomes outcomes = ladder_.stage_->solve(b_, trial, watch_);
    record(outcomes, trial);

    const bool takes_all = !best_ || outcomes.summary().status == Status::converged;
    if (!best_) best_ = outcomes;
    for (std::int64_t j = 0; j < b_.cols(); ++j) {
      if (!takes_all && !is_better(outcomes[j], (*best_)[j])) continue;
      copy(trial.column(j), x_.column(j));
      (*best_)[j] = outcomes[j];
      best_->setup = outcomes.setup;
    }
  }

  static bool is_better(const Outcome& outcome, const Outcome& best) {
    if (best.status == Status::converged) return false;
    if (outcome.relative_residual == best.relative_residual) return best.abandoned;
    return outcome.relative_residual < best.relative_residual;
  }

  void record(Outcomes& outcomes, const Dense<T>& x) {
    check_rounding(outcomes, x, autopsy_, /*trusts_method=*/false);
    const Outcome summary = outcomes.summary();
    trials_.push_back({ladder_.rung_, summary.status, summary.abandoned, ladder_.stage_->finds_singular(),
                       summary.relative_residual});
    attempts_.push_back(attempt_of(outcomes));
  }

  Outcomes conclude(Outcomes outcomes) {
    Setup& setup = own_setup(outcomes);
    for (std::int64_t j = 0; j < outcomes.cols(); ++j)
      outcomes[j].condition = std::max(outcomes[j].condition, autopsy_.cancellation(outcomes[j], x_.column(j)));
    if (const std::optional<Status> interruption = watch_.interruption()) {
      for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
        if (!is_settled(outcomes[j])) outcomes[j].status = *interruption;
      }
    } else if (!are_settled(outcomes)) {
      setup.suspicion = autopsy_.blame_a_row();
      if (setup.suspicion.empty()) setup.suspicion = explain_climb(trials_, task_.options, setup.in_float);
      if (trials_.size() > 1) ladder_.stage_.reset();
    }
    setup.attempts = std::move(attempts_);
    return outcomes;
  }

  Ladder& ladder_;
  const Task<T>& task_;
  const Dense<T>& b_;
  Dense<T>& x_;
  Watch& watch_;
  Autopsy<T> autopsy_;
  std::vector<Trial> trials_;
  std::vector<Attempt> attempts_;
  std::optional<Outcomes> best_;
};

template <Scalar T>
Ladder<T>::Ladder(const Task<T>& task) : task_(task), guess_(Dense<T>::uninitialized(task.A.executor(), 0, 0)) {
  const SolveOptions& options = task.options;
  const bool has_rungs = task.A.rows() == task.A.cols() && options.solver != "lsmr" && options.solver != "direct";
  chooses_preconditioner_ =
      has_rungs && options.preconditioner == "auto" && !task.M && impl(task.A).entries() != nullptr;
  may_climb_ = chooses_preconditioner_ || (has_rungs && options.solver == "auto");
  set_up(plan().first(), 0, nullptr);
}

template <Scalar T>
Outcomes Ladder<T>::solve(const Dense<T>& b, Dense<T>& x) {
  Watch watch(task_.options);
  if (stage_) stage_->reserve(b.cols());
  if (may_climb_) keep_guess(x);
  if (!stage_) return Climb(*this, b, x, watch).run(std::nullopt);

  Outcomes outcomes = stage_->solve(b, x, watch);
  if (outcomes.summary().status == Status::converged || watch.interruption()) return outcomes;
  if (may_climb_) return Climb(*this, b, x, watch).run(std::move(outcomes));
  if (has_fault(outcomes)) {
    const Autopsy<T> autopsy(task_.A);
    check_rounding(outcomes, x, autopsy, /*trusts_method=*/true);
    if (!are_settled(outcomes)) own_setup(outcomes).suspicion = autopsy.blame_a_row();
  }
  return outcomes;
}

template <Scalar T>
void Ladder<T>::refresh() {
  if (stage_) {
    stage_->refresh();
  } else if (std::optional<Operator<T>> M = task_.M) {
    M->refresh();
  }
}

template <Scalar T>
Plan Ladder<T>::plan() const {
  const Operator<T>& A = task_.A;
  Traits traits{.shape = {A.rows(), A.cols()}, .is_complex = is_complex<T>, .on_gpu = A.executor().is_gpu()};
  if (task_.M) traits.given_suits_cg = impl(*task_.M).suits_cg();
  if (const auto* matrix = dynamic_cast<const SparseImpl<Native<T>>*>(impl(A).entries()); matrix && may_climb_) {
    traits.nnz = matrix->structure().nnz;
    traits.profile = matrix->profile();
  }
  return {traits, task_.options};
}

template <Scalar T>
void Ladder<T>::keep_guess(const Dense<T>& x) {
  if (x.cols() > guess_.cols()) guess_ = Dense<T>::uninitialized(x.executor(), x.rows(), x.cols());
  if (x.cols() > 0) copy(x, first_columns(guess_, x.cols()));
}

template <Scalar T>
std::optional<std::string> Ladder<T>::set_up(const Rung& rung, std::int64_t columns, Watch* watch) {
  stage_.reset();
  rung_ = rung;
  try {
    auto stage = Stage<T>::make(task_, rung, watch);
    stage->reserve(columns);
    stage_ = std::move(stage);
    return std::nullopt;
  } catch (const factor::Abandoned&) {
    return watch != nullptr && watch->interruption() ? "was interrupted in its set-up" : "would have cost too much";
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    const bool is_callers_wish = !chooses_preconditioner_ || rung.preconditioner == "jacobi";
    if (is_callers_wish && watch == nullptr) throw;
    return std::string("could not be set up: ") + error.what();
  }
}

#define KRYLITH_INSTANTIATE(T) template class Ladder<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
