#pragma once

namespace krylith::detail::distributed {

/// Whether MPI reads and writes a GPU's memory. KRYLITH_CUDA_AWARE_MPI, set to 0 or 1, overrules what MPI says.
bool is_cuda_aware();

}  // namespace krylith::detail::distributed
