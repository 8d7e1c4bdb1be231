#include <petsc/private/pcimpl.h>

#include <sstream>

#include "hints.hpp"
#include "krylith/solver.hpp"
#include "matrix.hpp"
#include "options.hpp"
#include "types.hpp"
#include "vectors.hpp"

namespace krylith::petsc {
namespace {

class Preconditioner {
 public:
  explicit Preconditioner(PC pc) : pc_(pc) {}

  void read_options(PetscOptionItems* items) { has_new_options_ |= petsc::read_options(items, options_); }

  void set_up() {
    const Matrix::Change change = matrix_.follow(pc_->pmat);
    const SpaceIds spaces = space_ids(pc_->pmat);
    if (std::exchange(spaces_, spaces) != spaces) M_.reset();
    if (std::exchange(has_new_options_, false)) M_.reset();
    if (change == Matrix::Change::pattern || options_.on_refresh == OnRefresh::rebuild) M_.reset();
    pc_->failedreason = matrix_.is_finite() ? PC_NOERROR : PC_FACTOR_OTHER;
    if (!matrix_.is_finite()) return;
    if (M_) {
      if (change == Matrix::Change::values && options_.on_refresh != OnRefresh::keep) M_->refresh();
      return;
    }
    SolveOptions options = with_hints(options_, pc_->pmat);
    // PETSc's methods trust the preconditioned residual, which a cycle in float would make too small.
    if (options.amg.precision == AmgPrecision::automatic && std::same_as<PetscReal, double>)
      options.amg.precision = AmgPrecision::in_double;
    M_ = make_preconditioner(matrix_.as_operator(), std::move(options));
  }

  template <Op op>
  void apply(Vec x, Vec y) const {
    if (!M_) return check(VecSetInf(y));
    with_vectors(x, y, Start::unset, [&](const Vector& in, const Vector& out) { M_->apply(in, out, op); });
  }

  void view(PetscViewer viewer) const {
    std::ostringstream text;
    if (M_) text << M_->name() << '\n';
    if (const auto levels = M_ ? amg_summary(*M_) : std::nullopt) text << *levels;
    petsc::view(viewer, options_, text.str());
  }

  void reset() {
    M_.reset();
    matrix_ = {};
  }

 private:
  PC pc_;
  SolveOptions options_;
  bool has_new_options_ = false;
  SpaceIds spaces_;
  Matrix matrix_;
  std::optional<Operator<PetscScalar>> M_;
};

}  // namespace

PetscErrorCode create_pc(PC pc) {
  return guarded(comm_of(pc), [&] {
    pc->data = new Preconditioner(pc);
    pc->ops->setfromoptions = call<&Preconditioner::read_options>;
    pc->ops->setup = call<&Preconditioner::set_up>;
    pc->ops->apply = call<&Preconditioner::apply<Op::none>>;
    pc->ops->applytranspose = call<&Preconditioner::apply<Op::transpose>>;
    pc->ops->view = call<&Preconditioner::view>;
    pc->ops->reset = call<&Preconditioner::reset>;
    pc->ops->destroy = [](PC self) -> PetscErrorCode {
      delete static_cast<Preconditioner*>(std::exchange(self->data, nullptr));
      return 0;
    };
  });
}

}  // namespace krylith::petsc
