#pragma once

#include "solvers/methods/gmres.hpp"

namespace krylith::detail {

/// Flexible GMRES (Saad, 1993). It keeps each z_j = M u_j and combines those, so M may change from call to call, and
/// the rounding in an ill-conditioned M does no harm (Arioli and Duff, 2009).
template <class T>
struct FgmresMethod : GmresMethod<T> {
  using Gmres = GmresMethod<T>;
  using Gmres::Gmres;
  using State = Gmres::State;
  static constexpr MethodInfo info{.name = "fgmres", .advice = Gmres::info.advice};
  static constexpr bool one_kernel = false;

  int Z() const { return Gmres::vectors(); }
  int vectors() const { return Z() + this->m + 1; }

  template <class Runner>
  void start(Runner& run) const {
    run(typename Gmres::FirstVector{Z()});
  }

  template <class Runner>
  void iterate(Runner& run, std::int64_t iteration) const {
    const int j = static_cast<int>(iteration);
    this->arnoldi(run, j, Z() + j, Z() + j + 1);
  }

  template <class Runner>
  void conclude(Runner& run) const {
    run(typename Gmres::SolveLeastSquares{.in_basis = false});
    run(Combine{Z()});  // d = Z y
  }

  struct Combine {
    using Sums = NoSums;
    int Z;

    KRYLITH_PORTABLE void operator()(const State& s, Row<T> v, Sums& /*sums*/) const {
      Wide<T> sum = 0;
      for (int k = 0; k < s.columns; ++k) sum += s.H().g(k) * wide(v[Z + k]);
      v[slot::d] = static_cast<T>(sum);
    }
  };
};

}  // namespace krylith::detail
