#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "krylith/error.hpp"

namespace krylith::cli {
namespace {

constexpr std::string_view wipe_line = "\r\x1b[K";
constexpr double seconds_between_updates = 0.25;

}  // namespace

void print(std::string_view text) {
  if (!(std::cout << text << std::flush)) {
    throw WriteError(fmt::format("can't write to standard output: {}", std::strerror(errno)));
  }
}

void note(std::string_view message) { std::cerr << "krylith: " << message << '\n'; }

ProgressLine::ProgressLine(bool quiet) : enabled_(!quiet && isatty(STDERR_FILENO) == 1) {}

ProgressLine::~ProgressLine() {
  if (shown_at_ > 0) std::cerr << wipe_line;
}

void ProgressLine::update(const Progress& progress) {
  if (!enabled_ || progress.seconds < shown_at_ + seconds_between_updates) return;
  shown_at_ = progress.seconds;
  std::cerr << fmt::format("{}iteration {}, relative residual {:.2e}, {:.1f} s", wipe_line, progress.iterations,
                           progress.relative_residual, progress.seconds);
}

}  // namespace krylith::cli
