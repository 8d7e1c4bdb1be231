#include "core/cuda/backend.hpp"

#include <cstdint>
#include <cstring>
#include <string>

#include "core/cpu/memory_budget.hpp"
#include "core/memory/host_capacity.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::cuda {
namespace {

std::size_t memory_size(int device) {
  return once_for(device, [=] {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "inspecting the GPU");
    return properties.totalGlobalMem;
  });
}

/// A pool of our own, since the settings of the device's default pool belong to the caller. Null on a device that has
/// no pools, as some virtual GPUs don't.
cudaMemPool_t make_pool(int device) {
  const DeviceScope scope(device);
  if (attribute_of(device, cudaDevAttrMemoryPoolsSupported) == 0) return nullptr;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
  return pool;
}

/// By default a pool returns all its free memory at each synchronisation, and mapping it again takes milliseconds. Its
/// threshold counts the memory in use too, so it has to follow that. Returns the threshold.
std::uint64_t keep_spare_memory(cudaMemPool_t pool, int device) {
  if (pool == nullptr) return 0;
  static auto& mutex = *new std::mutex;  // a pool serves every stream of its device
  const std::lock_guard lock(mutex);
  std::uint64_t bytes = 0;
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes);
  bytes += memory_size(device) / 8;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes);
  return bytes;
}

std::shared_ptr<CUevent_st> make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return {event, cudaEventDestroy};
}

}  // namespace

std::shared_ptr<Backend> make_backend(int device, CUstream_st* stream) {
  const auto make = [=] { return std::make_shared<Gpu>(device, stream); };
  if (stream == nullptr) return once_for(device, make);

  // Handles to one stream share their library handles and scratch. Unlike its address, a stream's id is never reused.
  static std::mutex mutex;
  static std::map<std::pair<int, unsigned long long>, std::weak_ptr<Gpu>> alive;
  const DeviceScope scope(device);
  unsigned long long id = 0;
  check(cudaStreamGetId(stream, &id), "inspecting the caller's stream");
  const std::lock_guard lock(mutex);
  std::erase_if(alive, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Gpu> gpu = alive[{device, id}].lock();
  if (!gpu) alive[{device, id}] = gpu = make();
  return gpu;
}

std::shared_ptr<void> allocate_pinned(const Executor& exec, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (!cpu::has_room_for(bytes)) throw OutOfMemory("out of host memory while pinning some" + remark_on_memory_limit());
  const DeviceScope scope(exec.device());
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  std::memset(memory, 0, bytes);
  return {memory, [device = exec.device()](void* pinned) { free_on(device, [=] { cudaFreeHost(pinned); }); }};
}

std::shared_ptr<void> allocate_unpooled(const Executor& exec, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const DeviceScope scope(exec.device());
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating memory");
  return {memory, [device = exec.device()](void* unpooled) { free_on(device, [=] { cudaFree(unpooled); }); }};
}

Gpu::Gpu(int device, cudaStream_t stream)
    : Backend({.name = "cuda:" + std::to_string(device), .device = device, .stream = stream}),
      pool_(once_for(device, [=] { return make_pool(device); })),
      multiprocessors_(attribute(cudaDevAttrMultiProcessorCount)) {
  resident_blocks_.reserve(1024);  // so that a kernel's first use, in a later solve, doesn't allocate
}

Gpu::~Gpu() {
  free_on(identity().device, [this] {
    resources_.clear();
    if (released_.empty()) return;
    // The caller may have destroyed the stream by now, so only the device can tell when the memory is out of use.
    cudaDeviceSynchronize();
    for (void* pointer : released_) cudaFree(pointer);
    if (pool_ != nullptr) cudaMemPoolTrimTo(pool_, keep_spare_memory(pool_, identity().device));
  });
}

void Gpu::synchronize() {
  const DeviceScope scope(identity().device);
  free_released();
  check(cudaStreamSynchronize(identity().stream), "waiting for the stream");
}

double Gpu::seconds(const std::function<void()>& work) {
  const DeviceScope scope(identity().device);
  const auto start = make_event();
  const auto stop = make_event();
  synchronize();  // or earlier work would hide the host's share of this one
  check(cudaEventRecord(start.get(), identity().stream), "timing");
  work();
  check(cudaEventRecord(stop.get(), identity().stream), "timing");
  check(cudaEventSynchronize(stop.get()), "waiting for the timed work");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "timing");
  return 1e-3 * milliseconds;
}

void* Gpu::allocate(std::size_t bytes) {
  if (bytes > memory_size(identity().device)) return nullptr;  // without making the pool grow first
  const DeviceScope scope(identity().device);
  free_released();
  const std::lock_guard lock(mutex_);
  released_.reserve(allocations_ + 1);  // so that `release` can't fail
  void* pointer = nullptr;
  const cudaError_t status = pool_ != nullptr ? cudaMallocFromPoolAsync(&pointer, bytes, pool_, identity().stream)
                                              : cudaMalloc(&pointer, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating memory");
  ++allocations_;
  keep_spare_memory(pool_, identity().device);
  return pointer;
}

// Callers often destroy their stream before our handles go out of scope, and using it then would crash. So memory on
// such a stream waits for a call that shows the stream to be alive.
void Gpu::release(void* pointer) noexcept {
  {
    const std::lock_guard lock(mutex_);
    released_.push_back(pointer);
  }
  if (identity().stream == nullptr) free_on(identity().device, [this] { free_released(); });
}

// A free fails only when the context is lost, which the next checked call reports.
void Gpu::free_released() {
  const std::lock_guard lock(mutex_);
  if (released_.empty()) return;
  if (pool_ == nullptr) cudaStreamSynchronize(identity().stream);
  for (void* pointer : released_) pool_ != nullptr ? cudaFreeAsync(pointer, identity().stream) : cudaFree(pointer);
  keep_spare_memory(pool_, identity().device);
  allocations_ -= released_.size();
  released_.clear();
}

void Gpu::copy(const void* source, void* target, std::size_t bytes) {
  const DeviceScope scope(identity().device);
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, identity().stream), "copying memory");
}

bool Gpu::can_start_early(const void* any_kernel) {
  if (ptx_version_ == 0) {
    const DeviceScope scope(identity().device);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, any_kernel), "inspecting a kernel");
    ptx_version_ = attributes.ptxVersion;
  }
  return ptx_version_ >= 90;
}

int Gpu::resident_blocks(const void* kernel, int block_size) {
  const std::lock_guard lock(mutex_);
  for (const auto& [known, blocks] : resident_blocks_) {
    if (known == kernel) return blocks;
  }
  const DeviceScope scope(identity().device);
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_size, 0), "loading a kernel");
  return resident_blocks_.emplace_back(kernel, blocks * multiprocessors_).second;
}

}  // namespace krylith::detail::cuda
