#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "krylith/result.hpp"

namespace krylith::cli {

/// What `krylith solve` did.
struct Report {
  Result result;
  std::optional<double> solution_error;  ///< where the solution is known
  bool interrupted;

  std::string matrix;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  std::string precision;
  bool complex;

  std::string device;
  int threads;
  std::string format;
  std::string kernel;

  double read_seconds;
  double setup_seconds;
  double solve_seconds;

  /// Why the exit status isn't 0. Empty if it is.
  std::string failure() const;
};

/// A few lines for people.
std::string to_text(const Report& report);

/// One JSON object, on a line: the report, or an object with a single key.
std::string to_json(const Report& report);
std::string to_json(std::string_view key, std::string_view value);

/// The residual at each iteration, as CSV.
void write_history(const std::string& path, const Result& result);

}  // namespace krylith::cli
