#pragma once

#include <optional>
#include <vector>

#include "krylith/amg.hpp"
#include "preconditioners/amg/galerkin/transfer.hpp"
#include "preconditioners/amg/input_scaling.hpp"
#include "preconditioners/amg/level_matrix.hpp"

namespace krylith::detail::multigrid {

struct Smoothing {
  AmgSmoother smoother;
  int steps;
};

/// The V-cycle, on vectors of V. It never waits for the executor. Its matrices are always floats: that changes them
/// once and symmetrically, which costs no iterations, where the rounding of vectors is new noise each time.
template <class V>
class Cycle {
 public:
  explicit Cycle(Smoothing smoothing) : smoothing_(smoothing) {}

  // Levels are given from the finest, and may be given again with new values.

  /// `transfer` leads to the next, and is null for the last.
  void set_level(std::size_t index, const Grid& grid, const Transfer* transfer);

  /// Once set-up has freed its memory.
  void pack_finest();

  /// For the last level. Without it, that is only smoothed.
  void set_inverse(Array<double> inverse) { inverse_ = std::move(inverse); }

  /// Without the arrays that it shares with the Transfers and A.
  std::int64_t bytes() const;

  /// What to do with each entry of the right-hand side, before `run`.
  Begin<V> begin() { return begin(0); }

  Answer<V> run(const InputScaling* scaling, const Control* control) { return {descend(0, control), scale_, scaling}; }

 private:
  struct Level {
    LevelMatrix A;
    Array<V> vectors;
    std::vector<RelaxationStep> steps;
    std::optional<LevelMatrix> P;
    std::optional<LevelMatrix> R;

    /// The diagonal W, the right-hand side, two iterates and a spare one.
    enum Vector : int { w, b, x, y, spare, count };
    V* operator[](Vector which) { return vectors.data() + which * (vectors.size() / count); }
  };

  Begin<V> begin(std::size_t index);

  /// Solves a level that has begun, and returns where its answer is.
  const V* descend(std::size_t index, const Control* control);

  Smoothing smoothing_;
  double scale_ = 1;  ///< the power of two that the matrices are multiplied by
  std::vector<Level> levels_;
  std::optional<Array<double>> inverse_;
};

}  // namespace krylith::detail::multigrid
