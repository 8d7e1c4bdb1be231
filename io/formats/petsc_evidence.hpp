#pragma once

#include <span>
#include <string_view>

#include "io/formats/petsc_scalar.hpp"

namespace krylith::detail {

/// Whether the arrays hold more natural numbers as `rival` than as `presumed`. Under a wrong type 4 turns into 2.25 or
/// 512, and an imaginary part into noise, so the natural reading is the one that takes fewer bits to describe.
bool suits_better(std::span<const std::string_view> arrays, const PetscScalar& rival, const PetscScalar& presumed);

}  // namespace krylith::detail
