#include <cuda.h>
#include <dlfcn.h>

#include <array>

#include "core/backend.hpp"

namespace krylith::detail::cuda {

// Asking the CUDA runtime would start the driver, which takes seconds, in programs that only use the CPU. If nobody has
// loaded or started the driver, then nobody holds device memory.
int device_of(const void* pointer) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return -1;
  const auto query = reinterpret_cast<decltype(&cuPointerGetAttributes)>(dlsym(driver, "cuPointerGetAttributes"));

  unsigned type = 0;
  int device = -1;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 2> answers{&type, &device};
  const CUresult status = query(2, attributes.data(), answers.data(), reinterpret_cast<CUdeviceptr>(pointer));
  dlclose(driver);
  return status == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE ? device : -1;
}

}  // namespace krylith::detail::cuda
