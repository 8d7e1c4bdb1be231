#include "support/heap.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::int64_t> requests = 0;
std::atomic<std::int64_t> blocks_held = 0;
std::atomic<std::int64_t> refused_request = -1;

bool grants_request() { return requests++ != refused_request; }

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  void* memory = grants_request() ? std::malloc(bytes) : nullptr;
  if (memory != nullptr) ++blocks_held;
  return memory;
}

void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) --blocks_held;
  std::free(memory);
}

void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }

extern "C" void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  void* memory = nullptr;
  return grants_request() && posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}

namespace krylith::test {

std::int64_t heap_requests() { return requests; }
std::int64_t heap_blocks_held() { return blocks_held; }

HeapFault::HeapFault(std::int64_t granted) : request_(requests + granted) { refused_request = request_; }
HeapFault::~HeapFault() { refused_request = -1; }

}  // namespace krylith::test
