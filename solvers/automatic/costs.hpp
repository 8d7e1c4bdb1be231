#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/automatic/fallback_plan.hpp"
#include "solvers/setup/options.hpp"

// What the automatic choice expects things to cost, in iterations of CG with Jacobi. The constants were measured on an
// H100 and on one CPU core, but no clock is read, so a choice repeats.

namespace krylith::detail::cost {

inline double microseconds_an_iteration(const MatrixTraits& A) {
  const auto nnz = static_cast<double>(A.nnz);
  return A.on_gpu ? 8 + 6.5e-6 * nnz : 1.2e-3 * nnz + 4e-3 * static_cast<double>(A.shape.rows);
}

/// Of work that is counted in products. On a GPU, the many small launches of multigrid weigh more the smaller the
/// matrix is.
inline double of_multigrid_steps(const MatrixTraits& A, double products) {
  return products * (0.6 + (A.on_gpu ? 15 / microseconds_an_iteration(A) : 0));
}

/// On a CPU, aggressive coarsening saves more in a large set-up than its further iterations cost in a few solves.
inline bool repays_aggressive_coarsening(bool on_gpu, std::int64_t nnz, const SolveOptions& options) {
  // Without a count, the automatic choice starts as if for one.
  const bool are_few = options.expected_solves ? options.expected_solves <= 4 : preconditioner_in(options) == nullptr;
  return !on_gpu && nnz >= 2'000'000 && are_few;
}

/// Set-up and solve. On a GPU, its many small launches weigh more the smaller the matrix is.
inline double of_amg(const MatrixTraits& A, const Profile& profile) {
  return (A.on_gpu ? 170 + 5000 / microseconds_an_iteration(A) : 400) * (profile.hermitian ? 1 : 2);
}

/// Of a diffusive matrix. An error must travel to a row that leaks, one neighbour an iteration, unless all rows leak.
inline double of_jacobi(const MatrixTraits& A, const Profile& profile, double rtol) {
  const double across_a_plane = 5 * std::sqrt(static_cast<double>(A.shape.rows));
  const double for_eight_digits = std::max(24 / profile.leaking, 13 / std::sqrt(profile.leak));
  const double digits = -std::log10(std::clamp(rtol, 1e-16, 0.1));
  return std::min(for_eight_digits, across_a_plane) * digits / 8 * (profile.hermitian ? 1 : 1.5);
}

/// The sooner of the two on an irregular plane mesh, where both take about three times their usual count.
inline double of_iterating_on_plane_mesh(const MatrixTraits& A, const Profile& profile, double rtol) {
  return std::min(2.5 * of_jacobi(A, profile, rtol), 0.8 * of_amg(A, profile)) * (A.is_complex ? 2 : 1);
}

/// An incomplete factorisation with fill, and a solve with it. It is computed on the host, which a GPU's iterations
/// outrun.
inline double of_factors(const MatrixTraits& A) {
  return std::max(1000.0, 8 * std::sqrt(static_cast<double>(A.shape.rows))) * (A.on_gpu ? 2 : 1);
}

/// In multiplications: what ILUT may take before an iteration that was cut short is given its full length.
inline double of_cheap_factors(const MatrixTraits& A) { return 1e9 + 1e3 * static_cast<double>(A.nnz); }

/// The same for the direct solver, whose multiplications are so much faster.
inline double of_cheap_complete_factors(const MatrixTraits& A) { return of_cheap_factors(A) * (A.on_gpu ? 5000 : 20); }

/// The direct solver, apart from its multiplications.
inline double of_analysis(const MatrixTraits& A) {
  const auto rows = static_cast<double>(A.shape.rows);
  const auto nnz = static_cast<double>(A.nnz);
  return (A.on_gpu ? 3000 + 0.35 * rows + 0.006 * nnz : 30 + 1.5 * rows + 0.08 * nnz) / microseconds_an_iteration(A);
}

/// Those of the direct solver that take as long as an iteration.
inline double multiplications_an_iteration(const MatrixTraits& A) {
  return microseconds_an_iteration(A) * (A.on_gpu ? 1e7 : 1.4e4) / (A.is_complex ? 4 : 1);
}

/// In multiplications: the complete factors that are sooner than so many iterations. None are if this isn't positive.
/// Over ranks one of them would do all the work, so none are.
inline double of_sooner_factors(const MatrixTraits& A, double iterations) {
  if (A.is_split) return 0;
  return (iterations - of_analysis(A)) * multiplications_an_iteration(A);
}

/// Of the three things that a configuration does again and again.
struct Prices {
  double set_up = 0;
  double renewal = 0;
  double an_iteration = 1;
};

/// `entries` are those that the two triangular solves read.
inline Prices of_direct(const MatrixTraits& A, double multiplications, double entries) {
  const double numbers = multiplications / multiplications_an_iteration(A);
  const double solves = A.on_gpu ? 250 + 8e-6 * entries : 1e-3 * entries;
  return {of_analysis(A) + numbers, 0.25 * of_analysis(A) + numbers, 1 + solves / microseconds_an_iteration(A)};
}

/// Of any configuration but the direct solver. Those that are built on multigrid stand for all that aren't diagonal.
inline Prices of_iterative(const MatrixTraits& A, const SolverConfig& config) {
  const auto products = static_cast<double>(config.method->products);
  if (config.is_cheap()) return {0, 0, products};
  const double step = of_multigrid_steps(A, 1);
  const bool keeps_coarsening = config.preconditioner == preconditioners::amg;
  return {200 * step, (keeps_coarsening ? 70 : 200) * step, 7 * step * products};
}

/// The iterations that such a configuration may be expected to take, before any solve has shown them.
inline double likely_iterations(const MatrixTraits& A, const SolverConfig& config, double rtol) {
  const Profile& profile = A.profile.value();
  if (config.is_cheap()) {
    return (profile.diffusive > 0.9 ? of_jacobi(A, profile, rtol) : 200.0) * (profile.irregular > 0.5 ? 2 : 1) /
           config.method->products;
  }
  if (config.preconditioner != preconditioners::amg || profile.diffusive <= 0.9) return 80;
  return 15.0 * (profile.hermitian ? 1 : 2) * (profile.irregular > 0.5 ? 2 : 1);
}

}  // namespace krylith::detail::cost
