#pragma once

#include <string>

#include "krylith/io.hpp"
#include "krylith/solve_options.hpp"

// A line on standard error that follows long work. It appears only on a terminal, and only after a moment.

namespace krylith::cli::progress {

/// Until this is called, nothing is shown.
void enable();

/// A new activity restarts the clock that is shown with it.
void show(const std::string& activity, const std::string& detail = "");
void show(const std::string& activity, const FileProgress& progress);

/// Wipes the line.
void clear();

/// Follows solves, and tells from the pace of the residual how long they may still take.
class SolveLine {
 public:
  SolveLine(double rtol, std::int64_t max_iterations, double time_limit)
      : rtol_(rtol), max_iterations_(max_iterations), time_limit_(time_limit) {}

  /// `method` may be empty.
  void update(const std::string& method, const Progress& progress);

 private:
  double rtol_;
  std::int64_t max_iterations_;
  double time_limit_;
  Progress lowest_;
  Progress older_;  ///< from a third to about a half of the iterations ago
  Progress newer_;
};

}  // namespace krylith::cli::progress
