#pragma once

#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// LSMR (Fong and Saunders, 2011), for the least |r - A d| with an A of any shape. M stands for the inverse of A^H A.
/// The method then minimises the gradient A^H (r - A d) in M's norm, so the plain one has a recurrence of its own.
///
/// Every vector has room for A's longer side. Steps keep to the part that is in use.
template <class T>
struct LsmrMethod : Method<T> {
  static constexpr MethodInfo info{.name = "lsmr",
                                   .is_least_squares = true,
                                   .products = 2,
                                   .advice = "a higher rtol, or a preconditioner for A^H A"};

  LsmrMethod(const SolveOptions& options, Shape of_A) : Method<T>(options, of_A), shape(of_A) {}

  Shape shape;

  // u takes r's place. The paper's v is z = M p here.
  enum : int { u = slot::r, d = slot::d, t = slot::first_free, p, z, h, h_bar, gradient };
  int vectors() const { return gradient + 1; }

  /// The scalars of the paper's Algorithm 1.
  struct Rotations {
    double alpha = 0;
    double alpha_bar = 0;
    double zeta_bar = 0;
    double zeta = 0;
    double c = 1;
    double s = 0;
    double rho = 1;
    double c_bar = 1;
    double s_bar = 0;
    double rho_bar = 1;
    double theta_bar = 0;

    // The multiples in the updates of h_bar, d and h.
    double of_h_bar = 0;
    double step = 0;
    double of_h = 0;

    KRYLITH_PORTABLE Rotations after(double beta, double next_alpha) const {
      Rotations n;
      n.alpha = next_alpha;
      n.rho = std::hypot(alpha_bar, beta);
      n.c = alpha_bar / n.rho;
      n.s = beta / n.rho;
      n.alpha_bar = n.c * n.alpha;
      const double theta = n.s * n.alpha;
      n.theta_bar = s_bar * n.rho;
      n.rho_bar = std::hypot(c_bar * n.rho, theta);
      n.c_bar = c_bar * n.rho / n.rho_bar;
      n.s_bar = theta / n.rho_bar;
      n.zeta = n.c_bar * zeta_bar;
      n.zeta_bar = -n.s_bar * zeta_bar;
      n.of_h_bar = (n.theta_bar / rho) * (n.rho / rho_bar);
      n.step = n.zeta / n.rho / n.rho_bar;
      n.of_h = theta / n.rho;
      return n;
    }
  };

  /// The recurrence for |r - A d| in the paper's section 3.2.
  struct ResidualNorm {
    double beta_ddot = 0;
    double beta_dot = 0;
    double rho_dot = 1;
    double tau = 0;
    double theta = 0;

    KRYLITH_PORTABLE double follow(const Rotations& last, const Rotations& next) {
      const double beta_hat = next.c * beta_ddot;
      beta_ddot *= -next.s;
      const double rho = std::hypot(rho_dot, next.theta_bar);
      const double c = rho_dot / rho;
      const double s = next.theta_bar / rho;
      tau = (last.zeta - theta * tau) / rho;
      theta = s * next.rho_bar;
      rho_dot = c * next.rho_bar;
      beta_dot = c * beta_hat - s * beta_dot;
      return std::hypot(beta_dot - (next.zeta - theta * tau) / rho_dot, beta_ddot);
    }
  };

  struct State : MethodState<T> {
    double beta = 0;
    double inverse_u = 0;  ///< what would normalise u
    double alpha_squared = 0;
    Rotations last;
    Rotations next;  ///< from the above alone, since a step and then M both set it
    ResidualNorm norm;
  };

  template <class Runner>
  void start(Runner& run) const {
    run(Begin{});
    bidiagonalise(run);
    run(FirstDirection{shape.cols});  // h = z
  }

  template <class Runner>
  void iterate(Runner& run, std::int64_t /*j*/) const {
    run.multiply(z, t);      // t = A z
    run(NextU{shape.rows});  // beta u = t - alpha u
    bidiagonalise(run);
    run(Update{shape.cols});  // h_bar = h - ... h_bar, d += ... h_bar, h = z - ... h
  }

  template <class Runner>
  void bidiagonalise(Runner& run) const {
    run.multiply_adjoint(u, t);           // t = A^H u
    run(NextP{{}, shape.cols});           // alpha p = t - beta p
    run.precondition(p, z, p, Rotate{});  // z = M p, alpha^2 = p^H z
  }

  static constexpr Real<T> narrow(double x) { return static_cast<Real<T>>(x); }
  static constexpr double inverse(double x) { return x == 0 ? 0 : 1 / x; }

  struct Begin {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> v, Sums& /*sums*/) const { v[p] = v[z] = 0; }
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const {
      s.beta = s.norm.beta_ddot = s.residual;
      s.inverse_u = 1 / s.beta;
    }
  };

  /// u is left near length 1, so that A^H u doesn't square A's scale.
  struct NextU {
    using Sums = Dots<T>;
    static constexpr bool backwards = true;
    std::int64_t rows;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      if (v.index < rows) sums.square += squared(v[u] = narrow(1 / s.last.alpha) * v[t] - narrow(s.inverse_u) * v[u]);
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.beta = s.last.alpha * std::sqrt(sums.square);
      s.inverse_u = inverse(std::sqrt(sums.square));
      s.stop_if(!is_finite(s.beta), Stop::non_finite);
    }
  };

  struct Rotate {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      s.alpha_squared = real(dots.cross);
      s.next = s.last.after(s.beta, s.alpha_squared > 0 ? std::sqrt(s.alpha_squared) : 0);
    }
  };

  struct NextP : Rotate {
    using Sums = Dots<T>;
    static constexpr bool backwards = true;
    std::int64_t cols;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      if (v.index >= cols) return;
      const T p_i = narrow(s.inverse_u) * v[t] - narrow(s.beta) * v[p];
      sums.add(v[z] = v.preconditioned(p_i), p_i);
      v[p] = p_i;
    }
  };

  static KRYLITH_PORTABLE void normalise(const State& s, Row<T> v) {
    const Real<T> factor = narrow(inverse(s.next.alpha));
    v[p] = factor * v[p];
    v[z] = factor * v[z];
  }

  struct FirstDirection {
    using Sums = NoSums;
    std::int64_t cols;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      if (v.index >= cols) return;
      v[gradient] = narrow(s.beta) * v[p];
      normalise(s, v);
      v[h] = v[z];
      v[h_bar] = 0;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const {
      s.last = {.alpha = s.next.alpha, .alpha_bar = s.next.alpha, .zeta_bar = s.next.alpha * s.beta};
      s.stop_if(!is_finite(s.alpha_squared), Stop::non_finite);
      s.stop_if(s.alpha_squared <= 0, Stop::indefinite);
    }
  };

  struct Update {
    using Sums = Dots<T>;
    std::int64_t cols;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      if (v.index >= cols) return;
      const Rotations& n = s.next;
      normalise(s, v);
      v[d] += narrow(n.step) * (v[h_bar] = v[h] - narrow(n.of_h_bar) * v[h_bar]);
      v[h] = v[z] - narrow(n.of_h) * v[h];
      sums.square +=
          squared(v[gradient] = narrow(n.s_bar * n.s_bar) * v[gradient] + narrow(n.zeta_bar * n.c_bar) * v[p]);
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.count_iteration(s.norm.follow(s.last, s.next));
      s.last = s.next;
      s.stop_if(!is_finite(s.alpha_squared), Stop::non_finite);
      s.stop_if(s.alpha_squared < 0, Stop::indefinite);
      s.stop_if(std::sqrt(sums.square) <= s.gradient_target * s.residual, Stop::on_target);
    }
  };
};

}  // namespace krylith::detail
