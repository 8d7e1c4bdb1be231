#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "io/collector.hpp"

namespace krylith::detail {

/// A PetscScalar as a file holds it: one or two big-endian IEEE 754 numbers.
struct PetscScalar {
  /// Throws InvalidArgument unless it is one of ReadOptions::petsc_scalar's types.
  static PetscScalar named(std::string_view name);

  std::string_view name;
  std::string_view description;  ///< in the words of PETSc's configure
  std::int64_t real_size = 0;
  bool is_complex = false;

  std::int64_t size() const { return is_complex ? 2 * real_size : real_size; }
  PetscScalar real_part() const { return {name, description, real_size, false}; }

  /// Scalar k of an array, rounded to double.
  Value value(std::string_view bytes, std::int64_t k) const;
};

/// Whether the arrays hold more natural numbers as `rival` than as `presumed`. Under a wrong type 4 turns into 2.25 or
/// 512, and an imaginary part into noise, so the natural reading is the one that takes fewer bits to describe.
bool suits_better(std::span<const std::string_view> arrays, const PetscScalar& rival, const PetscScalar& presumed);

}  // namespace krylith::detail
