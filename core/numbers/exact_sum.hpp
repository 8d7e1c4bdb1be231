#pragma once

#include <array>
#include <cmath>

#include "core/numbers/precise.hpp"

namespace krylith::detail {

/// A sum of products that keeps whatever rounding would lose, as parts that share no digits (Shewchuk, 1997).
class ExactSum {
 public:
  KRYLITH_PORTABLE void add_product(double a, double b) {
    const Compensated product = Compensated{a} * b;
    add(product.lost);
    add(product.rounded);
  }

  /// At least the sum's magnitude, but for one rounding. It is more only if the parts ran out of room.
  KRYLITH_PORTABLE double magnitude() const {
    double sum = 0;
    for (int i = 0; i < size_; ++i) sum += parts_[i];
    return std::fabs(sum) + dropped_;
  }

 private:
  static constexpr int capacity = 16;

  KRYLITH_PORTABLE void add(double term) {
    const bool drops_smallest = size_ == capacity;
    if (drops_smallest) dropped_ += std::fabs(parts_[0]);
    int kept = 0;
    for (int i = drops_smallest ? 1 : 0; i < size_; ++i) {
      const Compensated sum = Compensated{term} + parts_[i];
      if (sum.lost != 0) parts_[kept++] = sum.lost;
      term = sum.rounded;
    }
    parts_[kept] = term;
    size_ = kept + 1;
  }

  std::array<double, capacity> parts_{};  ///< from the smallest up
  int size_ = 0;
  double dropped_ = 0;
};

}  // namespace krylith::detail
