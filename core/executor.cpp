#include "krylith/executor.hpp"

#include <fmt/format.h>

#include "core/backend.hpp"
#include "core/portable.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

// OpenMP ends the process when it can't start the threads that it is asked for.
constexpr int max_threads = 1024;

std::string why_no_such_gpu() {
  if (!detail::has_cuda) return "this build of Krylith has no CUDA support";
  const int count = Executor::gpu_count();
  return count == 0 ? "no GPU with a working CUDA driver was found" : fmt::format("the GPUs are 0 to {}", count - 1);
}

}  // namespace

Executor::Executor(std::shared_ptr<detail::Backend> backend) : impl_(std::move(backend)) {}

Executor Executor::best() { return gpu_count() > 0 ? cuda() : cpu(); }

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
    if (device >= 0 && device < gpu_count()) return Executor(detail::cuda::make_backend(device, stream));
  }
  throw InvalidArgument(fmt::format("there is no cuda:{}: {}", device, why_no_such_gpu()));
}

int Executor::gpu_count() {
  if constexpr (detail::has_cuda) return detail::cuda::device_count();
  return 0;
}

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
