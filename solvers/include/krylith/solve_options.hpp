#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/amg.hpp"
#include "krylith/block_jacobi.hpp"
#include "krylith/factor_options.hpp"
#include "krylith/mirror.hpp"
#include "krylith/null_space.hpp"
#include "krylith/scalar.hpp"

namespace krylith {

/// Where a solve stands. With several right-hand sides, these are the largest values among them. Each attempt
/// counts its iterations from 0.
struct Progress {
  std::int64_t iterations = 0;
  double relative_residual = 0;  ///< the method's own estimate; infinite during a set-up
  double seconds = 0;
};

template <Scalar T>
inline constexpr double default_rtol = std::same_as<Real<T>, float> ? 1e-5 : 1e-8;

/// For a matrix whose rows are split over MPI ranks.
struct SchwarzOptions {
  /// The layers of neighbouring rows in each rank's subdomain. By default 1 to 8, as far as they add few rows.
  std::optional<int> overlap = std::nullopt;

  /// The most patches on each rank that the coarse correction resolves; 0 turns it off. By default up to 64 if A is
  /// Hermitian or diffusive, with a diagonal of one sign.
  std::optional<int> aggregates = std::nullopt;
};

/// The options of every solver.
///
/// With r = b - Ax, a residual passes when |r| <= atol, or when |r| <= rtol |b| holds both as it stands and with each
/// row of a matrix divided by its largest entry. If you name rtol or atol, that is what "converged" means. If you name
/// neither, the solver also answers for the error of x, and aims at 1e-5 (5e-3 in float).
struct SolveOptions {
  /// One of `solver_names()`. A class such as Cg is its own method.
  std::string solver = "auto";

  /// One of `preconditioner_names()`, where no operator is passed. For a class such as Cg, "auto" means none.
  std::string preconditioner = "auto";

  /// By default `default_rtol`. Naming even that value leaves only the test on the residual.
  std::optional<double> rtol = std::nullopt;
  double atol = 0;

  /// For each attempt.
  std::int64_t max_iterations = 10'000;

  /// The length of a GMRES cycle.
  std::int64_t restart = 30;

  /// In seconds, checked between batches of iterations.
  double time_limit = std::numeric_limits<double>::infinity();

  /// Whether the Result keeps the residual of every iteration.
  bool history = false;

  /// Called between batches of iterations, and during a long set-up. Returns true to go on, or false to cancel.
  std::function<bool(const Progress&)> progress = nullptr;

  /// The iterations, at most 256, between two looks at their progress. It never changes the answer. With 0 the solver
  /// chooses, and takes 1 if an operator is a callable, which would otherwise be called after the method has stopped.
  int batch = 0;

  /// Whether a GPU may run each batch as one cooperative launch, where that is faster.
  bool one_kernel = true;

  /// Whether the solver may iterate on a packed copy of A, where that pays and memory allows.
  bool pack = true;

  /// For a singular A. The solver takes b without its part in this space for the right-hand side, and returns an x that
  /// has no such part. If A isn't Hermitian, this must be a null space of both A and its conjugate transpose.
  NullSpace null_space = {};

  /// Whether the automatic choice may fall back to the direct solver.
  bool allow_direct = true;

  /// Whether to iterate in float, on a copy of A. x and the check of its residual stay in double. In float, and for
  /// least squares, it does nothing.
  bool mixed_precision = false;

  /// IDR's s, from 1 to 8.
  int shadow_vectors = 4;

  /// For the preconditioners that the solver makes itself, whether named or chosen.
  AmgOptions amg = {};
  BlockJacobiOptions block_jacobi = {};
  FactorOptions factor = {};
  SchwarzOptions schwarz = {};

  /// For an A that stores one triangle of a symmetric or Hermitian matrix. The solver keeps a whole copy, which follows
  /// A's values.
  Mirror mirror = Mirror::none;
};

/// Sets a member by its name, from text: ("rtol", "1e-10"), ("pack", "false"), ("amg.smoother", "chebyshev") or
/// ("null_space", "constant"). Whether the value is in range is checked when a solver is made.
void set_option(SolveOptions& options, std::string_view name, std::string_view value);

/// What `set_option` accepts.
std::vector<std::string> option_names();

}  // namespace krylith
