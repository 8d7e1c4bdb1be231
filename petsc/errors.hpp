#pragma once

#include <petscsys.h>

#include <exception>
#include <source_location>

#include "krylith/error.hpp"

namespace krylith::petsc {

/// An error of PETSc's, on its way through C++.
struct Failure : Error {
  explicit Failure(PetscErrorCode its_code) : Error("a call to PETSc failed"), code(its_code) {}

  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (code != 0) throw Failure(code);
}

/// Runs `work` for PETSc, through which no exception may pass. Krylith throws on all ranks of `comm`, or on none.
template <class Work>
PetscErrorCode guarded(MPI_Comm comm, const Work& work, std::source_location at = std::source_location::current()) {
  const auto raise = [&](PetscErrorCode code, PetscErrorType type, const std::exception& error) {
    return PetscError(comm, static_cast<int>(at.line()), "the plug-in", at.file_name(), code, type, "Krylith: %s",
                      error.what());
  };
  try {
    work();
    return 0;
  } catch (const Failure& failure) {
    return raise(failure.code, PETSC_ERROR_REPEAT, failure);
  } catch (const InvalidArgument& error) {
    return raise(PETSC_ERR_ARG_WRONG, PETSC_ERROR_INITIAL, error);
  } catch (const std::exception& error) {
    return raise(PETSC_ERR_LIB, PETSC_ERROR_INITIAL, error);
  }
}

}  // namespace krylith::petsc
