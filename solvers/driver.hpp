#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/operator_impl.hpp"
#include "krylith/solve_options.hpp"
#include "solvers/attempt.hpp"
#include "solvers/projector.hpp"

namespace krylith::detail {

/// What a driver solves with. All of it outlives the driver, and the options name the method and give rtol.
template <class T>
struct Problem {
  const OperatorImpl<T>& A;
  const OperatorImpl<T>& M;
  const SolveOptions& options;
  const Projector<Public<T>>* projector;  ///< null without a null space
};

/// One method on one runner, with their types erased.
template <class T>
class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  virtual std::string_view runner() const = 0;

  /// Allocates the work vectors for so many right-hand sides, unless it has them.
  virtual void reserve(std::int64_t columns) = 0;

  /// After `reserve`. Returns how each column ended, which stays valid until the next solve.
  virtual std::vector<Attempt>& solve(Block<const T> b, Block<T> x, std::int64_t columns) = 0;
};

namespace cpu {
template <class T>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem);
}

namespace cuda {
template <class T>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem);
}

}  // namespace krylith::detail
