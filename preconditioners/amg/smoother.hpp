#pragma once

#include <utility>
#include <vector>

#include "krylith/amg.hpp"
#include "preconditioners/amg/cycle_matrix.hpp"
#include "preconditioners/amg/level_matrix.hpp"
#include "preconditioners/incomplete/coloured_factors.hpp"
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

struct Smoothing {
  AmgSmoother smoother;  ///< never `automatic`
  int steps;

  /// l1-Jacobi converges on a definite matrix for any weight below 2 (Baker, Falgout, Kolev and Yang, 2011). On a
  /// diffusion problem, 1.6 is Jacobi weighted 0.8.
  double l1_weight = 1.6;
};

/// A polynomial in W A: l1-Jacobi or Chebyshev for a diagonal W, or steps with the inverse of multicolour ILU(0). Its
/// transpose is the same polynomial in W^T A^T.
template <class V>
class Smoother {
 public:
  /// For the level's matrix times `scale`.
  Smoother(const Smoothing& options, const LevelMatrix& level, double scale)
      : steps_(choose_steps(options, level)),
        w_(Array<V>::uninitialized(level.executor(), level.rows())),
        scale_(scale) {
    if (options.smoother == AmgSmoother::ilu0 && level.rows() > 0) {
      const Matrix<double> A = own_block(level.matrix());
      factors_.emplace(A.csr(), factor::colour(A.pattern, 1), factor::PivotRule{});
    }
    // A row whose diagonal was clamped to fit a float has next to no product, so its steps just add up.
    double gain = 0;
    for (double change = 0; const auto [weight, momentum] : steps_) gain += change = weight + momentum * change;
    for_each(level.executor(), level.rows(),
             FindWeights<V>{level.norms(), w_.data(), level.rounding(), level.statistics().sign(), scale,
                            options.smoother == AmgSmoother::l1_jacobi, 1 / (2 * gain)});
  }

  std::int64_t bytes() const { return w_.size() * std::int64_t{sizeof(V)} + (factors_ ? factors_->bytes() : 0); }

  bool takes_columns() const { return !factors_; }

  /// Step 0 from x = 0. It needs no product, so the kernel that computes b takes it.
  template <class X>
  FirstStep<V, X> first_step(const LevelVectors<X>& v) const {
    return {w_.data(), static_cast<V>(steps_[0].weight), v.b, v.x};
  }

  /// The steps from `first` on. The result is in v.x.
  template <class X>
  void smooth(const CycleMatrix& A, LevelVectors<X>& v, std::size_t first, bool transposed, const Control* control) {
    if constexpr (std::is_same_v<X, V>) {
      if (factors_) return smooth_by_factors(A, v, first, transposed, control);
    }
    for (std::size_t k = first; k < steps_.size(); ++k, std::swap(v.x, v.next)) {
      const auto [weight, momentum] = steps_[k];
      const Relax<V, X> relax{w_.data(), v.b, v.x, v.next, static_cast<V>(weight), static_cast<V>(momentum),
                              k == first};
      A.multiply(v.x, relax, v.spare, control);
    }
  }

 private:
  /// The diagonal's first step is overwritten.
  void smooth_by_factors(const CycleMatrix& A, LevelVectors<V>& v, std::size_t first, bool transposed,
                         const Control* control) {
    const auto unscale = static_cast<V>(1 / scale_);
    if (first == 1) factors_->solve(Product<V>{{v.b}, {v.x}, unscale, 0, control}, transposed);
    for (std::size_t k = first; k < steps_.size(); ++k) {
      A.multiply(v.x, StoreResidual<V>{v.b, v.next}, v.spare, control);
      factors_->solve(Product<V>{{v.next}, {v.x}, unscale, 1, control}, transposed);
    }
  }

  static std::vector<RelaxationStep> choose_steps(const Smoothing& options, const LevelMatrix& level) {
    const int count = options.steps;
    if (options.smoother == AmgSmoother::ilu0) return std::vector<RelaxationStep>(count);
    if (options.smoother == AmgSmoother::l1_jacobi)
      return std::vector<RelaxationStep>(count, {.weight = options.l1_weight});
    const double upper = lanczos_margin * level.largest_eigenvalue();
    return chebyshev_steps({upper / (4.0 * std::max(count, 2)), upper}, count);
  }

  std::vector<RelaxationStep> steps_;
  Array<V> w_;
  double scale_;
  std::optional<factor::ColouredFactors<double>> factors_;
};

}  // namespace krylith::detail::multigrid
