#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "solvers/hessenberg.hpp"
#include "solvers/method.hpp"

namespace krylith::detail {

/// One cycle of right-preconditioned GMRES (Saad and Schultz, 1986); the driver restarts it from the true residual.
/// Classical Gram-Schmidt, done twice, takes three passes over the basis V.
template <class T>
struct GmresMethod : Method<T> {
  static constexpr std::string_view name = "gmres";

  GmresMethod(const SolveOptions& options, std::int64_t rows)
      : Method<T>(options, rows),
        m(static_cast<int>(std::min({options.restart, options.max_iterations, rows, std::int64_t{1} << 30}))) {}

  int m;
  enum : int { r = slot::r, d = slot::d, z = slot::first_free, V };
  int vectors() const { return V + m + 1; }
  std::int64_t scalars() const { return Hessenberg<Wide<T>>::scalars_for(m + 1); }
  std::int64_t cycle_length() const { return m; }

  /// The most projections that one pass sums, in registers.
  static constexpr int window = is_complex<T> ? 16 : 32;

  struct Projections {
    std::array<Wide<T>, window> onto{};
    double square = 0;

    KRYLITH_PORTABLE void operator+=(const Projections& other) {
      for_each_below<window>(window, [&](int k) { onto[k] += other.onto[k]; });
      square += other.square;
    }
  };

  struct State : MethodState<T> {
    static constexpr std::int64_t max_sums_size = sizeof(Projections);
    int columns = 0;  ///< of H so far
    double norm = 0;  ///< of the new basis vector w

    constexpr Hessenberg<Wide<T>> H() const { return Hessenberg<Wide<T>>(this->scalars); }

    /// V^H w from the first or the second round. The second borrows the column of H that is still to come.
    constexpr Wide<T>* projections(int j, bool second) const { return H().column(second ? j + 1 : j); }
  };

  template <class Runner>
  void start(Runner& run) const {
    run(FirstVector{});  // v_0 = r / |r|
  }

  template <class Runner>
  void iterate(Runner& run, std::int64_t iteration) const {
    const int j = static_cast<int>(iteration);
    run.precondition(V + j, z);                // z = M v_j
    run.multiply(z, V + j + 1);                // w = A z
    for (const bool second : {false, true}) {  // h = V^H w; then w -= V h, c = V^H w, h += c
      for (int first = 0; first <= j; first += window) run(Project{j, first, second, j + 1 == m});
    }
    run(NextVector{j});  // v_j+1 = (w - V c) / |w - V c|
  }

  template <class Runner>
  void conclude(Runner& run) const {
    run(SolveLeastSquares{});
    run(Combine{});
    run.precondition(z, d);  // d = M V y
  }

  /// A row of w - V c.
  static KRYLITH_PORTABLE T remainder(Row<T> v, int j, const Wide<T>* c) {
    T w = v[V + j + 1];
    for (int k = 0; k <= j; ++k) w -= static_cast<T>(c[k]) * v[V + k];
    return w;
  }

  struct FirstVector {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      const T v_i = static_cast<Real<T>>(1 / s.residual) * v[r];
      v[z] = v.preconditioned(v_i);
      v[V] = v_i;
    }
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const { s.H().g(0) = s.residual; }
  };

  /// Projects w onto the window of V that begins at `first`.
  struct Project {
    using Sums = Projections;
    int j;
    int first;
    bool second;
    bool ends_cycle;

    constexpr int count() const { return j - first < window ? j - first + 1 : window; }

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& sums) const {
      const bool subtracts = second && first == 0;
      const T w = subtracts ? remainder(v, j, s.projections(j, false)) : v[V + j + 1];
      for_each_below<window>(count(), [&](int k) { sums.onto[k] += inner(v[V + first + k], w); });
      sums.square += squared(w);
      if (subtracts) v[V + j + 1] = w;
    }

    KRYLITH_PORTABLE void finish(State& s, const Sums& sums) const {
      for_each_below<window>(count(), [&](int k) { s.projections(j, second)[first + k] = sums.onto[k]; });
      if (second && first + window > j) extend(s, sums.square);
    }

    KRYLITH_PORTABLE void extend(State& s, double square) const {
      double removed = 0;
      for (int k = 0; k <= j; ++k) {
        s.projections(j, false)[k] += s.projections(j, true)[k];
        removed += squared(s.projections(j, true)[k]);
      }
      // Pythagoras saves a pass. If the second round removes much, w was only rounding and V spans an invariant space
      // (Kahan and Parlett's "twice is enough").
      s.norm = removed > square / 2 ? 0 : std::sqrt(square - removed);
      s.stop_if(!is_finite(s.norm), Stop::non_finite);
      if (s.stopped()) return;

      const bool independent = s.H().append(j, s.norm, 4 * epsilon<T>);
      if (independent) s.columns = j + 1;
      s.count_iteration(magnitude(s.H().g(s.columns)));
      s.stop_if(!independent, Stop::breakdown);
      s.stop_if(ends_cycle, Stop::cycle_end);
    }
  };

  struct NextVector {
    using Sums = NoSums;
    int j;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      const T v_i = static_cast<T>((1 / s.norm) * wide(remainder(v, j, s.projections(j, true))));
      v[z] = v.preconditioned(v_i);
      v[V + j + 1] = v_i;
    }
  };

  struct SolveLeastSquares {
    using Sums = NoSums;
    KRYLITH_PORTABLE void operator()(const State& /*s*/, Row<T> /*v*/, Sums& /*sums*/) const {}
    KRYLITH_PORTABLE void finish(State& s, const Sums& /*sums*/) const { s.H().solve(s.columns); }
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
