#include <petsc/private/kspimpl.h>

#include <sstream>

#include "hints.hpp"
#include "krylith/solver.hpp"
#include "matrix.hpp"
#include "options.hpp"
#include "types.hpp"
#include "vectors.hpp"

namespace krylith::petsc {
namespace {

constexpr PetscInt default_max_it = 10'000;

KSPConvergedReason reason_for(Status status, bool is_below_atol) {
  switch (status) {
    case Status::converged:
      return is_below_atol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case Status::iteration_limit:
    case Status::time_limit:
    case Status::cancelled:
      return KSP_DIVERGED_ITS;
    case Status::indefinite:
      return KSP_DIVERGED_INDEFINITE_MAT;
    case Status::non_finite:
      return KSP_DIVERGED_NANORINF;
    case Status::stagnated:
    case Status::breakdown:
      break;
  }
  return KSP_DIVERGED_BREAKDOWN;
}

class WholeSolve {
 public:
  explicit WholeSolve(KSP ksp) : ksp_(ksp) {}

  void read_options(PetscOptionItems* items) {
    if (petsc::read_options(items, options_)) solver_.reset();
    switch_pc_off();
  }

  /// PETSc's own preconditioner would be set up, and never applied.
  void switch_pc_off() {
    PC pc = nullptr;
    PCType type = nullptr;
    check(KSPGetPC(ksp_, &pc));
    check(PCGetType(pc, &type));
    if (type != nullptr && type != std::string_view(PCNONE)) replaced_pc_ = type;
    check(PCSetType(pc, PCNONE));
  }

  /// A KSP that lives on is changing its type, and needs a preconditioner again.
  void destroy() {
    const std::unique_ptr<WholeSolve> self(static_cast<WholeSolve*>(std::exchange(ksp_->data, nullptr)));
    PetscBool is_off = PETSC_FALSE;
    if (header(ksp_)->refct == 0 || replaced_pc_.empty()) return;
    check(PetscObjectTypeCompare(header(ksp_->pc), PCNONE, &is_off));
    if (is_off) check(PCSetType(ksp_->pc, replaced_pc_.c_str()));
  }

  void solve() {
    Mat mat = nullptr;
    check(KSPGetOperators(ksp_, &mat, nullptr));
    ksp_->its = 0;
    result_.reset();
    norm_of_b_ = norm(ksp_->vec_rhs);
    // Krylith itself transposes only on one rank.
    const bool is_explicit = ksp_->transpose_solve && ranks_in(comm_of(ksp_)) > 1;
    const Op op = ksp_->transpose_solve && !is_explicit ? Op::transpose : Op::none;
    prepare(is_explicit ? transpose_of(mat) : mat);
    const bool is_finite = matrix_.is_finite() && !PetscIsInfOrNanReal(norm_of_b_) &&
                           (ksp_->guess_zero || !PetscIsInfOrNanReal(norm(ksp_->vec_sol)));
    if (!is_finite) {
      ksp_->rnorm = std::numeric_limits<PetscReal>::quiet_NaN();
      ksp_->reason = KSP_DIVERGED_NANORINF;
      return;
    }

    if (sees_each_iteration_) report(0, first_residual(mat));
    const Overrides limits = overrides(op);
    with_vectors(ksp_->vec_rhs, ksp_->vec_sol, ksp_->guess_zero ? Start::from_zero : Start::from_y,
                 [&](const Vector& b, const Vector& x) { result_ = solver_->solve(b, x, limits); });
    if (null_space_.right != nullptr && op == Op::none) check(MatNullSpaceRemove(null_space_.right, ksp_->vec_sol));

    std::int64_t iterations = 0;
    for (const Attempt& attempt : result_->attempts()) iterations += attempt.iterations;
    // Krylith leaves out the part of b that no x can reach, which for PETSc is a part of the residual.
    const PetscReal unreachable = result_->removed_fraction() * norm_of_b_;
    const PetscReal residual = std::hypot(result_->relative_residual() * norm_of_b_, unreachable);
    const bool is_inconsistent = unreachable > std::max(*limits.rtol * norm_of_b_, *limits.atol);
    if (sees_each_iteration_ && iterations > ksp_->its) report(iterations, residual);
    ksp_->its = std::max(ksp_->its, static_cast<PetscInt>(iterations));
    ksp_->rnorm = residual;
    ksp_->reason = is_inconsistent ? KSP_DIVERGED_BREAKDOWN : reason_for(result_->status(), residual <= *limits.atol);
    if (!result_->converged()) check(PetscInfo(ksp_, "%s\n", result_->diagnosis().c_str()));
  }

  /// As KSPBuildSolution asks, for monitors such as that of the true residual.
  void build_solution(Vec into, Vec* solution) {
    if (!is_iterating_) return check(KSPBuildSolutionDefault(ksp_, into, solution));
    if (into == nullptr) {
      check(VecDuplicate(ksp_->vec_sol, current_x_.out()));
      into = current_x_;
    }
    transfer(solver_->current_x(), into);
    if (solution != nullptr) *solution = into;
  }

  void view(PetscViewer viewer) const {
    std::ostringstream text;
    if (result_) text << *result_ << '\n';
    if (result_ && result_->amg_summary()) text << *result_->amg_summary();
    petsc::view(viewer, options_, text.str());
  }

  void reset() {
    solver_.reset();
    matrix_ = {};
    transposed_ = {};
    transposed_detector_ = {};
  }

 private:
  Mat transpose_of(Mat mat) {
    if (!transposed_detector_.has_changed(mat) && transposed_ != nullptr) return transposed_;
    MatNullSpace space = nullptr;
    transposed_ = {};
    check(MatTranspose(with_whole_rows(mat), MAT_INITIAL_MATRIX, transposed_.out()));
    check(MatGetTransposeNullSpace(mat, &space));
    check(MatSetNullSpace(transposed_, space));
    check(MatGetNearNullSpace(mat, &space));
    check(MatSetNearNullSpace(transposed_, space));
    return transposed_;
  }

  void prepare(Mat mat) {
    const Matrix::Change change = matrix_.follow(mat);
    const SpaceIds spaces = space_ids(mat);
    const bool is_new_space = std::exchange(spaces_, spaces) != spaces;
    const bool sees_each_iteration =
        on_any_rank(comm_of(ksp_), ksp_->numbermonitors > 0 || ksp_->res_hist != nullptr || is_limited());
    if (change == Matrix::Change::pattern || is_new_space || sees_each_iteration != sees_each_iteration_)
      solver_.reset();
    sees_each_iteration_ = sees_each_iteration;
    if (!matrix_.is_finite()) return;
    if (change != Matrix::Change::none || is_new_space) {
      const KnownNullSpace before = std::exchange(null_space_, null_space_of(mat));
      if (before.both_sides.empty() != null_space_.both_sides.empty()) solver_.reset();
    }
    if (solver_) {
      if (change == Matrix::Change::values) solver_->refresh();
      return;
    }
    SolveOptions options = with_hints(options_, mat);
    if (!null_space_.both_sides.empty()) options.null_space = null_space_.both_sides;
    if (sees_each_iteration) {
      options.batch = 1;
      options.progress = std::bind_front(&WholeSolve::monitor, this);
    }
    solver_.emplace(matrix_.as_operator(), std::move(options));
  }

  bool is_limited() const { return ksp_->max_it != default_max_it && options_.max_iterations == default_max_it; }

  /// PETSc's tolerances may change from one solve to the next, as under an inexact Newton method.
  Overrides overrides(Op op) const {
    return {.rtol = options_.rtol.value_or(ksp_->rtol),
            .atol = options_.atol > 0 ? options_.atol : ksp_->abstol,
            .max_iterations = is_limited() ? std::optional<std::int64_t>(ksp_->max_it) : std::nullopt,
            .transpose = op};
  }

  PetscReal first_residual(Mat mat) const {
    if (ksp_->guess_zero) return norm_of_b_;
    OwnedVec residual;
    check(VecDuplicate(ksp_->vec_rhs, residual.out()));
    check(KSP_MatMult(ksp_, mat, ksp_->vec_sol, residual));
    check(VecAXPY(residual, -1, ksp_->vec_rhs));
    return norm(residual);
  }

  /// Krylith counts and limits the iterations of each attempt, and PETSc those of the whole solve.
  bool monitor(const Progress& progress) {
    const std::int64_t iteration = progress.earlier_iterations + progress.iterations;
    const PetscReal residual = progress.relative_residual * norm_of_b_;
    // The direct solver's step has no estimate of its own, and repeats the last.
    const bool is_news = std::isfinite(residual) && std::abs(residual - ksp_->rnorm) > 1e-14 * residual;
    if (is_news && iteration > ksp_->its) {
      is_iterating_ = true;
      report(iteration, residual);
    }
    return !is_limited() || iteration < ksp_->max_it || progress.earlier_iterations == 0;
  }

  void report(std::int64_t iteration, PetscReal residual) {
    ksp_->its = static_cast<PetscInt>(iteration);
    ksp_->rnorm = residual;
    const PetscErrorCode code = KSPMonitor(ksp_, ksp_->its, residual);
    is_iterating_ = false;
    check(code);
    check(KSPLogResidualHistory(ksp_, residual));
  }

  KSP ksp_;
  std::string replaced_pc_;
  SolveOptions options_;
  Matrix matrix_;
  OwnedMat transposed_;
  ChangeDetector transposed_detector_;
  SpaceIds spaces_;
  KnownNullSpace null_space_;
  std::optional<Solver<PetscScalar>> solver_;
  std::optional<Result> result_;
  PetscReal norm_of_b_ = 0;
  bool sees_each_iteration_ = false;  ///< for monitors, the history, or a limit on all attempts together
  bool is_iterating_ = false;
  OwnedVec current_x_;
};

}  // namespace

PetscErrorCode create_ksp(KSP ksp) {
  return guarded(comm_of(ksp), [&] {
    // With no preconditioner of PETSc's, these three norms are the same.
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 3));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 2));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_LEFT, 1));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_NATURAL, PC_LEFT, 1));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
    ksp->data = new WholeSolve(ksp);
    ksp->ops->setfromoptions = call<&WholeSolve::read_options>;
    ksp->ops->solve = call<&WholeSolve::solve>;
    ksp->ops->buildsolution = call<&WholeSolve::build_solution>;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    ksp->ops->view = call<&WholeSolve::view>;
    ksp->ops->reset = call<&WholeSolve::reset>;
    ksp->ops->setup = call<&WholeSolve::switch_pc_off>;
    ksp->ops->destroy = call<&WholeSolve::destroy>;
  });
}

}  // namespace krylith::petsc
