#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/benchmark.hpp"
#include "krylith/compare.hpp"
#include "krylith/solver.hpp"
#include "subject.hpp"

namespace krylith::cli {

/// What `krylith solve` did.
struct SolveReport {
  Result result;
  std::vector<std::string> warnings;  ///< the result's, and those about the input
  double rtol;
  RightHandSide source_of_b;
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

/// What `krylith info` found. Its subject has a survey.
struct InfoReport {
  Subject subject;
  bool has_right_hand_side;
  std::string kernel;
  std::string packing;
  std::vector<std::string> structure;  ///< its findings
  Choice choice;
  double read_seconds;
  double survey_seconds;
};

/// What `krylith compare` did.
struct CompareReport {
  Subject subject;
  RightHandSide source_of_b;
  Comparison comparison;
  Choice choice;
  double rtol;
  bool interrupted;
  double read_seconds;

  std::vector<std::string> warnings() const;  ///< of the pair that ranks first
  std::string failure() const;
};

/// What `krylith convert` did.
struct ConvertReport {
  std::string input;
  std::string file_format;
  std::string output;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  bool complex;
  double read_seconds;
  double write_seconds = 0;
  bool leaves_right_hand_side = false;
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
  double read_seconds;

  std::string failure() const { return benchmark.passed() ? "" : "a product was wrong"; }
};

/// The flags that name an attempt's choices. In place of the caller's own for those, they repeat it.
std::string to_flags(const SolveOptions& options);

}  // namespace krylith::cli
