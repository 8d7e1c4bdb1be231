#pragma once

#include <cstdint>

#include "core/numbers/number.hpp"

namespace krylith::detail {

/// The most iterations that run between two checks by the host.
inline constexpr int max_batch = 256;

/// Why a method has stopped. Only the driver's check of the true residual turns this into a Status.
enum class Stop { running, on_target, limit, cycle_end, breakdown, indefinite, non_finite, idle };

/// The part of a method's state that the runners and the driver know. Each right-hand side has one, on the executor.
struct Control {
  /// The most bytes that one of the method's steps sums. A State with wider steps declares its own.
  static constexpr std::int64_t max_sums_size = 32;

  /// Room for the method's further scalars in a GPU's shared memory. A State that has any declares its own.
  static constexpr int max_shared_scalars = 0;

  Stop stop = Stop::running;
  int breakdowns = 0;       ///< so far in this solve
  bool concluding = false;  ///< the iteration under way is the last, and can do without its remaining products
  std::int64_t iterations = 0;
  std::int64_t limit = 0;
  double target = 0;
  double gradient_target = 0;  ///< for least squares: on |A^H (r - A d)| / |r - A d|
  double residual = 0;         ///< the method's estimate of |r - A d|
  double watched = 0;          ///< that, or its equilibrated norm times `balance` if that is more; `target` is for this
  double lowest = 0;           ///< of those
  double balance = 0;          ///< 0 while the equilibrated norm isn't summed
  double final_balance = 0;    ///< takes its place near the target, so that few iterations pay for reading the weights
  double step_ratio = 0;       ///< if the method knows it at no cost: its latest step along M r, over that |r|
  double* history = nullptr;   ///< a ring of the last max_batch estimates, if it is wanted

  constexpr bool stopped() const { return stop != Stop::running; }
  constexpr bool wants_products() const { return !stopped() && !concluding; }

  /// Ends an iteration, once its update of d is applied. `balanced` is the equilibrated norm times `balance`.
  KRYLITH_PORTABLE void count_iteration(double estimate, double balanced = 0) {
    residual = estimate;
    watched = balanced > estimate ? balanced : estimate;
    if (watched < lowest) lowest = watched;
    if (history != nullptr) history[iterations % max_batch] = estimate;
    ++iterations;
    if (watched <= 16 * target) balance = final_balance;
    if (!is_finite(estimate)) {
      stop = Stop::non_finite;
    } else if (watched <= target) {
      stop = Stop::on_target;
    } else if (iterations >= limit) {
      stop = Stop::limit;
    }
  }

  /// The first reason to stop is the one that counts.
  constexpr void stop_if(bool condition, Stop reason) {
    if (condition && !stopped()) stop = reason;
  }
};

}  // namespace krylith::detail
