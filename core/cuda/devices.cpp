#include "core/cuda/devices.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <array>
#include <cstring>

#include "core/backend.hpp"
#include "core/cuda/find_function.hpp"
#include "core/cuda/runtime.hpp"
#include "krylith/detail/device_scope.hpp"

// Linked, the driver would have to be on machines that have no GPU.
#define KRYLITH_DRIVER(name) KRYLITH_FUNCTION_IN(Library{"libcuda.so.1"}, name)

namespace krylith::detail::cuda {
namespace {

void check_driver(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  KRYLITH_DRIVER(cuGetErrorString)(status, &cause);
  throw_failure("CUDA", "selecting a GPU", cause != nullptr ? cause : "unknown error",
                status == CUDA_ERROR_OUT_OF_MEMORY);
}

/// The one that the runtime uses.
CUcontext primary_context(int device) {
  return once_for(device, [=] {
    CUdevice handle = 0;
    CUcontext context = nullptr;
    check_driver(KRYLITH_DRIVER(cuDeviceGet)(&handle, device));
    check_driver(KRYLITH_DRIVER(cuDevicePrimaryCtxRetain)(&context, handle));
    return context;
  });
}

int architecture_of(int device) {
  return 10 * attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
         attribute_of(device, cudaDevAttrComputeCapabilityMinor);
}

/// It opens a context on the GPU.
bool loads_kernels(int device) {
  const DeviceScope scope(device);
  switch (const cudaError_t status = load_probe()) {
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    // There is only PTX for this GPU, and the driver can't compile it.
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      cudaGetLastError();
      return false;
    default:
      check(status, "loading a kernel");
      return true;
  }
}

}  // namespace

int device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) cudaGetLastError();
  return count;
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "asking for the current GPU");
  return device;
}

// Asking the CUDA runtime would start the driver, which takes seconds, in programs that only use the CPU. If nobody has
// loaded or started the driver, then nobody holds device memory.
int device_of(const void* pointer) {
  // Asked for a library that isn't loaded, dlopen would search the disk each time.
  const auto is_driver = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
    return std::strstr(library->dlpi_name, "libcuda.so") != nullptr ? 1 : 0;
  };
  void* driver = dl_iterate_phdr(is_driver, nullptr) != 0 ? dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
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

// The runtime can't undo cudaSetDevice: it calls GPU 0 current in a thread that has chosen none, and setting that again
// opens a context there. It follows the driver's stack of contexts, which can be left as it was found.
void enter_device(int device) { check_driver(KRYLITH_DRIVER(cuCtxPushCurrent)(primary_context(device))); }

// NOLINTNEXTLINE(bugprone-exception-escape): a driver that could push can pop
void leave_device() noexcept {
  CUcontext left = nullptr;
  KRYLITH_DRIVER(cuCtxPopCurrent)(&left);
}

bool is_too_old(int device) { return architecture_of(device) < oldest_architecture(); }

std::string why_unusable(int device) {
  if (once_for(device, [=] { return !is_too_old(device) && loads_kernels(device); })) return "";
  const int architecture = architecture_of(device);
  // As in cmake/Architectures.cmake. CUDA 13 begins at 7.5.
  const std::string remedy = architecture < 70 ? "Krylith needs 7.0 or later"
                                               : fmt::format("build it {}with -DCMAKE_CUDA_ARCHITECTURES={}",
                                                             architecture < 75 ? "by CUDA 12, " : "", architecture);
  return fmt::format("this build of Krylith has no code for cuda:{}, whose compute capability is {}.{}; {}", device,
                     architecture / 10, architecture % 10, remedy);
}

}  // namespace krylith::detail::cuda
