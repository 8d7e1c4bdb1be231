#pragma once

#include "objects.hpp"

namespace krylith::petsc {

/// A Mat's state misses writes to its arrays and to the matrices that it is made of, so this also repeats a product.
class ChangeDetector {
 public:
  /// Since the last call. All ranks get the same answer.
  bool has_changed(Mat mat) {
    const bool is_other = std::exchange(id_, header(mat)->id) != header(mat)->id;
    const bool has_new_state = std::exchange(state_, header(mat)->state) != header(mat)->state;
    if (is_other) {
      check(MatCreateVecs(mat, probe_.out(), product_.out()));
      check(VecDuplicate(product_, before_.out()));
      check(VecSetRandom(probe_, nullptr));
    }
    PetscBool is_same = PETSC_FALSE;
    check(VecSwap(product_, before_));
    check(MatMult(mat, probe_, product_));
    check(VecEqual(product_, before_, &is_same));
    return on_any_rank(comm_of(mat), is_other || has_new_state || !is_same);
  }

  /// The next call reports a change.
  void forget() { id_ = 0; }

 private:
  PetscObjectId id_ = 0;
  PetscObjectState state_ = 0;
  OwnedVec probe_;
  OwnedVec product_;
  OwnedVec before_;
};

}  // namespace krylith::petsc
