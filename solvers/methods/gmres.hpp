#pragma once

#include <algorithm>
#include <array>

#include "core/cpu/strips.hpp"
#include "solvers/methods/hessenberg.hpp"
#include "solvers/methods/method.hpp"
#include "solvers/methods/projections.hpp"

namespace krylith::detail {

/// One cycle of right-preconditioned GMRES (Saad and Schultz, 1986); the driver restarts it from the true residual.
///
/// Classical Gram-Schmidt is done twice, in two passes over the basis V, by delaying the second subtraction
/// (Świrydowicz et al., 2020). A therefore multiplies u_j, which has been through one round, and not v_j. H is that of
/// A M U = V H, and since each u_j's coordinates in V are known, U needs no memory.
template <class T>
struct GmresMethod : Method<T> {
  static constexpr MethodInfo info{.name = "gmres",
                                   .advice = "a longer restart, bicgstab or a stronger preconditioner"};
  static constexpr bool one_kernel = !is_complex<T>;

  GmresMethod(const SolveOptions& options, Shape shape)
      : Method<T>(options, shape),
        m(static_cast<int>(std::min({options.restart, options.max_iterations, shape.rows, std::int64_t{1} << 30}))) {}

  int m;
  enum : int { r = slot::r, d = slot::d, z = slot::first_free, V };
  int vectors() const { return V + m + 1; }
  constexpr std::int64_t scalars() const { return Hessenberg<Wide<T>>::scalars_for(m + 1); }
  std::int64_t cycle_length() const { return m; }

  /// The most projections that one pass sums, in registers.
  static constexpr int widest = is_complex<T> ? 16 : 32;

  struct State : MethodState<T> {
    static constexpr std::int64_t max_sums_size = sizeof(Projections<T, widest>);
    static constexpr int max_shared_scalars = Hessenberg<Wide<T>>::scalars_for((is_complex<T> ? 30 : 50) + 1);
    int columns = 0;  ///< of H so far
    double norm = 1;  ///< of what the next subtraction leaves; before the first of the two, an estimate
    double inverse_norm = 1;
    double projected = 0;  ///< the sum of the squared projections so far

    KRYLITH_PORTABLE void set_norm(double value) {
      norm = value;
      inverse_norm = value == 0 ? 0 : 1 / value;
      this->stop_if(!is_finite(value), Stop::non_finite);
    }

    constexpr Hessenberg<Wide<T>> H() const { return Hessenberg<Wide<T>>(this->scalars); }
  };

  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void start(Runner& run) const {
    run(FirstVector{z});  // v_0 = r / |r|
  }

  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void iterate(Runner& run, std::int64_t iteration) const {
    arnoldi(run, static_cast<int>(iteration), z, z);
  }

  /// M u_j goes to the slot z_j, and M u_j+1 to the slot next_z.
  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void arnoldi(Runner& run, int j, int z_j, int next_z) const {
    run.precondition(V + j, z_j);              // z = M u_j
    run.multiply(z_j, V + j + 1);              // w = A z
    sweep<Round::first>(run, j, next_z);       // v_j = (u_j - V c) / norm, h = V^H w
    sweep<Round::second>(run, j + 1, next_z);  // u_j+1 = (w - V h) / norm, c = V^H u_j+1
  }

  KRYLITH_ANY_RUNNER
  template <class Runner>
  KRYLITH_PORTABLE void conclude(Runner& run) const {
    run(SolveLeastSquares{.in_basis = true});
    run(Combine{});
    run.precondition(z, d);  // d = M V y
  }

  enum class Round { first, second };

  /// Over the n finished vectors of V. The narrower a GPU's window, the more of its threads run at once.
  KRYLITH_ANY_RUNNER
  template <Round round, int Width = 8, class Runner>
  KRYLITH_PORTABLE void sweep(Runner& run, int n, int next_z) const {
    if constexpr (Width < widest) {
      if (n > Width || !Runner::sums_in_registers) return sweep<round, 2 * Width>(run, n, next_z);
    }
    if constexpr (Width == widest || Runner::sums_in_registers) {
      for (int first = 0; first == 0 || first < n; first += Width) run(Sweep<round, Width>{n, first, next_z, n == m});
    }
  }

  struct FirstVector {
    using Sums = NoSums;
    int first_z;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      const T v_i = static_cast<Real<T>>(1 / s.residual) * v[r];
      v[first_z] = v.preconditioned(v_i);
      v[V] = v_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const {
      s.H().g(0) = s.residual;
      s.H().direction(0)[0] = 1;
    }
  };

  /// The first window subtracts from the vector after the n finished ones. Each projects onto its part of those.
  template <Round round, int Width>
  struct Sweep {
    using Sums = Projections<T, Width>;
    static constexpr bool backwards = round == Round::first;
    int n;
    int first;
    int next_z;
    bool ends_cycle;

    constexpr int count() const { return n - first < Width ? n - first : Width; }

    constexpr Slots reads() const { return {V + first, V + n + (round == Round::first ? 2 : 1)}; }

    constexpr const Wide<T>* subtracted(const State& s) const {
      return round == Round::first ? s.H().direction(n) : s.H().column(n - 1);
    }
    constexpr Wide<T>* projections(const State& s) const {
      return round == Round::first ? s.H().column(n) : s.H().direction(n);
    }

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      std::array<T, Width> basis;
      for_each_below<Width>(count(), [&](int k) { basis[k] = v[V + first + k]; });
      T u = v[V + n];
      T w = round == Round::first ? v[V + n + 1] : u;
      const T scaling = round == Round::first ? T{1} : v.preconditioned(T{1});  // asked for with the rest
      if (first == 0) {
        const Wide<T>* c = subtracted(s);
        for_each_below<Width>(count(), [&](int k) { u -= static_cast<T>(c[k]) * basis[k]; });
        for (int k = Width; k < n; ++k) u -= static_cast<T>(c[k]) * v[V + k];
        u = static_cast<T>(s.inverse_norm * wide(u));
        if constexpr (round == Round::second) v[next_z] = scaling * (w = u);
        v[V + n] = u;
      }
      for_each_below<Width>(count(), [&](int k) { sums.onto[k] += inner(basis[k], w); });
      sums.dots.add(u, w);
    }

    void on_strip(const State& s, Row<T> v, int rows, Sums& sums) const {
      T* const u = &v[V + n];
      const T* const w = round == Round::first ? &v[V + n + 1] : u;
      if (first == 0) {
        for (int k = 0; k < n; ++k) cpu::add_multiple(-static_cast<T>(subtracted(s)[k]), &v[V + k], u, rows);
        for (int i = 0; i < rows; ++i) u[i] = static_cast<T>(s.inverse_norm * wide(u[i]));
        for (int i = 0; round == Round::second && i < rows; ++i) v.below(i)[next_z] = v.below(i).preconditioned(u[i]);
      }
      for (int k = 0; k < count(); ++k) sums.onto[k] += cpu::inner_product(&v[V + first + k], w, rows);
      sums.dots += {cpu::inner_product(u, w, rows), real(cpu::inner_product(w, w, rows))};
    }

    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      double projected = first == 0 ? 0 : s.projected;
      for_each_below<Width>(count(), [&](int k) {
        projections(s)[first + k] = sums.onto[k];
        projected += squared(sums.onto[k]);
      });
      s.projected = projected;
      if (first + Width < n) return;
      if constexpr (round == Round::first) {
        estimate_norm(s, sums.dots);
      } else {
        extend(s, sums.dots.square);
      }
    }

    /// Any scale would do for u, so long as repeated products can't make it overflow or vanish.
    KRYLITH_PORTABLE void estimate_norm(State& s, const Dots<T>& dots) const {
      projections(s)[n] = dots.cross;
      if (dots.square == 0 || !is_finite(dots.square)) return s.set_norm(1);
      const double left = dots.square - s.projected - squared(dots.cross);
      s.set_norm(std::sqrt(left > epsilon<T> * dots.square ? left : epsilon<T> * dots.square));
    }

    KRYLITH_PORTABLE void extend(State& s, double square) const {
      const int j = n - 1;
      const double scale = s.norm;
      for (int k = 0; k < n; ++k) s.H().column(j)[k] += scale * s.H().direction(n)[k];
      // Pythagoras saves a pass. If the second round removes much, w was only rounding and V spans an invariant space
      // (Kahan and Parlett's "twice is enough").
      s.set_norm(s.projected > square / 2 ? 0 : std::sqrt(square - s.projected));
      if (s.stopped()) return;
      s.H().direction(n)[n] = s.norm;

      const bool independent = s.H().append(j, scale * s.norm, 4 * epsilon<T>);
      if (independent) s.columns = n;
      s.count_iteration(magnitude(s.H().g(s.columns)));
      s.stop_if(!independent, Stop::breakdown);
      s.stop_if(ends_cycle, Stop::cycle_end);
    }
  };

  struct SolveLeastSquares {
    using Sums = NoSums;
    bool in_basis;

    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> /*v*/, Sums& /*sums*/) const {}
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const {
      s.H().solve(s.columns);
      if (in_basis) s.H().express_in_basis(s.columns);
    }
  };

  struct Combine {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      Wide<T> sum = 0;
      for (int k = 0; k < s.columns; ++k) sum += s.H().g(k) * wide(v[V + k]);
      v[d] = v.preconditioned(static_cast<T>(sum));
      v[z] = static_cast<T>(sum);
    }
  };
};

}  // namespace krylith::detail
