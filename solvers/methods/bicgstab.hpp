#pragma once

#include "core/numbers/hash.hpp"
#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// Right-preconditioned BiCGSTAB (van der Vorst, 1992). After a breakdown the driver starts it again.
template <class T>
struct BicgstabMethod : Method<T> {
  using Method<T>::Method;
  static constexpr MethodInfo info{.name = "bicgstab", .products = 2};
  static constexpr bool one_kernel = !is_complex<T>;

  // s takes r's place. The textbook's v is q here, and its shadow residual w.
  enum : int { r = slot::r, d = slot::d, w = slot::first_free, p, y, q, z, t };
  int vectors() const { return t + 1; }

  struct State : MethodState<T> {
    Wide<T> rho = 0;  ///< w^H r
    double shadow_norm = 0;
    T alpha = 0;
    T beta = 0;
    T omega = 0;
  };

  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void start(Runner& run) const {
    run(ChooseShadow{});
  }

  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void iterate(Runner& run, std::int64_t /*j*/) const {
    run(UpdateDirection{});          // p = r + beta (p - omega q)
    run.precondition(p, y);          // y = M p
    run.multiply(y, q, w, Alpha{});  // q = A y, alpha = rho / w^H q
    run(HalfStep{});                 // s = r - alpha q
    run.precondition(r, z);          // z = M s
    run.multiply(z, t, r, Omega{});  // t = A z, omega = t^H s / t^H t
    run(FullStep{});                 // d += alpha y + omega z, r = s - omega t
  }

  /// Whether an inner product with the shadow vector is too small to divide by. The method survives one that is all
  /// rounding better than it does a restart.
  static KRYLITH_PORTABLE bool vanishes(const State& s, Wide<T> product, double other_norm) {
    return magnitude(product) <= epsilon<T> * epsilon<T> * s.shadow_norm * other_norm;
  }

  struct ChooseShadow {
    using Sums = Dots<T>;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      // After a breakdown r might break down in the same way, and a random vector almost surely won't.
      const auto noise = [&] {
        return static_cast<Real<T>>(to_unit_interval(hash(s.breakdowns, s.first_row + v.index)) - 0.5);
      };
      const T r_i = v[r];
      sums.add(r_i, v[w] = s.breakdowns == 0 ? r_i : T{noise()});
      v[p] = v[q] = 0;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.rho = conj(sums.cross);
      s.shadow_norm = std::sqrt(sums.square);
    }
  };

  struct UpdateDirection {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      const T p_i = v[r] + s.beta * (v[p] - s.omega * v[q]);
      v[y] = v.preconditioned(p_i);
      v[p] = p_i;
    }
  };

  struct Alpha {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      s.alpha = static_cast<T>(s.rho / dots.cross);
      s.stop_if(!is_finite(dots.square), Stop::non_finite);
      s.stop_if(vanishes(s, dots.cross, std::sqrt(dots.square)) || !is_finite(s.alpha), Stop::breakdown);
    }
  };

  struct HalfStep {
    using Sums = NoSums;
    static constexpr bool backwards = true;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      const T s_i = v[r] - s.alpha * v[q];
      v[z] = v.preconditioned(s_i);
      v[r] = s_i;
    }
  };

  struct Omega {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      // t is zero when the half step has already reached the answer.
      s.omega = dots.square == 0 ? T{0} : static_cast<T>(conj(dots.cross) / dots.square);
      s.stop_if(!is_finite(s.omega), Stop::non_finite);
    }
  };

  struct FullStep {
    using Sums = Dots<T>;
    static constexpr bool backwards = true;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      const T r_i = v[r] - s.omega * v[t];
      sums.add(v[w], r_i);
      v[d] += s.alpha * v[y] + s.omega * v[z];
      v[r] = r_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.count_iteration(std::sqrt(sums.square));
      s.beta = static_cast<T>((sums.cross / s.rho) * (wide(s.alpha) / wide(s.omega)));
      s.rho = sums.cross;
      s.stop_if(vanishes(s, s.rho, s.residual) || !is_finite(s.beta), Stop::breakdown);
    }
  };
};

}  // namespace krylith::detail
