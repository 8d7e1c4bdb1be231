#pragma once

#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// Conjugate orthogonal CG (van der Vorst and Melissen, 1990): CG with x^T y in the place of x^H y. A and M must equal
/// their transposes, but may be complex and indefinite.
template <class T>
struct CocgMethod : Method<T> {
  using Method<T>::Method;
  static constexpr MethodInfo info{.name = "cocg",
                                   .needs_symmetric = true,
                                   .advice = "a stronger preconditioner, or gmres if A may not equal its transpose"};

  enum : int { r = slot::r, d = slot::d, p = slot::first_free, q };
  static constexpr int z = q;  // each is dead while the other lives
  int vectors() const { return q + 1; }

  struct State : MethodState<T> {
    Wide<T> rho = 0;  ///< r^T z
    double norm = 0;  ///< |r|
    double balanced_norm = 0;
    T alpha = 0;
    T beta = 0;
  };

  template <class Runner>
  void start(Runner& run) const {
    run(FirstDirection{});  // p = M r
    run.precondition(r, p);
    run(Rho{p});
  }

  template <class Runner>
  void iterate(Runner& run, std::int64_t /*j*/) const {
    run.multiply(p, q);     // q = A p
    run(Alpha{});           // alpha = rho / p^T q
    run(UpdateResidual{});  // r -= alpha q, z = M r
    run.precondition(r, z);
    run(Rho{z});             // beta = r^T z / rho
    run(UpdateDirection{});  // d += alpha p, p = z + beta p
  }

  struct FirstDirection {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> v, Sums& /*sums*/) const {
      v[p] = v.preconditioned(v[r]);
    }
  };

  struct Rho {
    using Sums = Dots<T>;
    int preconditioned;

    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> v, Sums& sums) const {
      sums.add(conj(v[r]), v[preconditioned]);
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.beta = s.rho == Wide<T>{0} ? T{0} : static_cast<T>(sums.cross / s.rho);
      s.rho = sums.cross;
    }
  };

  struct Alpha {
    using Sums = Dots<T>;
    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> v, Sums& sums) const { sums.add(conj(v[p]), v[q]); }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.stop_if(!is_finite(sums.cross), Stop::non_finite);
      s.alpha = static_cast<T>(s.rho / sums.cross);
      s.stop_if(!is_finite(s.alpha) || s.alpha == T{0}, Stop::breakdown);
    }
  };

  struct UpdateResidual {
    using Sums = ResidualSums<T>;
    static constexpr bool backwards = true;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      const T r_i = v[r] - s.alpha * v[q];
      sums.balanced += v.balanced_square(r_i, s.balance);
      sums.dots.square += squared(r_i);
      v[z] = v.preconditioned(r_i);
      v[r] = r_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.norm = std::sqrt(sums.dots.square);
      s.balanced_norm = std::sqrt(sums.balanced);
      s.concluding = s.norm <= s.target && s.balanced_norm <= s.target;
    }
  };

  struct UpdateDirection {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      const T p_i = v[p];
      v[d] += s.alpha * p_i;
      v[p] = v[z] + s.beta * p_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const { s.count_iteration(s.norm, s.balanced_norm); }
  };
};

}  // namespace krylith::detail
