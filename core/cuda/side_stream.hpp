#pragma once

#include <cstddef>
#include <memory>

#include "krylith/executor.hpp"

struct CUevent_st;

namespace krylith::detail::cuda {

/// Lets the host wait for a point in an executor's stream, and copy, while the work after that point goes on.
class SideStream {
 public:
  static std::shared_ptr<SideStream> beside(const Executor& exec);

  /// Sets the point, after the work that is enqueued so far.
  void mark();
  void await_mark();

  /// Begins at once. The work that the executor is given from now on waits for it.
  void copy(const void* source, void* target, std::size_t bytes);

 private:
  CUstream_st* main_ = nullptr;
  std::shared_ptr<CUstream_st> side_;
  std::shared_ptr<CUevent_st> event_;
};

}  // namespace krylith::detail::cuda
