#pragma once

#include <set>

// A stand-in for CUDA's runtime and driver, which needs no GPU. It keeps their rules on the current device and on
// opening contexts. Its memory is the host's, and its kernels do nothing.
//
// STAND_IN_GPUS has a letter for each GPU: "g" is good, "o" is older than any build, and "n" is new enough but has no
// kernel image.

namespace krylith::test::stand_in {

/// The GPUs on which a context has been opened.
std::set<int> opened();

/// The blocks of device or pinned memory that haven't been freed.
int blocks_held();

}  // namespace krylith::test::stand_in
