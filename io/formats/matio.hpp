#pragma once

#include <matio.h>

#include <memory>
#include <mutex>

#include "io/streams/stream.hpp"

// What reading and writing MATLAB's files share.

namespace krylith::detail {

using MatFile = std::unique_ptr<mat_t, decltype(&Mat_Close)>;
using MatVariable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// Hold it for any call, since HDF5 may not be thread-safe. libmatio prints nothing from then on.
std::unique_lock<std::mutex> lock_matio();

/// The variables in a file of version 5, whose lengths and checksums it tests: libmatio does neither.
std::int64_t count_sound_variables(Stream file, const ReadOptions& options);

}  // namespace krylith::detail
