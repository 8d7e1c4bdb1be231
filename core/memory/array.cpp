#include "krylith/array.hpp"

#include <fmt/format.h>

#include <atomic>

#include "core/backend.hpp"
#include "core/interruption.hpp"
#include "core/memory/allocation_count.hpp"
#include "core/memory/host_capacity.hpp"
#include "core/memory/host_memory.hpp"
#include "core/portable.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

std::atomic<std::int64_t> allocated_calls;
std::atomic<std::int64_t> allocated_bytes;
std::atomic<std::int64_t> held_bytes;
std::atomic<std::int64_t> peak_bytes;

void count_allocation(std::int64_t bytes) {
  ++allocated_calls;
  allocated_bytes += bytes;
  const std::int64_t held = held_bytes += bytes;
  for (std::int64_t peak = peak_bytes; peak < held && !peak_bytes.compare_exchange_weak(peak, held);) {
  }
}

void check_memory_space(const Executor& exec, const char* name, int device) {
  if (device == exec.device()) return;
  if (device < 0) {
    throw InvalidArgument(fmt::format(
        "{0} is in host memory but the executor is {1}; view it with Executor::cpu(), then move it with .to(exec)",
        name, exec.name()));
  }
  throw InvalidArgument(
      fmt::format("{0} is in the memory of cuda:{1} but the executor is {2}; view it with "
                  "Executor::cuda({1})",
                  name, device, exec.name()));
}

}  // namespace

AllocationCount allocation_count() { return {.calls = allocated_calls, .bytes = allocated_bytes}; }

std::int64_t peak_bytes_of(const std::function<void()>& work) {
  const std::int64_t before = peak_bytes = held_bytes.load();
  work();
  return peak_bytes - before;
}

std::shared_ptr<void> allocate(const Executor& exec, std::int64_t count, std::size_t element_size) {
  if (count < 0) throw InvalidArgument(fmt::format("an array can't have {} elements", count));
  if (count == 0) return nullptr;
  if (count >= 1 << 19) interruption_point();
  std::int64_t bytes = 0;
  void* memory = __builtin_mul_overflow(count, element_size, &bytes) ? nullptr : backend(exec).allocate(bytes);
  if (memory == nullptr) {
    const double gigabytes = static_cast<double>(count) * static_cast<double>(element_size) * 1e-9;
    throw OutOfMemory(fmt::format("out of memory on {}: can't allocate {:.3g} GB more{}", exec.name(), gigabytes,
                                  exec.is_gpu() ? "" : remark_on_memory_limit()));
  }
  count_allocation(bytes);
  const auto release = [exec, bytes](void* pointer) {
    held_bytes -= bytes;
    backend(exec).release(pointer);
  };
  return with_host_memory("making an array", [&] { return std::shared_ptr<void>(memory, release); });
}

void copy_bytes(const Executor& from, const void* source, const Executor& to, void* target, std::size_t bytes) {
  if (bytes == 0) return;
  if (to.is_gpu() && from != to) {
    // The target was allocated in the order of its own stream, so that stream copies.
    from.synchronize();
    backend(to).copy(source, target, bytes);
    to.synchronize();
  } else {
    backend(from).copy(source, target, bytes);
    if (!to.is_gpu()) from.synchronize();
  }
}

void check_pointer(const Executor& exec, const char* name, const void* pointer, std::int64_t count,
                   std::size_t alignment) {
  if (count < 0) throw InvalidArgument(fmt::format("{} can't have {} elements", name, count));
  if (count == 0) return;
  if (pointer == nullptr) throw InvalidArgument(fmt::format("{} is null, but should have {} elements", name, count));
  if (reinterpret_cast<std::uintptr_t>(pointer) % alignment != 0) {
    throw InvalidArgument(fmt::format("{} is at {}, which isn't aligned to {} bytes", name, pointer, alignment));
  }
  int device = -1;
  if constexpr (has_cuda) device = cuda::device_of(pointer);
  check_memory_space(exec, name, device);
}

void check_range(std::int64_t first, std::int64_t count, std::int64_t size) {
  if (first >= 0 && count >= 0 && count <= size - first) return;
  throw InvalidArgument(fmt::format("{} elements from element {} don't lie within an array of {}", count, first, size));
}

void throw_read_only(const char* name) {
  throw InvalidArgument(fmt::format(
      "{} is a read-only view of const memory; to write, view a non-const pointer, and to read, use a const handle",
      name));
}

}  // namespace krylith::detail
