#include "direct/numeric/numerical_factors.hpp"

#include <fmt/format.h>

#include "core/loops/loops.hpp"
#include "core/memory/host_capacity.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::multifrontal {
namespace {

template <class F>
class FactorsIn final : public NumericalFactors<Wide<F>> {
 public:
  using W = Wide<F>;

  /// What the factorisation takes at its peak.
  static double bytes_for(const Schedule& schedule, Symmetry symmetry, const Executor& exec) {
    std::int64_t stacks = 0;
    for (const Subtree& subtree : schedule.subtrees) stacks = std::max(stacks, subtree.downwards + subtree.upwards);
    stacks *= std::min<std::int64_t>(exec.threads(), std::ssize(schedule.subtrees));
    return static_cast<double>(schedule.panel_entries + schedule.contribution_entries + stacks) * sides_of(symmetry) *
           sizeof(F);
  }

  FactorsIn(const AssemblyTree& tree, const Schedule& schedule, const ScaledMatrix<W>& B, const Executor& exec)
      : symmetry_(B.symmetry),
        contributions_(allocate_contributions(schedule, exec)),
        panels_(Array<F>::uninitialized(exec, sides_of(symmetry_) * schedule.panel_entries)),
        diagonal_(Array<F>::uninitialized(exec, B.pattern.rows)),
        tree_(tree, schedule, B.pattern, exec),
        positions_(exec == B.executor() ? tree_.positions : tree_.positions.to(B.executor())),
        b_(Array<W>::uninitialized(B.executor(), 0)),
        work_(b_) {
    right_hand_side(1);
  }

  Pivots factorise(const ScaledMatrix<W>& B, double pivot_threshold, bool replaces_small) override {
    const Executor& exec = executor();
    Array<F> contributions =
        contributions_ ? *std::exchange(contributions_, std::nullopt) : allocate_contributions(tree_.schedule, exec);
    FactorsView<F> factors = view();
    factors.contributions = factors.of_children = contributions.data();
    const double rounding = epsilon<F> * B.rows.largest;
    const double small = 100 * rounding;
    const Pivoting pivoting{pivot_threshold, (is_in_float() ? 1 : 16) * rounding, replaces_small ? small : 0};
    if (exec.is_gpu()) {
      if constexpr (has_cuda) on_gpu::factorise(tree_, factors, B.view(), pivoting);
    } else if (is_away()) {
      const std::array indices{B.pattern.offsets.to(exec), B.pattern.columns.to(exec), B.mirror.to(exec)};
      Array<W> values = B.values.to(exec);
      on_cpu::factorise(tree_, factors, {indices[0].data(), indices[1].data(), indices[2].data(), values.data()},
                        pivoting);
    } else {
      on_cpu::factorise(tree_, factors, B.view(), pivoting);
    }
    return reduce(exec, diagonal_.size(), MeasurePivots<F>{diagonal_.data(), tree_.subtree_sizes.data(), small});
  }

  const std::int32_t* positions() const override { return positions_.data(); }

  W* right_hand_side(int width) override {
    const std::int64_t n = diagonal_.size();
    if (work_.size() < work_size(width) || b_.size() < n * width) {
      b_ = Array<W>::uninitialized(b_.executor(), n * width);
      work_ = Array<W>::uninitialized(executor(), work_size(width));
    }
    return b_.data();
  }

  const W* solve(int width, bool is_transposed, const Control* control) override {
    const std::int64_t size = diagonal_.size() * width;
    W* const x = work_.data();
    W* const y = x + size + tree_.updated.size() * width;
    Substitution<W> vectors{width, is_transposed, b_.data(), x, x + size, y, control};
    if (executor().is_gpu()) {
      if constexpr (has_cuda) on_gpu::solve(tree_, view(), vectors);
    } else if (is_away()) {
      vectors.b = y;
      copy_bytes(b_.executor(), b_.data(), executor(), y, size * sizeof(W));
      on_cpu::solve(tree_, view(), vectors);
      copy_bytes(executor(), x, b_.executor(), b_.data(), size * sizeof(W));
      return b_.data();
    } else {
      on_cpu::solve(tree_, view(), vectors);
    }
    return x;
  }

  const Executor& executor() const override { return panels_.executor(); }
  bool is_in_float() const override { return !std::is_same_v<F, W>; }
  std::int64_t bytes() const override { return panels_.size() * std::int64_t{sizeof(F)}; }

 private:
  bool is_away() const { return executor() != b_.executor(); }
  FactorsView<F> view() { return {tree_.view(), symmetry_, panels_.data(), diagonal_.data()}; }
  std::int64_t work_size(int width) const { return (2 * diagonal_.size() + tree_.updated.size()) * width + 1; }

  Array<F> allocate_contributions(const Schedule& schedule, const Executor& exec) const {
    return Array<F>::uninitialized(exec, sides_of(symmetry_) * schedule.contribution_entries);
  }

  Symmetry symmetry_;
  std::optional<Array<F>> contributions_;  ///< held until the first factorisation, to be sure that they fit
  Array<F> panels_;
  Array<F> diagonal_;
  Tree tree_;
  Indices positions_;
  Array<W> b_;
  Array<W> work_;
};

/// Null if they don't fit. `needed` becomes their size.
template <class F>
std::unique_ptr<NumericalFactors<Wide<F>>> make_if_they_fit(const AssemblyTree& tree, const Schedule& schedule,
                                                            const ScaledMatrix<Wide<F>>& B, const Executor& exec,
                                                            double limit, double& needed) {
  needed = FactorsIn<F>::bytes_for(schedule, B.symmetry, exec);
  if (needed >= (exec.is_gpu() ? limit : std::min(limit, host_capacity()))) return nullptr;
  try {
    return std::make_unique<FactorsIn<F>>(tree, schedule, B, exec);
  } catch (const OutOfMemory&) {
    return nullptr;
  }
}

}  // namespace

template <class W>
std::unique_ptr<NumericalFactors<W>> NumericalFactors<W>::make(const AssemblyTree& tree, const ScaledMatrix<W>& B,
                                                               double limit, bool only_float) {
  using Narrow = std::conditional_t<is_complex<W>, Complex<float>, float>;
  for (Executor exec = B.executor();; exec = Executor::cpu(), limit = HUGE_VAL) {
    const Schedule schedule(tree, exec);
    double in_double = 0;
    double in_float = 0;
    if (auto factors = make_if_they_fit<W>(tree, schedule, B, exec, only_float ? 0 : limit, in_double)) return factors;
    if (auto factors = make_if_they_fit<Narrow>(tree, schedule, B, exec, limit, in_float)) return factors;
    if (exec.is_gpu()) continue;
    throw OutOfMemory(fmt::format(
        "the factorisation needs {:.3g} GB of memory, or {:.3g} GB in float, which is more than {}", 1e-9 * in_double,
        1e-9 * in_float, in_float > limit ? "factor.memory_limit" : "the host has left" + remark_on_memory_limit()));
  }
}

#define KRYLITH_INSTANTIATE(W) template class NumericalFactors<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal
