#pragma once

#include <vector>

// Which GPUs an automatic choice may take.

namespace krylith::detail {

/// Those that aren't too old for this build. It opens a context on none.
std::vector<int> candidate_gpus();

/// Whether Krylith's kernels load on a candidate. It opens a context there.
bool is_usable_gpu(int device);

}  // namespace krylith::detail
