#pragma once

#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

/// Numbers the next level's rows over the ranks, and gathers them onto fewer once there is little work for each.
class CoarseRows {
 public:
  /// This rank has found `count` of them. With `onto_one_rank`, they are gathered however many they are.
  CoarseRows(const LevelMatrix& fine, std::int64_t count, bool onto_one_rank = false);

  /// The number of the first that this rank has found.
  std::int64_t first() const { return found_ ? found_->first() : 0; }
  std::int64_t total() const { return total_; }

  /// From an interpolation whose columns count over all ranks.
  Matrix<float> interpolation(const Matrix<float>& P) const;

  /// From `width` values for each row that was found here, to those of the rows that are kept here.
  template <class X>
  Array<X> kept(const Array<X>& found, std::int64_t width = 1) const {
    if (!gathering_) return found;
    auto moved = Array<X>::uninitialized(found.executor(), kept_->count() * width);
    gathering_->fetch(found, moved.data(), width);
    return moved;
  }

 private:
  std::int64_t total_;
  std::optional<Partition> found_;
  std::optional<Partition> kept_;
  std::optional<Routes> gathering_;
};

}  // namespace krylith::detail::multigrid
