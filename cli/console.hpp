#pragma once

#include <string_view>

#include "krylith/solve_options.hpp"

namespace krylith::cli {

/// To standard output. Throws WriteError if the text doesn't arrive.
void print(std::string_view text);

/// A line on standard error.
void note(std::string_view message);

/// A line on a terminal that follows a long solve, and is wiped when the solve ends.
class ProgressLine {
 public:
  explicit ProgressLine(bool quiet);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(const Progress& progress);

 private:
  bool enabled_;
  double shown_at_ = 0;
};

}  // namespace krylith::cli
