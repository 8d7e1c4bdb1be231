#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/automatic/costs.hpp"

namespace krylith::detail {

/// Whether a refresh should keep, renew or rebuild a preconditioner. It pays for either of the last two once the extra
/// iterations for want of it have cost as much. Iterations are counted for each digit gained, as guesses differ.
class RefreshPolicy {
 public:
  RefreshPolicy() = default;

  /// `bounds_error` says that the preconditioner, while it is up to date, spares a solve the search for its error.
  RefreshPolicy(cost::Prices prices, bool bounds_error) : prices_(prices), bounds_error_(bounds_error) {}

  void note_solve(std::int64_t iterations, double digits) {
    if (iterations == 0) return;
    digits = std::max(digits, 1.0);
    const double work = static_cast<double>(iterations) * prices_.an_iteration;
    if (is_kept_) {
      const double excess = std::max(work - when_renewed_ * digits, 0.0);
      if (excess > prices_.renewal) note_failure();
      lag_ += excess;
    } else {
      a_solve_ = work;
      when_renewed_ = work / digits;
      if (when_built_ == 0) when_built_ = when_renewed_;
      decay_ = std::max(decay_ + work - 1.1 * when_built_ * digits, 0.0);
    }
  }

  /// `change` is A's, relative to its rows, since the preconditioner was made for it.
  OnRefresh decide(double change) {
    if (decay_ > prices_.set_up && prices_.set_up > prices_.renewal) return OnRefresh::rebuild;
    if (change == 0 && !is_kept_) return OnRefresh::keep;
    if (!may_keep() || is_overdue() || !(change < tolerated_change_)) return OnRefresh::renew;
    // With factors of a nearby matrix, each iteration gains at best the digits that the two share.
    if (16 / -std::log10(change) > static_cast<double>(allowance())) return OnRefresh::renew;
    is_kept_ = true;
    kept_change_ = change;
    return OnRefresh::keep;
  }

  /// Whether the preconditioner is for earlier values, by this policy's choice.
  bool is_kept() const { return is_kept_; }
  bool is_overdue() const { return is_kept_ && lag_ > prices_.renewal; }

  /// The iterations in which a kept one must solve.
  std::int64_t allowance() const { return std::llround((a_solve_ + prices_.renewal) / prices_.an_iteration); }

  /// It was too slow, so it won't be kept through such a change again.
  void note_failure() { tolerated_change_ = kept_change_ / 8; }

  void note_renewal() {
    is_kept_ = false;
    lag_ = 0;
  }

 private:
  /// Only if a renewal is much of the work is there much to gain. The search for an error costs about one more solve.
  bool may_keep() const { return a_solve_ > 0 && prices_.renewal > (bounds_error_ ? 1 : 0.1) * a_solve_; }

  cost::Prices prices_;
  bool bounds_error_ = false;
  double a_solve_ = 0;       ///< the latest one's work under an up-to-date preconditioner
  double when_renewed_ = 0;  ///< that for each digit
  double when_built_ = 0;    ///< the same in the first solve
  double lag_ = 0;           ///< the work that a renewal would have saved
  double decay_ = 0;         ///< the same for a rebuild
  bool is_kept_ = false;
  double kept_change_ = 0;
  double tolerated_change_ = 0.2;
};

}  // namespace krylith::detail
