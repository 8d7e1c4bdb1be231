#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/benchmark.hpp"
#include "krylith/result.hpp"
#include "subject.hpp"

namespace krylith::cli {

/// What `krylith solve` did.
struct SolveReport {
  Result result;
  std::optional<double> solution_error;  ///< where the solution is known
  bool has_null_space;
  bool interrupted;

  Subject subject;
  std::string format;
  std::string kernel;
  std::string packing;

  double read_seconds;
  double setup_seconds;
  double solve_seconds;

  /// Why the exit status isn't 0. Empty if it is.
  std::string failure() const;
};

/// What `krylith multiply` did.
struct MultiplyReport {
  Subject subject;
  std::string format;
  std::string kernel;
  std::string packing;
  std::int64_t y_rows;
  std::int64_t y_cols;
  double read_seconds;
  double multiply_seconds;

  /// Column after column, if it is for the JSON object.
  std::optional<std::vector<std::complex<double>>> y = std::nullopt;
};

/// What `krylith bench` did.
struct BenchReport {
  Subject subject;
  Benchmark benchmark;

  std::string failure() const { return benchmark.passed() ? "" : "a product was wrong"; }
};

/// The flags that name an attempt's choices. In place of the caller's own for those, they repeat it.
std::string to_flags(const SolveOptions& options);

/// A few lines for people.
std::string to_text(const SolveReport& report);
std::string to_text(const MultiplyReport& report);
std::string to_text(const BenchReport& report);

/// One JSON object, on a line: the report, or an object with a single key.
std::string to_json(const SolveReport& report);
std::string to_json(const MultiplyReport& report);
std::string to_json(const BenchReport& report);
std::string to_json(std::string_view key, std::string_view value);

/// The residual at each iteration, as CSV.
void write_history(const std::string& path, const Result& result);

}  // namespace krylith::cli
