#pragma once

#include <petscviewer.h>

#include "krylith/executor.hpp"
#include "krylith/solve_options.hpp"

namespace krylith::petsc {

/// Reads -krylith_device. The ranks of the whole program share cores and GPUs out, whatever ranks a solver is on.
void choose_executor();

const Executor& executor();

/// Reads each option as -krylith_NAME, under the prefix of the object whose options PETSc is reading.
/// Returns whether any has changed.
bool read_options(PetscOptionItems* items, SolveOptions& options);

/// Writes the executor, the options that were set, and then `text`, unless the viewer isn't for text.
void view(PetscViewer viewer, const SolveOptions& options, const std::string& text);

}  // namespace krylith::petsc
