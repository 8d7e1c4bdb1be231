#pragma once

#include <algorithm>

#include "core/numbers/hash.hpp"
#include "solvers/methods/method.hpp"
#include "solvers/methods/projections.hpp"

namespace krylith::detail {

/// Right-preconditioned IDR(s) in the biorthogonal form of van Gijzen and Sonneveld (2011), with each step's inner
/// products in one pass (Collignon and van Gijzen, 2011). An iteration is one product. The shadow space P is random,
/// and takes no memory: a row of it is the bytes of a hash.
template <class T>
struct IdrMethod : Method<T> {
  static constexpr MethodInfo info{.name = "idr"};
  static constexpr int widest = 8;
  using Shadows = Projections<T, widest>;

  IdrMethod(const SolveOptions& options, Shape shape)
      : Method<T>(options, shape),
        width(static_cast<int>(std::clamp<std::int64_t>(shape.rows, 1, options.shadow_vectors))) {}

  int width;  ///< the paper's s

  // g_k and u_k lie side by side, from GU on.
  enum : int { r = slot::r, d = slot::d, z = slot::first_free, t, GU };
  static constexpr int g(int k) { return GU + 2 * k; }
  static constexpr int u(int k) { return GU + 2 * k + 1; }
  int vectors() const { return g(width); }
  static constexpr int scalars() { return widest * (widest + 2); }

  struct State : MethodState<T> {
    static constexpr std::int64_t max_sums_size = sizeof(Shadows);
    static constexpr int max_shared_scalars = IdrMethod::scalars();
    T omega = 1;
    T beta = 0;

    /// P^H G, which is lower triangular.
    constexpr Wide<T>& mu(int i, int k) const { return this->scalars[i * widest + k]; }
    /// P^H r.
    constexpr Wide<T>& f(int i) const { return mu(widest, i); }
    /// How much of g_i and u_i the next step takes.
    constexpr Wide<T>& c(int i) const { return mu(widest + 1, i); }

    /// Solves for c in rows `first` to before `end` of mu, with rhs(i) on the right.
    template <class Rhs>
    KRYLITH_PORTABLE void solve(int first, int end, const Rhs& rhs) {
      for (int i = first; i < end; ++i) {
        Wide<T> sum = rhs(i);
        for (int k = first; k < i; ++k) sum -= mu(i, k) * c(k);
        c(i) = sum / mu(i, i);
      }
    }

    KRYLITH_PORTABLE void prepare_step(int k, int end) {
      solve(k, end, [&](int i) { return f(i); });
    }
  };

  template <class Runner>
  void start(Runner& run) const {
    run(Begin{width});
  }

  template <class Runner>
  void iterate(Runner& run, std::int64_t j) const {
    const int k = static_cast<int>(j % (width + 1));
    run(Project{k, width});  // t = r - G c
    run.precondition(t, z);  // z = M t
    if (k < width) {
      run(Direction{k, width});  // u_k = omega z + U c
      run.multiply(u(k), g(k));  // g_k = A u_k
      run(Shadow{k, width});     // P^H g_k gives c and beta
      run(Reduce{k, width});     // g_k -= G c, u_k -= U c, r -= beta g_k, d += beta u_k
    } else {
      run.multiply(z, t, r, Omega{});  // t = A z
      run(NextSpace{width});           // r -= omega t, d += omega z
    }
  }

  /// Adds a row's terms of P^H x and of |x|^2. After a breakdown, P is another.
  static KRYLITH_PORTABLE void project(const State& s, Row<T> v, T x, int width, Shadows& sums) {
    const std::uint64_t bytes = hash(s.breakdowns, s.first_row + v.index);
    for_each_below<widest>(
        width, [&](int i) { sums.onto[i] += (static_cast<double>((bytes >> (8U * i)) & 0xffU) - 127.5) * wide(x); });
    sums.dots.square += squared(x);
  }

  static KRYLITH_PORTABLE void begin_space(State& s, int width, const Shadows& of_r) {
    for_each_below<widest>(width, [&](int i) { s.f(i) = of_r.onto[i]; });
    s.prepare_step(0, width);
  }

  struct Begin {
    using Sums = Shadows;
    int width;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      for (int k = 0; k < width; ++k) v[g(k)] = v[u(k)] = 0;
      project(s, v, v[r], width, sums);
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      for (int i = 0; i < width; ++i) {
        for (int k = 0; k <= i; ++k) s.mu(i, k) = i == k ? 1 : 0;
      }
      begin_space(s, width, sums);
    }
  };

  struct Project {
    using Sums = NoSums;
    int k;
    int width;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      T t_i = v[r];
      for (int i = k; i < width; ++i) t_i -= static_cast<T>(s.c(i)) * v[g(i)];
      v[z] = v.preconditioned(t_i);
      v[t] = t_i;
    }
  };

  struct Direction {
    using Sums = NoSums;
    static constexpr bool backwards = true;
    int k;
    int width;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      T u_i = s.omega * v[z];
      for (int i = k; i < width; ++i) u_i += static_cast<T>(s.c(i)) * v[u(i)];
      v[u(k)] = u_i;
    }
  };

  struct Shadow {
    using Sums = Shadows;
    static constexpr bool backwards = true;
    int k;
    int width;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      project(s, v, v[g(k)], width, sums);
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      // What is projected onto the shadows before k waits in c, which is then solved for in place.
      for_each_below<widest>(width, [&](int i) { (i < k ? s.c(i) : s.mu(i, k)) = sums.onto[i]; });
      s.solve(0, k, [&](int i) { return s.c(i); });
      for (int i = k; i < width; ++i) {
        for (int j = 0; j < k; ++j) s.mu(i, k) -= s.mu(i, j) * s.c(j);
      }
      s.beta = static_cast<T>(s.f(k) / s.mu(k, k));
      s.stop_if(!is_finite(sums.dots.square), Stop::non_finite);
      s.stop_if(!is_finite(s.beta), Stop::breakdown);
    }
  };

  struct Reduce {
    using Sums = Dots<T>;
    int k;
    int width;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      T g_i = v[g(k)];
      T u_i = v[u(k)];
      for (int i = 0; i < k; ++i) {
        g_i -= static_cast<T>(s.c(i)) * v[g(i)];
        u_i -= static_cast<T>(s.c(i)) * v[u(i)];
      }
      sums.square += squared(v[r] -= s.beta * g_i);
      v[d] += s.beta * u_i;
      v[g(k)] = g_i;
      v[u(k)] = u_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.count_iteration(std::sqrt(sums.square));
      for (int i = k + 1; i < width; ++i) s.f(i) -= wide(s.beta) * s.mu(i, k);
      s.prepare_step(k + 1, width);
    }
  };

  /// The least residual, unless t is so nearly orthogonal to r that omega would vanish (Sleijpen and van der Vorst,
  /// 1995).
  struct Omega {
    KRYLITH_PORTABLE void finish(State& s, const Dots<T>& dots) const {
      const double along = magnitude(dots.cross);
      const double least = 0.7 * s.residual * std::sqrt(dots.square);
      const Wide<T> phase = along == 0 ? Wide<T>{1} : conj(dots.cross) / along;
      s.omega = static_cast<T>(((along > least ? along : least) / dots.square) * phase);
      s.stop_if(!is_finite(dots.square), Stop::non_finite);
      s.stop_if(!is_finite(s.omega), Stop::breakdown);
    }
  };

  struct NextSpace {
    using Sums = Shadows;
    static constexpr bool backwards = true;
    int width;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      project(s, v, v[r] -= s.omega * v[t], width, sums);
      v[d] += s.omega * v[z];
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      s.count_iteration(std::sqrt(sums.dots.square));
      begin_space(s, width, sums);
    }
  };
};

}  // namespace krylith::detail
