#include <cstddef>
#include <cstdlib>
#include <new>

#include "core/cpu/memory_budget.hpp"

// The linker's --wrap sends the library's own calls of operator new and malloc here, so that the standard containers
// and Eigen's keep to the memory budget. The rest of the program keeps its allocator, and these pass on to it.

namespace krylith::detail::cpu {

void* real_new(std::size_t bytes) asm("__real__Znwm");
void* real_new_array(std::size_t bytes) asm("__real__Znam");
void* real_malloc(std::size_t bytes) noexcept asm("__real_malloc");
void* real_calloc(std::size_t count, std::size_t each) noexcept asm("__real_calloc");
void* real_realloc(void* block, std::size_t bytes) noexcept asm("__real_realloc");

[[gnu::visibility("hidden"), gnu::used]] void* wrapped_new(std::size_t bytes) asm("__wrap__Znwm");
[[gnu::visibility("hidden"), gnu::used]] void* wrapped_new_array(std::size_t bytes) asm("__wrap__Znam");
[[gnu::visibility("hidden"), gnu::used]] void* wrapped_malloc(std::size_t bytes) noexcept asm("__wrap_malloc");
[[gnu::visibility("hidden"), gnu::used]] void* wrapped_calloc(std::size_t count, std::size_t each) noexcept
    asm("__wrap_calloc");
[[gnu::visibility("hidden"), gnu::used]] void* wrapped_realloc(void* block, std::size_t bytes) noexcept
    asm("__wrap_realloc");

namespace {

/// Null if there is no room.
void* within_budget(std::size_t bytes, void* (*allocate)(std::size_t), void (*release)(void*)) {
  void* const block = has_room_for(bytes) ? allocate(bytes) : nullptr;
  if (block == nullptr || commit_if_short(block, bytes)) return block;
  release(block);
  return nullptr;
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

}  // namespace

void* wrapped_new(std::size_t bytes) { return or_throw(within_budget(bytes, real_new, ::operator delete)); }
void* wrapped_new_array(std::size_t bytes) {
  return or_throw(within_budget(bytes, real_new_array, ::operator delete[]));
}
void* wrapped_malloc(std::size_t bytes) noexcept { return within_budget(bytes, real_malloc, std::free); }

void* wrapped_calloc(std::size_t count, std::size_t each) noexcept {
  return has_room_for(count * each) ? real_calloc(count, each) : nullptr;
}

void* wrapped_realloc(void* block, std::size_t bytes) noexcept {
  return has_room_for(bytes) ? real_realloc(block, bytes) : nullptr;
}

}  // namespace krylith::detail::cpu
