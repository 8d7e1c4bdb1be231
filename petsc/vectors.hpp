#pragma once

#include <petscvec.h>

#include <functional>

#include "krylith/dense.hpp"

namespace krylith::petsc {

using Vector = Dense<PetscScalar>;

/// y = x, on whichever executors they are.
void transfer(const Vector& x, const Vector& y);
void transfer(Vec x, const Vector& y);
void transfer(const Vector& x, Vec y);

enum class Start { from_zero, from_y, unset };

/// Calls `work` on this rank's parts of x and y: in place on the CPU, and on copies on a GPU, of which y's comes back.
void with_vectors(Vec x, Vec y, Start start, const std::function<void(const Vector& x, const Vector& y)>& work);

PetscReal norm(Vec x);

}  // namespace krylith::petsc
