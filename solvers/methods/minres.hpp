#pragma once

#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// MINRES (Paige and Saunders, 1975), for a Hermitian A and a definite M of either sign. Of a diagonal M it takes the
/// magnitudes. It minimises the residual in M's norm, so the plain one has a recurrence of its own.
template <class T>
struct MinresMethod : Method<T> {
  using Method<T>::Method;
  static constexpr MethodInfo info{.name = "minres",
                                   .needs_hermitian = true,
                                   .advice = "a stronger preconditioner, or gmres if A may not be Hermitian"};

  // The Lanczos vectors q and the directions w each take turns in two slots.
  enum : int { r = slot::r, d = slot::d, z = slot::first_free, t, Q };
  static constexpr int W = Q + 2;
  int vectors() const { return W + 2; }

  struct Rotation {
    double c = 1;
    double s = 0;
  };

  struct State : MethodState<T> {
    double sign = 1;  ///< of M
    double alpha = 0;
    double beta = 0;
    double phi = 0;  ///< the last entry of the rotated right-hand side
    Rotation before;
    Rotation last;

    // Of the iteration under way, and from the above alone, since a step and then M both set them.
    Stop obstacle = Stop::running;
    double next_beta = 0;
    Rotation next;
    Real<T> inverse_beta = 0;
    Real<T> inverse_gamma = 0;
    Real<T> delta = 0;
    Real<T> eta = 0;
  };

  template <class Runner>
  void start(Runner& run) const {
    run(Measure{});
    run.precondition(r, t, r, Measure{});  // t = M r
    run(FirstVector{});                    // q = r / beta, z = M q
  }

  template <class Runner>
  void iterate(Runner& run, std::int64_t j) const {
    const int now = static_cast<int>(j % 2);
    const int next = 1 - now;
    run.multiply(z, t, z, Alpha{});                     // t = A z, alpha = z^H t
    run(Lanczos{Q + now, Q + next});                    // q' = t - alpha q - beta q'
    run.precondition(Q + next, t, Q + next, Rotate{});  // t = M q', beta^2 = q'^H t
    run(Update{Q + next, W + now, W + next});           // w' = (z - delta w - eta w') / gamma, d += c phi w'
  }

  static KRYLITH_PORTABLE T preconditioned(Row<T> v, T x) {
    return static_cast<Real<T>>(magnitude(v.preconditioned(T{1}))) * x;
  }

  static KRYLITH_PORTABLE void set_next_beta(State& s, double square) {
    s.obstacle = square < 0 ? Stop::indefinite : (is_finite(square) ? Stop::running : Stop::non_finite);
    s.next_beta = s.obstacle == Stop::running ? std::sqrt(square) : 0;
    s.inverse_beta = static_cast<Real<T>>(s.next_beta == 0 ? 0 : 1 / s.next_beta);
  }

  struct Measure {
    using Sums = Dots<T>;
    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> v, Sums& sums) const {
      const T r_i = v[r];
      sums.add(v[t] = preconditioned(v, r_i), r_i);
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.sign = real(sums.cross) < 0 ? -1 : 1;
      set_next_beta(s, s.sign * real(sums.cross));
    }
  };

  struct FirstVector {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      v[Q] = s.inverse_beta * v[r];
      v[z] = static_cast<Real<T>>(s.sign) * s.inverse_beta * v[t];
      v[Q + 1] = v[W] = v[W + 1] = 0;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const {
      s.phi = s.next_beta;
      s.stop = s.obstacle;
      s.stop_if(s.phi == 0, Stop::indefinite);
    }
  };

  struct Alpha {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      s.alpha = real(dots.cross);
      s.stop_if(!is_finite(s.alpha), Stop::non_finite);
    }
  };

  /// Takes the tridiagonal matrix's new column through the last two rotations, and finds the next.
  struct Rotate {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      set_next_beta(s, s.sign * real(dots.cross));
      const double above = s.before.c * s.beta;
      const double diagonal = s.last.c * s.alpha - s.last.s * above;
      const double gamma = std::hypot(diagonal, s.next_beta);
      if (s.obstacle == Stop::running && gamma <= 4 * epsilon<T> * std::hypot(s.alpha, s.beta))
        s.obstacle = Stop::breakdown;
      if (s.obstacle != Stop::running) return;
      s.eta = static_cast<Real<T>>(s.before.s * s.beta);
      s.delta = static_cast<Real<T>>(s.last.c * above + s.last.s * s.alpha);
      s.inverse_gamma = static_cast<Real<T>>(1 / gamma);
      s.next = {diagonal / gamma, s.next_beta / gamma};
    }
  };

  struct Lanczos : Rotate {
    using Sums = Dots<T>;
    static constexpr bool backwards = true;
    int q;
    int next_q;

    constexpr Lanczos(int now, int next) : q(now), next_q(next) {}

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      const T q_i = v[t] - static_cast<Real<T>>(s.alpha) * v[q] - static_cast<Real<T>>(s.beta) * v[next_q];
      sums.add(v[t] = preconditioned(v, q_i), q_i);
      v[next_q] = q_i;
    }
  };

  struct Update {
    using Sums = ResidualSums<T>;
    int next_q;
    int w;
    int next_w;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      if (s.obstacle != Stop::running) return;
      const auto [cosine, sine] = s.next;
      const T w_i = s.inverse_gamma * (v[z] - s.delta * v[w] - s.eta * v[next_w]);
      const T q_i = s.inverse_beta * v[next_q];
      const T z_i = static_cast<Real<T>>(s.sign) * s.inverse_beta * v[t];
      const T r_i = static_cast<Real<T>>(sine * sine) * v[r] - static_cast<Real<T>>(sine * cosine * s.phi) * q_i;
      sums.balanced += v.balanced_square(r_i, s.balance);
      sums.dots.square += squared(r_i);
      v[d] += static_cast<Real<T>>(cosine * s.phi) * w_i;
      v[next_w] = w_i;
      v[next_q] = q_i;
      v[z] = z_i;
      v[r] = r_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.stop = s.obstacle;
      if (s.stopped()) return;
      s.phi *= -s.next.s;
      s.beta = s.next_beta;
      s.before = s.last;
      s.last = s.next;
      s.count_iteration(std::sqrt(sums.dots.square), std::sqrt(sums.balanced));
    }
  };
};

}  // namespace krylith::detail
