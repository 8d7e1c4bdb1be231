#include "cuda_stand_in.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

struct CUctx_st {
  int device;
};

namespace krylith::test::stand_in {
namespace {

constexpr int pinned = -1;

struct Block {
  std::size_t bytes;
  int device;
};

// Never destroyed, since the library may call from its own destructors.
auto& contexts = *new std::map<int, CUctx_st>;
auto& blocks = *new std::map<const char*, Block>;
auto& context_stack = *new std::vector<CUcontext>;

std::string_view gpus() { return std::getenv("STAND_IN_GPUS"); }

CUcontext open_context(int device) { return &(contexts[device] = {device}); }

int current_gpu() { return context_stack.empty() ? 0 : context_stack.back()->device; }

/// Most of the runtime's calls open a context on the current GPU.
cudaError_t use_current_gpu() {
  if (context_stack.empty()) context_stack.push_back(open_context(0));
  return cudaSuccess;
}

cudaError_t load_kernel() {
  use_current_gpu();
  return gpus()[current_gpu()] == 'g' ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

cudaError_t allocate(void** pointer, std::size_t bytes, int device) {
  *pointer = std::calloc(bytes, 1);
  blocks[static_cast<char*>(*pointer)] = {bytes, device};
  return use_current_gpu();
}

cudaError_t release(void* pointer) {
  blocks.erase(static_cast<char*>(pointer));
  std::free(pointer);
  return use_current_gpu();
}

}  // namespace

std::set<int> opened() {
  std::set<int> devices;
  for (const auto& [device, context] : contexts) devices.insert(device);
  return devices;
}

int blocks_held() { return static_cast<int>(blocks.size()); }

}  // namespace krylith::test::stand_in

using namespace krylith::test::stand_in;

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = open_context(device);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  context_stack.push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  *context = context_stack.back();
  context_stack.pop_back();
  return CUDA_SUCCESS;
}

/// Only for the two that Krylith asks: the kind of memory, and its device.
CUresult cuPointerGetAttributes(unsigned /*count*/, CUpointer_attribute* /*which*/, void** answers,
                                CUdeviceptr pointer) {
  for (const auto& [first, block] : blocks) {
    if (block.device == pinned || pointer - reinterpret_cast<CUdeviceptr>(first) >= block.bytes) continue;
    *static_cast<unsigned*>(answers[0]) = CU_MEMORYTYPE_DEVICE;
    *static_cast<int*>(answers[1]) = block.device;
  }
  return CUDA_SUCCESS;
}

// These open no context.

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = static_cast<int>(gpus().size());
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_gpu();
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  properties->totalGlobalMem = std::size_t{1} << 30U;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  *value = which != cudaDevAttrComputeCapabilityMajor ? 1 : (gpus()[device] == 'o' ? 6 : 99);
  return cudaSuccess;
}

// These do.

cudaError_t cudaSetDevice(int device) {
  if (context_stack.empty()) context_stack.emplace_back();
  context_stack.back() = open_context(device);
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  *pool = reinterpret_cast<cudaMemPool_t>(&blocks);
  return use_current_gpu();
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return use_current_gpu(); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return use_current_gpu(); }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return use_current_gpu(); }

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, current_gpu()); }
cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return allocate(pointer, bytes, pinned); }
cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t, cudaStream_t) {
  return allocate(pointer, bytes, current_gpu());
}

cudaError_t cudaFree(void* pointer) { return release(pointer); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer); }
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return release(pointer); }

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind, cudaStream_t) {
  std::memcpy(target, source, bytes);
  return use_current_gpu();
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t) {
  std::memset(target, value, bytes);
  return use_current_gpu();
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  *id = reinterpret_cast<unsigned long long>(stream);
  return use_current_gpu();
}

cudaError_t cudaStreamSynchronize(cudaStream_t) { return use_current_gpu(); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return use_current_gpu(); }
cudaError_t cudaStreamDestroy(cudaStream_t) { return use_current_gpu(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return use_current_gpu(); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned) { return use_current_gpu(); }
cudaError_t cudaEventDestroy(cudaEvent_t) { return use_current_gpu(); }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return use_current_gpu(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return use_current_gpu(); }
cudaError_t cudaDeviceSynchronize() { return use_current_gpu(); }

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, const void*) { return load_kernel(); }
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**) { return load_kernel(); }

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* count, const void*, int, size_t) {
  *count = 1;
  return load_kernel();
}
