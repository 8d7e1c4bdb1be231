#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "krylith/benchmark.hpp"

namespace krylith {
namespace {

std::string label(const Benchmark::Timing& timing) {
  return timing.lanes > 0 ? fmt::format("{}, {} lanes", timing.kernel, timing.lanes) : timing.kernel;
}

}  // namespace

bool Benchmark::passed() const {
  return std::ranges::all_of(timings, [](const Benchmark::Timing& timing) { return timing.fault.empty(); });
}

std::ostream& operator<<(std::ostream& stream, const Benchmark& benchmark) {
  if (benchmark.timings.empty()) return stream;
  std::size_t width = 6;
  for (const Benchmark::Timing& timing : benchmark.timings) width = std::max(width, label(timing).size());
  stream << fmt::format("{:<10}{:<{}}{:>12}{:>9}{:>12}{:>13}\n", "format", "kernel", width, "time, us", "GB/s",
                        "memory, MB", "vs " + benchmark.timings[0].kernel);

  std::string notes;
  for (const Benchmark::Timing& timing : benchmark.timings) {
    const std::string ratio = timing.fault.empty() ? fmt::format("{:.2f}x", timing.speed_up) : "WRONG";
    stream << fmt::format("{:<10}{:<{}}{:>12.2f}{:>9.1f}{:>12.2f}{:>13}{}\n", timing.format, label(timing), width,
                          timing.microseconds, timing.gigabytes_per_second, 1e-6 * static_cast<double>(timing.bytes),
                          ratio, timing.automatic ? "  <- auto" : "");
    if (!timing.fault.empty()) notes += fmt::format("{} {} is wrong: {}\n", timing.format, label(timing), timing.fault);
  }
  for (const auto& [format, reason] : benchmark.skipped) notes += fmt::format("{} was skipped: {}\n", format, reason);
  return stream << notes;
}

}  // namespace krylith
