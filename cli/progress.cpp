#include "progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <optional>
#include <thread>

#include "wording.hpp"

namespace krylith::cli::progress {
namespace {

using Clock = std::chrono::steady_clock;

/// It has a thread of its own, so that its clock runs while the work has nothing to tell.
class Line {
 public:
  Line() = default;
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line() { clear(); }

  /// `detail` is given the seconds that the activity has taken.
  template <class Detail>
  void show(const std::string& activity, const Detail& detail) {
    const std::lock_guard lock(mutex_);
    if (activity != activity_) start_ = Clock::now();
    activity_ = activity;
    detail_ = detail(seconds());
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    activity_.clear();
    if (std::exchange(is_drawn_, false)) std::cerr << wipe_line;
  }

 private:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  void keep_drawing(const std::stop_token& stop) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    while (!never.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
      if (activity_.empty()) continue;
      winsize size = {};
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
      const std::string text =
          fmt::format("[{:.0f} s] {}{}{}", seconds(), activity_, detail_.empty() ? "" : ": ", detail_);
      // A line that wraps can't be wiped.
      std::cerr << std::string(wipe_line) + text.substr(0, size.ws_col > 0 ? size.ws_col - 1 : text.size());
      is_drawn_ = true;
    }
  }

  std::mutex mutex_;
  std::string activity_;
  std::string detail_;
  Clock::time_point start_;
  bool is_drawn_ = false;
  std::jthread painter_{[this](const std::stop_token& stop) { keep_drawing(stop); }};
};

std::optional<Line> the_line;

std::string time_left(double seconds) {
  if (!(seconds >= 0 && seconds < 1e5)) return "";
  return seconds < 120 ? fmt::format(", about {:.0f} s left", std::ceil(seconds))
                       : fmt::format(", about {:.0f} min left", seconds / 60);
}

}  // namespace

void enable() {
  if (isatty(STDERR_FILENO) == 1) the_line.emplace();
}

void show(const std::string& activity, const std::string& detail) {
  if (the_line) the_line->show(activity, [&](double /*seconds*/) { return detail; });
}

void show(const std::string& activity, const FileProgress& progress) {
  if (!the_line) return;
  the_line->show(activity, [&](double seconds) {
    const std::string amount = fmt::format("{:.0f} MB", 1e-6 * static_cast<double>(progress.bytes));
    const double done = progress.fraction.value_or(0);
    return done > 0
               ? fmt::format("{}, {:.0f}%{}", amount, 100 * done, done < 1 ? time_left(seconds / done - seconds) : "")
               : amount;
  });
}

void clear() {
  if (the_line) the_line->clear();
}

void SolveLine::update(const std::string& method, const Progress& progress) {
  if (!the_line) return;
  const std::string by = method.empty() ? "" : " " + method;
  if (progress.factorised > 0) return show("factorising", fmt::format("{:.0f}%", 100 * progress.factorised));
  if (progress.iterations == 0) return show("setting up" + by);
  if (progress.iterations < lowest_.iterations || lowest_.iterations == 0) lowest_ = older_ = newer_ = progress;
  lowest_ = {progress.iterations, std::min(lowest_.relative_residual, progress.relative_residual), progress.seconds};
  if (2 * lowest_.iterations >= 3 * newer_.iterations) older_ = std::exchange(newer_, lowest_);

  const double pace =
      std::log(older_.relative_residual / lowest_.relative_residual) / (lowest_.seconds - older_.seconds);
  const double needed = pace > 0 ? std::log(lowest_.relative_residual / rtol_) / pace : HUGE_VAL;
  const double allowed = (lowest_.seconds - older_.seconds) *
                         static_cast<double>(max_iterations_ - progress.iterations) /
                         static_cast<double>(lowest_.iterations - older_.iterations);
  show(method.empty() ? "solving" : method,
       fmt::format("iteration {}, residual {:.2e}{}", progress.iterations, progress.relative_residual,
                   time_left(std::min({needed, allowed, time_limit_ - progress.seconds}))));
}

}  // namespace krylith::cli::progress
