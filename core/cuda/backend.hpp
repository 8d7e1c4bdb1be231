#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

#include "core/backend.hpp"
#include "core/cuda/runtime.hpp"
#include "krylith/detail/device_scope.hpp"

namespace krylith::detail::cuda {

/// Calls `free` with a GPU current. If that fails, CUDA is lost or shutting down, and has taken all with it.
template <class Free>
void free_on(int device, const Free& free) noexcept {
  try {
    const DeviceScope scope(device);
    free();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

/// A GPU and one of its streams.
class Gpu final : public Backend {
 public:
  Gpu(int device, cudaStream_t stream);
  ~Gpu() override;

  int threads() const override { return 1; }
  void synchronize() override;
  double seconds(const std::function<void()>& work) override;
  void* allocate(std::size_t bytes) override;
  void release(void* pointer) noexcept override;
  void copy(const void* source, void* target, std::size_t bytes) override;

  int attribute(cudaDeviceAttr which) const { return attribute_of(identity().device, which); }
  int multiprocessors() const { return multiprocessors_; }

  /// How many blocks of `kernel` the GPU runs at once.
  int resident_blocks(const void* kernel, int block_size);

  /// Whether our kernels have code for programmatic dependent launch here. All are compiled alike, so it asks only
  /// once.
  bool can_start_early(const void* any_kernel);

  /// Calls work(resource) on this GPU, with sole use of its one Resource, such as a cuSPARSE handle.
  /// A Resource is made from this Gpu when it is first needed, as some are slow to make.
  template <class Resource, class Work>
  auto with(const Work& work) {
    const DeviceScope scope(identity().device);
    const std::lock_guard lock(resources_mutex_);
    std::shared_ptr<void>& resource = resources_[typeid(Resource)];
    if (!resource) resource = std::make_shared<Resource>(*this);
    return work(*static_cast<Resource*>(resource.get()));
  }

 private:
  void free_released();

  cudaMemPool_t pool_;
  int multiprocessors_;
  std::atomic<int> ptx_version_ = 0;  ///< of our kernels, once it has been asked for

  std::mutex mutex_;
  std::vector<std::pair<const void*, int>> resident_blocks_;
  std::vector<void*> released_;
  std::size_t allocations_ = 0;  // not yet freed

  std::mutex resources_mutex_;
  std::map<std::type_index, std::shared_ptr<void>> resources_;
};

inline Gpu& gpu(const Executor& exec) { return static_cast<Gpu&>(backend(exec)); }

}  // namespace krylith::detail::cuda
