#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/dense.hpp"
#include "krylith/operator.hpp"
#include "krylith/result.hpp"

namespace krylith {

/// A preconditioner of your own, to be compared with Krylith's.
template <Scalar T>
struct OwnPreconditioner {
  std::string name;

  /// Is called for each run, and timed as part of its set-up. The time limit can end it only within Krylith's own
  /// set-ups.
  std::function<Operator<T>(const Operator<T>& A)> make;
};

struct CompareOptions {
  /// For every pair. A solver or a preconditioner that is named here takes the place of Krylith's others. Its
  /// `time_limit` can only lower the one below, and its `progress` isn't called.
  SolveOptions solve = {};

  /// In seconds, for the set-up and the solve of each pair.
  double time_limit = 10;

  /// Once a pair has converged, the others get only so many times its time, but at least a second.
  double patience = 10;

  /// Called with the names of the pair at work. Returns true to go on, or false to end with the pairs so far.
  std::function<bool(std::string_view solver, std::string_view preconditioner, const Progress&)> progress = nullptr;
};

struct Comparison {
  /// One pair's attempt. It is `cut_short`, with the status `time_limit`, if it ran out of patience.
  struct Entry : Attempt {
    /// Whether this is the run with no settings. Its times are then those of all attempts, and the rest is of the one
    /// that gave x.
    bool automatic = false;

    double setup_seconds = 0;
    double solve_seconds = 0;

    std::vector<std::string> warnings = {};

    bool converged() const { return status == Status::converged; }
    double seconds() const { return setup_seconds + solve_seconds; }
  };

  /// Those that converged, the fastest first. Then the others, the lowest true residual first.
  std::vector<Entry> entries = {};

  /// Whether any did.
  bool converged() const { return !entries.empty() && entries.front().converged(); }
};

/// Solves Ax = b from zero by each pair of method and preconditioner that makes sense for A, and ranks them by set-up
/// plus solve. A pair that can't be set up is listed with the cause.
template <Scalar T>
Comparison compare(const Operator<T>& A, const Dense<T>& b, const std::vector<OwnPreconditioner<T>>& own = {},
                   const CompareOptions& options = {});

template <Scalar T>
Comparison compare(const Operator<T>& A, const Dense<T>& b, const CompareOptions& options) {
  return compare<T>(A, b, {}, options);
}

/// A table.
std::ostream& operator<<(std::ostream& stream, const Comparison& comparison);

}  // namespace krylith
