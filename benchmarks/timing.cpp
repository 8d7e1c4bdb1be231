#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

// Repeats are bounded by time, so that the slowest kernels don't take up most of a run.
constexpr std::chrono::milliseconds warm_up_time{30};
constexpr std::chrono::milliseconds sampling_time{300};
constexpr std::size_t max_samples = 21;

constexpr double burst_seconds = 2e-3;
constexpr double max_burst_length = 200;

}  // namespace

double median_seconds(const Platform& platform, const std::function<void()>& work, const std::function<void()>& reset) {
  const auto sample = [&] {
    reset();
    return platform.seconds(work);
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

double median_seconds_back_to_back(const Platform& platform, const std::function<void()>& work) {
  work();  // the first call may load a kernel
  const int length = static_cast<int>(std::clamp(burst_seconds / platform.seconds(work), 1.0, max_burst_length));
  const auto burst = [&] {
    for (int i = 0; i < length; ++i) work();
  };
  return median_seconds(platform, burst, [] {}) / length;
}

double copy_bandwidth(const Platform& platform, const kl::Executor& exec) {
  const std::int64_t size = exec.is_gpu() ? 1 << 26 : 1 << 25;
  const auto source = Vector::filled(exec, size, 1.0 / 3);
  auto target = Vector::uninitialized(exec, size);
  const double bytes = 2.0 * sizeof(double) * static_cast<double>(size);
  return bytes / median_seconds_back_to_back(platform, [&] { platform.copy(source, target); });
}

}  // namespace bench
