#pragma once

#include <memory>

#include "core/loops/control.hpp"
#include "direct/analysis/schedule.hpp"
#include "direct/numeric/pivot_block.hpp"
#include "direct/scaling/scaled_matrix.hpp"

namespace krylith::detail::multifrontal {

/// The right-hand sides that share a pass over the factors, if there is more than one.
inline constexpr int wide_solve = 8;

/// Up to 32 rows of a front, which a GPU's warp solves for. The pivots' blocks come first, and then the updates'.
struct SolveTask {
  std::int32_t front;
  std::int32_t block;
};

/// An assembly tree and its schedule, with their indices on an executor.
struct Tree {
  Tree(const AssemblyTree& tree, Schedule its_schedule, const CsrPattern32& B, const Executor& exec);

  const Executor& executor() const { return order.executor(); }
  TreeView view() const;

  Schedule schedule;
  Array<Front> fronts;
  Indices batched;  ///< the schedule's batches
  Indices order;
  Indices positions;
  Indices subtree_sizes;  ///< for each position, those in its front and the fronts below
  Indices entry_rows;
  Indices updated;
  Indices in_parent;
  CsrPattern32 received;  ///< its columns are the senders, and its sources the updates

  // On a GPU, in orders in which no task waits for a later one.
  Array<SolveTask> forwards;
  Array<SolveTask> backwards;
};

/// One solve. Each vector has a row for each position or update, with `width` entries side by side.
template <class W>
struct Substitution {
  int width;
  bool is_transposed;
  W* b;  ///< is overwritten
  W* x;
  W* updates;
  W* y;  ///< only on a GPU, where x, updates, y and one more entry lie side by side
  const Control* control;
};

// Each device's own. F is the type of the factors, and the solves are in double whatever it is.

namespace on_cpu {
template <class F>
void factorise(const Tree& tree, FactorsView<F> factors, const MatrixView<Wide<F>>& B, Pivoting pivoting);

template <class F>
void solve(const Tree& tree, const FactorsView<F>& factors, const Substitution<Wide<F>>& vectors);
}  // namespace on_cpu

namespace on_gpu {
template <class F>
void factorise(const Tree& tree, FactorsView<F> factors, const MatrixView<Wide<F>>& B, Pivoting pivoting);

template <class F>
void solve(const Tree& tree, const FactorsView<F>& factors, const Substitution<Wide<F>>& vectors);
}  // namespace on_gpu

/// What D shows.
struct Pivots {
  std::int64_t replaced = 0;
  std::int64_t negative = 0;
  std::int64_t small = 0;  ///< enough to be nothing but accumulated rounding
  double logarithm = 0;    ///< of the magnitude of their product
  double angle = 0;        ///< of that product, for complex ones

  constexpr void operator+=(const Pivots& other) {
    replaced += other.replaced;
    negative += other.negative;
    small += other.small;
    logarithm += other.logarithm;
    angle += other.angle;
  }
};

/// Over positions.
template <class F>
struct MeasurePivots {
  using Sums = Pivots;
  const F* diagonal;
  const std::int32_t* subtree_sizes = nullptr;
  double rounding = 0;  ///< that each position in a pivot's subtree may add to it

  KRYLITH_PORTABLE void operator()(std::int64_t p, Sums& sums) const {
    const Wide<F> d = wide(diagonal[p]);
    const double size = magnitude(d);
    if (size == 0) return sums += {.replaced = 1};
    const double small = subtree_sizes == nullptr ? 0 : rounding * subtree_sizes[p];
    sums += {0, real(d) < 0, size < small,

             std::log(size), is_complex<F> ? std::atan2(imag(d), real(d)) : 0};
  }
};

/// The factors of a ScaledMatrix, in double or in float, and on its executor or on the host.
template <class W>
class NumericalFactors {
 public:
  /// In double on B's executor if they fit there, and else in float, and else on the host. `limit` is in bytes, and is
  /// for B's executor. With `only_float`, double isn't tried. Nothing is factorised yet.
  static std::unique_ptr<NumericalFactors> make(const AssemblyTree& tree, const ScaledMatrix<W>& B, double limit,
                                                bool only_float);

  NumericalFactors() = default;
  NumericalFactors(const NumericalFactors&) = delete;
  NumericalFactors& operator=(const NumericalFactors&) = delete;
  virtual ~NumericalFactors() = default;

  /// B must have the pattern and the symmetry that they were made for. With `replaces_small`, the pivots that
  /// would count as small are replaced too.
  virtual Pivots factorise(const ScaledMatrix<W>& B, double pivot_threshold, bool replaces_small) = 0;

  // These are on B's executor, with a row of `width` entries for each position. The width is 1 or `wide_solve`.
  virtual const std::int32_t* positions() const = 0;
  virtual W* right_hand_side(int width) = 0;
  virtual const W* solve(int width, bool is_transposed, const Control* control) = 0;

  virtual const Executor& executor() const = 0;
  virtual bool is_in_float() const = 0;
  virtual std::int64_t bytes() const = 0;
};

}  // namespace krylith::detail::multifrontal
