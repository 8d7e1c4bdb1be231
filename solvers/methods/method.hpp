#pragma once

#include <cstdint>
#include <limits>

#include "core/loops/control.hpp"
#include "core/loops/vectors.hpp"
#include "core/numbers/sums.hpp"
#include "core/operator/operator_impl.hpp"
#include "krylith/solve_options.hpp"
#include "solvers/methods/method_info.hpp"

// A method solves A d = r from d = 0, where |r| is near 1. It derives from Method, and adds:
//
//   info               its MethodInfo
//   State              its scalars, derived from MethodState
//   vectors()          how many work vectors it needs, r and d included
//   start(run)         its steps before the first iteration; its own vectors hold anything at that point
//   iterate(run, j)    the steps of iteration j, which end with State::count_iteration
//   conclude(run)      optional: its steps after the last iteration

namespace krylith::detail {

namespace slot {
/// The work vectors that every method has. Between passes the driver also borrows the method's first two.
enum : int { candidate, r, d, first_free };
}  // namespace slot

struct Shape {
  std::int64_t rows;
  std::int64_t cols;
};

/// Over all ranks.
template <class T>
Shape whole_shape(const OperatorImpl<T>& A) {
  const RowDistribution distribution = A.distribution();
  return {distribution.all_rows, distribution.is_split() ? distribution.all_rows : A.cols()};
}

/// The sums of a step that forms a residual, in a method that needs a Hermitian A.
template <class T>
struct ResidualSums {
  Dots<T> dots;
  double balanced = 0;  ///< see Row::balanced_square

  constexpr void operator+=(const ResidualSums& other) {
    dots += other.dots;
    balanced += other.balanced;
  }
};

template <class T>
struct MethodState : Control {
  Wide<T>* scalars = nullptr;
  std::int64_t scalar_count = 0;  ///< the method's `scalars()`
  double magnification = 0;       ///< the preconditioner's
  std::int64_t first_row = 0;     ///< of this rank, so that ranks draw different random numbers
};

template <class T>
struct Method {
  /// Whether to compile it for the one-kernel runner, which needs an `iterate` that is KRYLITH_PORTABLE.
  static constexpr bool one_kernel = false;

  Method(const SolveOptions& /*options*/, Shape /*shape*/) {}

  constexpr std::int64_t scalars() const { return 0; }

  /// The most iterations between two starts.
  std::int64_t cycle_length() const { return std::numeric_limits<std::int64_t>::max(); }
};

}  // namespace krylith::detail
