#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/loops/elementwise.hpp"
#include "core/loops/fill.hpp"
#include "core/loops/runner.hpp"
#include "krylith/array.hpp"

namespace krylith::detail {

/// `slots` vectors for each right-hand side, with room for A's longer side.
template <class T>
class WorkVectors {
 public:
  WorkVectors(const OperatorImpl<T>& A, std::int64_t columns, int slots)
      : memory_(Dense<Public<T>>::uninitialized(A.executor(), pitch_for(longer_side(A)), columns * slots)),
        vectors_{as_native(memory_.data()), longer_side(A), memory_.rows(), slots, {}} {}

  const Vectors<T>& vectors() const { return vectors_; }

  void clear() { fill(memory_, 0); }

 private:
  static std::int64_t longer_side(const OperatorImpl<T>& A) { return std::max(A.rows(), A.cols()); }

  /// An odd number of aligned lines, so that the same row of many vectors doesn't fall into one set of a cache.
  static std::int64_t pitch_for(std::int64_t rows) {
    constexpr std::int64_t line = 256 / sizeof(T);
    return (ceil_div(rows, line) | 1) * line;
  }

  Dense<Public<T>> memory_;
  Vectors<T> vectors_;
};

/// The memory that a method works in, for up to `columns` right-hand sides.
template <class T>
class Workspace {
 public:
  Workspace(const OperatorImpl<T>& A, const OperatorImpl<T>& M, std::int64_t columns, int slots, std::int64_t scalars,
            bool keeps_history)
      : scalars_each_(scalars),
        scaling_(M.as_scaling().value_or(Scaling<T>{})),
        memory_(A, columns, slots),
        scalars_(Array<Wide<T>>::uninitialized(A.executor(), columns * scalars)),
        host_rings_(keeps_history ? columns * max_batch : 0),
        rings_(A.executor().is_gpu() ? Array<double>::from_vector(A.executor(), host_rings_)
                                     : Array<double>::view(A.executor(), host_rings_.data(), std::ssize(host_rings_))) {
    // A vector that a stopped method never wrote may be handed to any operator by the rest of a GPU's batch, and to
    // a caller's function. A shared product keeps its columns apart, so most of a basis can stay untouched.
    if (A.executor().is_gpu() || A.traits().calls_user || M.traits().calls_user) memory_.clear();
    // The one-kernel runner stages all the scalars, written yet or not.
    fill_adjacent(A.executor(), scalars_.data(), scalars_.size(), 0);
  }

  Vectors<T> vectors(const double* weights = nullptr) const {
    Vectors<T> vectors = memory_.vectors();
    vectors.weights = weights;
    vectors.scaling = scaling_;
    return vectors;
  }

  Wide<T>* scalars(std::int64_t column) { return scalars_.data() + column * scalars_each_; }

  /// Where a method records its residuals, and the host's copy as of the last `download_rings`. Null without history.
  double* ring(std::int64_t column) { return host_rings_.empty() ? nullptr : rings_.data() + column * max_batch; }
  const double* host_ring(std::int64_t column) const {
    return host_rings_.empty() ? nullptr : &host_rings_[column * max_batch];
  }

  void download_rings() {
    if (!rings_.executor().is_gpu()) return;
    copy_bytes(rings_.executor(), rings_.data(), Executor::cpu(), host_rings_.data(),
               host_rings_.size() * sizeof(double));
  }

 private:
  std::int64_t scalars_each_;
  Scaling<T> scaling_;
  WorkVectors<T> memory_;
  Array<Wide<T>> scalars_;
  std::vector<double> host_rings_;
  Array<double> rings_;
};

}  // namespace krylith::detail
