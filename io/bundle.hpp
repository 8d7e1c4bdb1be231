#pragma once

#include "io/reader.hpp"
#include "io/streams/archive.hpp"

namespace krylith::detail {

/// An archive: a .npz file, or a matrix NAME with perhaps a right-hand side NAME_b, as the SuiteSparse Matrix
/// Collection packs them. It is read once, from front to back.
Reader read_bundle(Archive archive, const ReadOptions& options);

}  // namespace krylith::detail
