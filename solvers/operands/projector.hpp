#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ranks/row_distribution.hpp"
#include "krylith/null_space.hpp"
#include "krylith/operator.hpp"

namespace krylith::detail {

/// Removes from vectors their part in a null space of A. Its calls wait for the executor.
template <Scalar T>
class Projector {
 public:
  /// Throws unless `space` is a basis that fits A.
  Projector(const NullSpace& space, const Operator<T>& A);

  /// Allocates for so many right-hand sides, unless it has the room. It must precede the next two.
  void reserve(std::int64_t columns);

  /// Throws if A plainly doesn't take the basis to zero, and returns a warning if it nearly does.
  std::optional<std::string> check_against(const Operator<T>& A);

  /// A copy of b without its part in the space, valid until the next call.
  Dense<T> consistent_part(const Dense<T>& b);

  /// Of a column of that b.
  double removed_fraction(std::int64_t column) const { return removed_fractions_[column]; }

  /// In place, for a contiguous vector in the executor's memory.
  void project(T* x) const;

 private:
  /// Removes x's part along the first `count` basis vectors, and returns that part's norm.
  double remove(const Dense<T>& x, std::int64_t count) const;
  void orthonormalise();
  Real<T> length_of(const Dense<T>& x) const;

  RowDistribution distribution_;
  Dense<T> basis_;
  Dense<T> probe_;  ///< a random unit vector, whose product gives A's scale
  Dense<T> b_;
  std::vector<double> removed_fractions_;
};

}  // namespace krylith::detail
