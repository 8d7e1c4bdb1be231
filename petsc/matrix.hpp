#pragma once

#include <optional>
#include <vector>

#include "change_detector.hpp"
#include "krylith/csr.hpp"

namespace krylith::petsc {

/// `mat` itself, or a copy if its type doesn't give whole rows. Throws unless it is square and has entries.
OwnedMat with_whole_rows(Mat mat);

/// A copy of a Mat on the executor. PETSc may move or overwrite its own arrays while a set-up is still in use.
class Matrix {
 public:
  enum class Change { none, values, pattern };

  /// Catches up with `mat`, on all of its ranks. After new values, the operator is the same one and needs a refresh.
  Change follow(Mat mat);

  /// If not, there is no operator.
  bool is_finite() const { return operator_.has_value(); }

  const Operator<PetscScalar>& as_operator() const { return operator_.value(); }

 private:
  Change copy(Mat mat);

  struct Pattern {
    PetscInt cols = 0;
    std::vector<PetscInt> row_offsets = {0};
    std::vector<PetscInt> columns;

    bool operator==(const Pattern&) const = default;
  };

  ChangeDetector detector_;
  Pattern pattern_;
  std::optional<Array<PetscScalar>> values_;
  std::optional<Operator<PetscScalar>> operator_;
};

}  // namespace krylith::petsc
