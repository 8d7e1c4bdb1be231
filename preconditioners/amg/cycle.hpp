#pragma once

#include "preconditioners/amg/coarsest.hpp"
#include "preconditioners/amg/galerkin/transfer.hpp"
#include "preconditioners/amg/input_scaling.hpp"
#include "preconditioners/amg/smoother.hpp"

namespace krylith::detail::multigrid {

/// The V-cycle, on vectors of V. Its matrices are always floats. Rounding them is a fixed and symmetric change, which
/// costs no iterations, whereas rounding the vectors adds new noise each time.
template <class V>
class Cycle {
 public:
  /// Levels are given from the finest, and may be given again with new values. The last has no transfer.
  void set_level(std::size_t index, const LevelMatrix& matrix, const Transfer* transfer, const Smoothing& smoothing);

  /// Without one, the last level is only smoothed.
  void set_coarsest_solver(CoarsestSolver solver) { coarsest_ = std::move(solver); }

  /// To be called once set-up has freed its memory.
  void pack_finest(bool is_slow);

  /// Packs the large levels, for many cycles, or frees those copies.
  void keep_packed(bool wanted);

  /// Without the arrays that it shares with the Transfers and A.
  std::int64_t bytes() const;

  /// What to do with each entry of the right-hand side, before `run`.
  template <class X = V>
  FirstStep<V, X> first_step() {
    return levels_[0].template first_step<X>();
  }

  /// To be called before the first step of a transposed cycle.
  void prepare_transposed();

  /// Enqueues the cycle, or its transpose.
  Output<V> run(bool transposed, const InputScaling* scaling, const Control* control) {
    return {solve_level<V>(0, transposed, control), scale_, scaling};
  }

  /// Whether it can run on several columns at once. It allocates for them at the first call.
  bool prepare_for_columns();

  /// The same as `run` for those, after their own `first_step`.
  ColumnsOutput<V> run_on_columns(const InputScaling* scalings) {
    return {solve_level<Columns<V>>(0, /*transposed=*/false, nullptr), scale_, scalings};
  }

 private:
  struct TransferMatrices {
    CycleMatrix P;
    CycleMatrix R;
  };

  struct Level {
    CycleMatrix A;
    std::optional<TransferMatrices> transfer;
    Smoother<V> smoother;
    Array<V> storage;
    std::optional<Array<Columns<V>>> for_columns = std::nullopt;

    /// Gives each vector at least so many entries. That loses their values.
    void reserve(std::int64_t entries) {
      const std::int64_t pitch = ceil_div<std::int64_t>(entries, 64) * 64;
      if (4 * pitch > storage.size()) storage = Array<V>::uninitialized(storage.executor(), 4 * pitch);
    }

    template <class X>
    LevelVectors<X> vectors() {
      if constexpr (std::is_same_v<X, V>) {
        const std::int64_t pitch = storage.size() / 4;
        return {storage.data(), storage.data() + pitch, storage.data() + 2 * pitch, storage.data() + 3 * pitch};
      } else {
        return {for_columns->data(), for_columns->data() + A.rows(), for_columns->data() + 2 * A.rows(), nullptr};
      }
    }

    template <class X>
    FirstStep<V, X> first_step() {
      return smoother.first_step(vectors<X>());
    }
  };

  /// Continues from the level's first step, and returns where its solution is.
  template <class X>
  X* solve_level(std::size_t index, bool transposed, const Control* control);

  double scale_ = 1;  ///< the power of two that the matrices are multiplied by
  std::vector<Level> levels_;
  std::optional<CoarsestSolver> coarsest_;
};

}  // namespace krylith::detail::multigrid
