#pragma once

#include "io/reader.hpp"

// What PETSc's binary viewer writes: big-endian objects, one after another.

namespace krylith::detail {

bool is_petsc(Stream& stream);

/// The first Mat, with the first Vec of its height for the right-hand side. Without a Mat, the first Vec.
Reader read_petsc(Stream stream, const ReadOptions& options);

}  // namespace krylith::detail
