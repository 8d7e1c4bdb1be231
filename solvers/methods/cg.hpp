#pragma once

#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952). A and M may be definite of either sign.
template <class T>
struct CgMethod : Method<T> {
  using Method<T>::Method;
  static constexpr MethodInfo info{
      .name = "cg",
      .needs_hermitian = true,
      .error_always_falls = true,
      .advice = "a stronger preconditioner, or gmres if A may not be Hermitian and definite"};
  static constexpr bool one_kernel = !is_complex<T>;

  enum : int { r = slot::r, d = slot::d, p = slot::first_free, q };
  // Each is dead while the other lives. As an enumerator, nvcc 13.0 would silently make z = q + 1 in host code.
  static constexpr int z = q;
  int vectors() const { return q + 1; }

  struct State : MethodState<T> {
    double rho = 0;  ///< r^H z
    double next_rho = 0;
    double curvature = 0;  ///< p^H A p
    double norm = 0;       ///< |r|
    double balanced_norm = 0;
    double blind = 0;  ///< rho / |r|^2 below which what is left of r is a null vector, which M doesn't see
    Real<T> alpha = 0;
    Real<T> beta = 0;
  };

  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void start(Runner& run) const {
    run(FirstDirection{});  // p = M r
    run.precondition(r, p, r, FirstRho{});
  }

  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void iterate(Runner& run, std::int64_t /*j*/) const {
    run.multiply(p, q, p, Alpha{});     // q = A p, alpha = rho / p^H q
    run(UpdateResidual{});              // r -= alpha q, z = M r
    run.precondition(r, z, r, Beta{});  // beta = r^H z / rho
    run(UpdateDirection{});             // d += alpha p, p = z + beta p
  }

  /// Stops unless `value`, a quadratic form, has the sign that it had before, if there was a before.
  static KRYLITH_PORTABLE void require_definite(State& s, double value, double before) {
    s.stop_if(!is_finite(value), Stop::non_finite);
    s.stop_if(value == 0 || (before != 0 && (value > 0) != (before > 0)), Stop::indefinite);
  }

  struct FirstDirection {
    using Sums = Dots<T>;
    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> v, Sums& sums) const {
      const T r_i = v[r];
      sums.add(v[p] = v.preconditioned(r_i), r_i);
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.rho = real(sums.cross);
      require_definite(s, s.rho, 0);
    }
  };

  struct Alpha {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      require_definite(s, real(dots.cross), s.curvature);
      s.curvature = real(dots.cross);
      s.alpha = static_cast<Real<T>>(s.rho / s.curvature);
      s.stop_if(!is_finite(s.alpha), Stop::breakdown);
    }
  };

  static KRYLITH_PORTABLE void set_beta(State& s, const Dots<T>& dots) {
    s.next_rho = real(dots.cross);
    s.beta = static_cast<Real<T>>(s.next_rho / s.rho);
  }

  // These two follow an M that isn't diagonal, and so may have a null space.

  struct FirstRho {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      FirstDirection{}.finish(s, dots);
      if (s.magnification > 0) s.blind = 1e-4 * std::abs(s.rho) / squared(s.residual) / s.magnification;
    }
  };

  struct Beta {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      set_beta(s, dots);
      if (!s.concluding) s.step_ratio = std::abs(s.alpha) * std::sqrt(dots.square) / s.norm;
      if (std::abs(s.next_rho) < s.blind * squared(s.norm)) s.target = s.norm + s.balanced_norm;  // it gets no lower
    }
  };

  struct UpdateResidual {
    using Sums = ResidualSums<T>;
    static constexpr bool backwards = true;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      const T r_i = v[r] - s.alpha * v[q];
      sums.balanced += v.balanced_square(r_i, s.balance);
      sums.dots.add(v[z] = v.preconditioned(r_i), r_i);
      v[r] = r_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.norm = std::sqrt(sums.dots.square);
      s.balanced_norm = std::sqrt(sums.balanced);
      s.concluding = s.norm <= s.target && s.balanced_norm <= s.target;
      set_beta(s, sums.dots);
    }
  };

  struct UpdateDirection {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      const T p_i = v[p];
      const T z_i = v[z];
      v[d] += s.alpha * p_i;
      v[p] = z_i + s.beta * p_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const {
      s.count_iteration(s.norm, s.balanced_norm);
      require_definite(s, s.next_rho, s.rho);
      s.rho = s.next_rho;
    }
  };
};

}  // namespace krylith::detail
