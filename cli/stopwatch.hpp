#pragma once

#include <chrono>
#include <utility>

#include "krylith/executor.hpp"

namespace krylith::cli {

/// Times work on an executor, which on a GPU may still be in the queue when its call returns.
class Stopwatch {
 public:
  explicit Stopwatch(Executor exec) : exec_(std::move(exec)) { lap(); }

  double lap() {
    exec_.synchronize();
    const auto start = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(start_ - start).count();
  }

 private:
  Executor exec_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace krylith::cli
