#include "core/timing.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "core/backend.hpp"

namespace krylith::detail {
namespace {

using Clock = std::chrono::steady_clock;

// Repeats are bounded by time, so that the slowest kernels don't take up most of a run.
constexpr std::chrono::milliseconds warm_up_time{30};
constexpr std::chrono::milliseconds sampling_time{300};
constexpr std::size_t max_samples = 21;

constexpr double burst_seconds = 2e-3;
constexpr double max_burst_length = 200;

}  // namespace

double median_seconds(const Executor& exec, const std::function<void()>& work, const std::function<void()>& reset) {
  const auto sample = [&] {
    reset();
    return backend(exec).seconds(work);
  };

  const auto warm = Clock::now() + warm_up_time;
  do {
    sample();
  } while (Clock::now() < warm);

  const auto deadline = Clock::now() + sampling_time;
  std::vector<double> samples{sample()};
  while (samples.size() < max_samples && Clock::now() < deadline) {
    samples.insert(samples.end(), {sample(), sample()});  // an odd count has a middle
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

double median_seconds_back_to_back(const Executor& exec, const std::function<void()>& work) {
  work();  // the first call may load a kernel
  const int length = static_cast<int>(std::clamp(burst_seconds / backend(exec).seconds(work), 1.0, max_burst_length));
  const auto burst = [&] {
    for (int i = 0; i < length; ++i) work();
  };
  return median_seconds(exec, burst, [] {}) / length;
}

}  // namespace krylith::detail
