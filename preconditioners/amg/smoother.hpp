#pragma once

#include <utility>
#include <vector>

#include "krylith/amg.hpp"
#include "preconditioners/amg/cycle_matrix.hpp"
#include "preconditioners/amg/level_matrix.hpp"
#include "preconditioners/simple/lanczos.hpp"

namespace krylith::detail::multigrid {

/// A level's right-hand side, its iterate, room for the next iterate, and room for a product.
template <class V>
struct LevelVectors {
  V* b;
  V* x;
  V* next;
  V* spare;
};

/// A polynomial in W A for a diagonal W: l1-Jacobi or Chebyshev. Its transpose is the same polynomial in W A^T.
template <class V>
class Smoother {
 public:
  /// For the level's matrix times `scale`. The options must name a smoother and its steps.
  Smoother(const AmgOptions& options, const LevelMatrix& level, double scale)
      : steps_(choose_steps(options, level)), w_(Array<V>::uninitialized(level.executor(), level.rows())) {
    // A row whose diagonal was clamped to fit a float has next to no product, so its steps just add up.
    double gain = 0;
    for (double change = 0; const auto [weight, momentum] : steps_) gain += change = weight + momentum * change;
    for_each(level.executor(), level.rows(),
             FindWeights<V>{level.norms(), w_.data(), level.rounding(), level.statistics().sign(), scale,
                            options.smoother == AmgSmoother::l1_jacobi, 1 / (2 * gain)});
  }

  std::int64_t bytes() const { return w_.size() * std::int64_t{sizeof(V)}; }

  /// Step 0 from x = 0. It needs no product, so the kernel that computes b takes it.
  FirstStep<V> first_step(const LevelVectors<V>& v) const {
    return {w_.data(), static_cast<V>(steps_[0].weight), v.b, v.x};
  }

  /// The steps from `first` on. The result is in v.x.
  void smooth(const CycleMatrix& A, LevelVectors<V>& v, std::size_t first, const Control* control) const {
    for (std::size_t k = first; k < steps_.size(); ++k, std::swap(v.x, v.next)) {
      const auto [weight, momentum] = steps_[k];
      const Relax<V> relax{w_.data(), v.b, v.x, v.next, static_cast<V>(weight), static_cast<V>(momentum), k == first};
      A.multiply(v.x, relax, v.spare, control);
    }
  }

 private:
  static std::vector<RelaxationStep> choose_steps(const AmgOptions& options, const LevelMatrix& level) {
    const int count = options.smoothing_steps;
    // l1-Jacobi converges on a definite matrix for any weight below 2 (Baker, Falgout, Kolev and Yang, 2011). On a
    // diffusion problem, 1.6 is Jacobi weighted 0.8.
    if (options.smoother == AmgSmoother::l1_jacobi) return std::vector<RelaxationStep>(count, {.weight = 1.6});
    const double upper = lanczos_margin * level.largest_eigenvalue();
    return chebyshev_steps({upper / (4.0 * count), upper}, count);
  }

  std::vector<RelaxationStep> steps_;
  Array<V> w_;
};

}  // namespace krylith::detail::multigrid
