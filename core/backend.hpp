#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/access.hpp"
#include "krylith/executor.hpp"

namespace krylith::detail {

/// What stands behind an Executor: its identity and its memory.
class Backend {
 public:
  struct Identity {
    std::string name;
    int device = -1;
    CUstream_st* stream = nullptr;

    bool operator==(const Identity&) const = default;
  };

  explicit Backend(Identity identity) : identity_(std::move(identity)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  const Identity& identity() const { return identity_; }

  virtual int threads() const = 0;
  virtual void synchronize() = 0;

  /// How long `work` takes, with all that it enqueues.
  virtual double seconds(const std::function<void()>& work) = 0;

  /// Null if there is too little memory.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* pointer) noexcept = 0;

  /// Between this backend's memory and any other, after the work already enqueued. The host may reuse the source on
  /// return, but must synchronise before it reads the target.
  virtual void copy(const void* source, void* target, std::size_t bytes) = 0;

 private:
  Identity identity_;
};

inline Backend& backend(const Executor& exec) { return Access::impl(exec); }

inline bool is_reference(const Executor& exec) { return backend(exec).identity().name == "reference"; }

/// The GPUs that an automatic choice may take: those that aren't too old for this build. It opens a context on none.
std::vector<int> candidate_gpus();

/// Whether Krylith's kernels load on a candidate. It opens a context there.
bool is_usable_gpu(int device);

namespace cpu {
std::shared_ptr<Backend> make_backend(std::string name, int threads);
}

// Everything in this namespace is defined only if has_cuda.
namespace cuda {
std::shared_ptr<Backend> make_backend(int device, CUstream_st* stream);

/// Host memory that the executor's kernels can read and write. It starts as zeros.
std::shared_ptr<void> allocate_pinned(const Executor& exec, std::size_t bytes);

/// The GPU's memory, from outside its pool. Only such memory can be mapped into another process.
std::shared_ptr<void> allocate_unpooled(const Executor& exec, std::size_t bytes);

/// The GPU whose memory `pointer` is in, or -1 for the host.
int device_of(const void* pointer);
}  // namespace cuda

}  // namespace krylith::detail
