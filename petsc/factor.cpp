#include <petsc/private/matimpl.h>

#include <sstream>

#include "krylith/mpi.hpp"
#include "matrix.hpp"
#include "options.hpp"
#include "types.hpp"
#include "vectors.hpp"

namespace krylith::petsc {
namespace {

/// The direct solver works in one process, so the first rank gathers the matrix and each right-hand side.
class Factors {
 public:
  explicit Factors(Mat factor) : factor_(factor), is_gathered_(ranks_in(comm_of(factor)) > 1) {
    int rank = 0;
    check(MPI_Comm_rank(comm_of(factor), &rank));
    is_first_rank_ = rank == 0;
  }

  void factorise(Mat mat, const MatFactorInfo* /*info*/) {
    OwnedMat whole = with_whole_rows(mat);
    if (is_gathered_) whole = gather(whole);
    check(read_options());
    on_first_rank([&] {
      if (matrix_.follow(whole) == Matrix::Change::pattern) direct_.reset();
      if (direct_) {
        direct_->refresh();
      } else if (matrix_.is_finite()) {
        direct_.emplace(matrix_.as_operator(), options_);
      }
    });
    const bool has_failed = on_any_rank(comm_of(factor_), is_first_rank_ && !direct_);
    // That is the one failure after which PETSc tries again.
    factor_->factorerrortype = has_failed ? MAT_FACTOR_NUMERIC_ZEROPIVOT : MAT_FACTOR_NOERROR;
    factor_->assembled = PETSC_TRUE;
  }

  template <Op op>
  void solve(Vec b, Vec x) {
    if (PetscIsInfOrNanReal(norm(b))) return check(VecSetInf(x));
    if (is_gathered_) scatter(b, whole_b_, SCATTER_FORWARD);
    on_first_rank([&] {
      with_vectors(is_gathered_ ? whole_b_ : b, is_gathered_ ? whole_x_ : x, Start::from_zero,
                   [&](const Vector& in, const Vector& out) {
                     // PETSc takes whatever MatSolve returns for a solution, so only an error can say otherwise.
                     const Result result = direct_.value().solve(in, out, {.transpose = op});
                     if (!result.converged()) throw Error(result.diagnosis());
                   });
    });
    if (is_gathered_) scatter(whole_x_, x, SCATTER_REVERSE);
  }

  void get_info(MatInfoType /*type*/, MatInfo* info) const {
    *info = {};
    info->block_size = 1;
    if (direct_) info->nz_used = info->nz_allocated = static_cast<PetscLogDouble>(direct_->summary().entries);
  }

  void view(PetscViewer viewer) const {
    std::ostringstream text;
    if (direct_) text << direct_->summary();
    petsc::view(viewer, options_, text.str());
  }

 private:
  PetscErrorCode read_options() {
    PetscOptionsBegin(comm_of(factor_), header(factor_)->prefix, "Krylith", "Mat");
    petsc::read_options(PetscOptionsObject, options_);
    PetscOptionsEnd();
    return 0;
  }

  /// Empty on the other ranks.
  OwnedMat gather(Mat mat) {
    PetscInt rows = 0;
    Owned<IS, ISDestroy> wanted;
    OwnedMat aij;
    check(MatGetSize(mat, &rows, nullptr));
    check(ISCreateStride(PETSC_COMM_SELF, is_first_rank_ ? rows : 0, 0, 1, wanted.out()));
    check(MatConvert(mat, MATAIJ, MAT_INITIAL_MATRIX, aij.out()));
    IS indices = wanted;
    Mat* parts = nullptr;
    OwnedMat whole;
    check(MatCreateSubMatrices(aij, 1, &indices, &indices, MAT_INITIAL_MATRIX, &parts));
    check(MatDuplicate(parts[0], MAT_COPY_VALUES, whole.out()));
    check(MatDestroySubMatrices(1, &parts));
    if (to_first_rank_ == nullptr) {
      OwnedVec model;
      check(MatCreateVecs(mat, nullptr, model.out()));
      check(VecScatterCreateToZero(model, to_first_rank_.out(), whole_b_.out()));
      check(VecDuplicate(whole_b_, whole_x_.out()));
    }
    return whole;
  }

  void scatter(Vec from, Vec to, ScatterMode mode) const {
    check(VecScatterBegin(to_first_rank_, from, to, INSERT_VALUES, mode));
    check(VecScatterEnd(to_first_rank_, from, to, INSERT_VALUES, mode));
  }

  void on_first_rank(const std::function<void()>& work) const {
    if (!is_gathered_) return work();
    mpi::together(comm_of(factor_), [&] {
      if (is_first_rank_) work();
    });
  }

  Mat factor_;
  bool is_gathered_;
  bool is_first_rank_;
  SolveOptions options_;
  Matrix matrix_;
  std::optional<Direct<PetscScalar>> direct_;
  Owned<VecScatter, VecScatterDestroy> to_first_rank_;
  OwnedVec whole_b_;
  OwnedVec whole_x_;
};

/// The analysis needs the values, so it waits for them.
template <class... Arguments>
PetscErrorCode skip_analysis(Arguments... /*arguments*/) {
  return 0;
}

PetscErrorCode get_solver_type(Mat /*factor*/, MatSolverType* type) {
  *type = "krylith";
  return 0;
}

}  // namespace

PetscErrorCode create_factor(Mat mat, MatFactorType type, Mat* created) {
  return guarded(comm_of(mat), [&] {
    check(MatCreate(comm_of(mat), created));
    Mat factor = *created;
    check(MatSetSizes(factor, mat->rmap->n, mat->cmap->n, mat->rmap->N, mat->cmap->N));
    check(PetscObjectChangeTypeName(header(factor), "krylith"));
    check(MatSetUp(factor));
    check(PetscFree(factor->solvertype));
    check(PetscStrallocpy("krylith", &factor->solvertype));
    check(PetscObjectComposeFunction(header(factor), "MatFactorGetSolverType_C", get_solver_type));
    factor->factortype = type;
    factor->trivialsymbolic = PETSC_TRUE;
    factor->data = new Factors(factor);
    factor->ops->lufactorsymbolic = skip_analysis;
    factor->ops->choleskyfactorsymbolic = skip_analysis;
    factor->ops->lufactornumeric = call<&Factors::factorise>;
    factor->ops->choleskyfactornumeric = call<&Factors::factorise>;
    factor->ops->solve = call<&Factors::solve<Op::none>>;
    factor->ops->solvetranspose = call<&Factors::solve<Op::transpose>>;
    factor->ops->getinfo = call<&Factors::get_info>;
    factor->ops->view = call<&Factors::view>;
    factor->ops->destroy = [](Mat self) {
      delete static_cast<Factors*>(std::exchange(self->data, nullptr));
      return PetscObjectComposeFunction(header(self), "MatFactorGetSolverType_C", nullptr);
    };
  });
}

}  // namespace krylith::petsc
