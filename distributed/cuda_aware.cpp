#include "distributed/cuda_aware.hpp"

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace krylith::detail::distributed {
namespace {

bool claims_support() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)  // Open MPI's sign, and MPICH's
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

/// Open MPI 4 claims what it was built with, even if that is switched off, as it is in conda-forge's package.
bool is_switched_off() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);  // Open MPI takes the level that tools ask for as the whole program's
  int provided = 0;
  if (MPI_T_init_thread(level, &provided) != MPI_SUCCESS) return true;
  int index = 0;
  int count = 0;
  MPI_T_cvar_handle handle{};
  std::int64_t setting = 0;  // room for a bool or an int
  const bool has_switch = MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
                          MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS;
  if (has_switch) {
    MPI_T_cvar_read(handle, &setting);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return has_switch && setting == 0;
}

}  // namespace

bool is_cuda_aware() {
  static const char* const setting = std::getenv("KRYLITH_CUDA_AWARE_MPI");
  static const bool is_aware =
      setting != nullptr ? std::string_view(setting) == "1" : claims_support() && !is_switched_off();
  return is_aware;
}

}  // namespace krylith::detail::distributed
