#include "core/backend.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <memory>

#include "core/cpu/memory_budget.hpp"

namespace krylith::detail::cpu {
namespace {

/// Enough for any element of a pattern's product.
constexpr std::size_t array_alignment = 128;

/// With small pages, the first touch of a large array costs more than the work on it, and a gather misses the TLB.
void ask_for_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t smallest = 4 << 20;  // that is sure to span one
  if (memory == nullptr || bytes < smallest) return;
  const std::size_t page = getpagesize();
  std::align(page, page, memory, bytes);
  madvise(memory, bytes / page * page, MADV_HUGEPAGE);
}

class Host final : public Backend {
 public:
  Host(std::string name, int threads) : Backend({.name = std::move(name)}), threads_(threads) {}

  int threads() const override { return threads_ > 0 ? threads_ : omp_get_max_threads(); }
  void synchronize() override {}
  double seconds(const std::function<void()>& work) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  void* allocate(std::size_t bytes) override {
    void* const memory = allocate_block(array_alignment, bytes);
    ask_for_huge_pages(memory, bytes);
    return memory;
  }
  void release(void* pointer) noexcept override { release_block(pointer); }
  void copy(const void* source, void* target, std::size_t bytes) override { std::memcpy(target, source, bytes); }

 private:
  int threads_;
};

}  // namespace

std::shared_ptr<Backend> make_backend(std::string name, int threads) {
  return std::make_shared<Host>(std::move(name), threads);
}

}  // namespace krylith::detail::cpu
