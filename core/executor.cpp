#include "krylith/executor.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "core/backend.hpp"
#include "core/cuda/devices.hpp"
#include "core/portable.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

// OpenMP ends the process when it can't start the threads that it is asked for.
constexpr int max_threads = 1024;

int gpus_present() {
  if constexpr (detail::has_cuda) return detail::cuda::device_count();
  return 0;
}

std::string why_unusable([[maybe_unused]] int device) {
  if constexpr (detail::has_cuda) return detail::cuda::why_unusable(device);
  return "";
}

std::string why_no_such_gpu() {
  if (!detail::has_cuda) return "this build of Krylith has no CUDA support";
  const int count = gpus_present();
  return count == 0 ? "no GPU with a working CUDA driver was found" : fmt::format("the GPUs are 0 to {}", count - 1);
}

}  // namespace

std::vector<int> detail::candidate_gpus() {
  std::vector<int> devices;
  if constexpr (has_cuda) {
    for (int device = 0; device < gpus_present(); ++device) {
      if (!cuda::is_too_old(device)) devices.push_back(device);
    }
  }
  return devices;
}

bool detail::is_usable_gpu(int device) { return why_unusable(device).empty(); }

detail::DeviceScope::DeviceScope([[maybe_unused]] int device) {
  if constexpr (has_cuda) {
    has_entered_ = device >= 0 && device != cuda::current_device();
    if (has_entered_) cuda::enter_device(device);
  }
}

detail::DeviceScope::~DeviceScope() {
  if constexpr (has_cuda) {
    if (has_entered_) cuda::leave_device();
  }
}

Executor::Executor(std::shared_ptr<detail::Backend> backend) : impl_(std::move(backend)) {}

Executor Executor::best() {
  for (const int device : detail::candidate_gpus()) {
    if (detail::is_usable_gpu(device)) return cuda(device);
  }
  return cpu();
}

std::string Executor::note_on_best() { return gpus_present() > 0 && !best().is_gpu() ? why_unusable(0) : ""; }

Executor Executor::cpu(int threads) {
  if (threads < 0 || threads > max_threads) {
    throw InvalidArgument(fmt::format("threads is {}; use 1 to {}, or 0 for the default", threads, max_threads));
  }
  static const Executor shared(detail::cpu::make_backend("cpu", 0));
  return threads == 0 ? shared : Executor(detail::cpu::make_backend("cpu", threads));
}

Executor Executor::reference() {
  static const Executor shared(detail::cpu::make_backend("reference", 1));
  return shared;
}

Executor Executor::cuda(int device, [[maybe_unused]] CUstream_st* stream) {
  if constexpr (detail::has_cuda) {
    if (device >= 0 && device < gpus_present()) {
      if (const std::string cause = why_unusable(device); !cause.empty()) throw InvalidArgument(cause);
      return Executor(detail::cuda::make_backend(device, stream));
    }
  }
  throw InvalidArgument(fmt::format("there is no cuda:{}: {}", device, why_no_such_gpu()));
}

int Executor::gpu_count() { return detail::candidate_gpus().empty() ? 0 : gpus_present(); }

std::string Executor::name() const { return impl_->identity().name; }
bool Executor::is_gpu() const { return device() >= 0; }
int Executor::device() const { return impl_->identity().device; }
CUstream_st* Executor::stream() const { return impl_->identity().stream; }
int Executor::threads() const { return impl_->threads(); }
void Executor::synchronize() const { impl_->synchronize(); }

bool operator==(const Executor& left, const Executor& right) {
  return left.impl_->identity() == right.impl_->identity();
}

}  // namespace krylith
