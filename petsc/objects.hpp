#pragma once

#include <petsc/private/petscimpl.h>
#include <petscmat.h>

#include <utility>

#include "errors.hpp"

namespace krylith::petsc {

/// Holds a reference to one of PETSc's objects.
template <class Object, PetscErrorCode (*Destroy)(Object*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Owned() { Destroy(&object_); }

  operator Object() const { return object_; }

  /// For the call that creates it.
  Object* out() {
    check(Destroy(&object_));
    return &object_;
  }

 private:
  Object object_ = nullptr;
};

using OwnedMat = Owned<Mat, MatDestroy>;
using OwnedVec = Owned<Vec, VecDestroy>;

/// Each of PETSc's objects begins with this header.
template <class Struct>
PetscObject header(Struct* object) {
  return reinterpret_cast<PetscObject>(object);
}

template <class Struct>
MPI_Comm comm_of(Struct* object) {
  return PetscObjectComm(header(object));
}

template <class Class, class Function>
Class* class_of(Function Class::* member);

/// For an object's table of operations: calls a member of the class that its `data` points to.
template <auto Member, class Struct, class... Arguments>
PetscErrorCode call(Struct* object, Arguments... arguments) {
  return guarded(comm_of(object),
                 [&] { (static_cast<decltype(class_of(Member))>(object->data)->*Member)(arguments...); });
}

inline int ranks_in(MPI_Comm comm) {
  int ranks = 0;
  check(MPI_Comm_size(comm, &ranks));
  return ranks;
}

inline bool on_any_rank(MPI_Comm comm, bool here) {
  int any = here ? 1 : 0;
  check((MPI_Allreduce)(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, comm));
  return any != 0;
}

}  // namespace krylith::petsc
