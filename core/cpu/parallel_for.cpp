#include "krylith/detail/parallel_for.hpp"

#include <atomic>
#include <exception>

#include "core/cpu/chunks.hpp"

namespace krylith::detail {

void parallel_for(const Executor& exec, std::int64_t count, const std::function<void(std::int64_t)>& task) {
  std::atomic_flag failed;
  std::exception_ptr first_failure;
  cpu::for_each_uneven_chunk(exec, static_cast<int>(count), [&](int i) {
    try {
      task(i);
    } catch (...) {  // leaving a parallel region, it would end the process
      if (!failed.test_and_set()) first_failure = std::current_exception();
    }
  });
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace krylith::detail
