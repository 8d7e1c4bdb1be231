#pragma once

#include <cfloat>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/amg.hpp"
#include "krylith/ams.hpp"
#include "krylith/block.hpp"
#include "krylith/block_jacobi.hpp"
#include "krylith/chebyshev.hpp"
#include "krylith/cpr.hpp"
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
  double factorised = 0;                ///< the share of its work that a complete factorisation has done, while it runs
  std::int64_t earlier_iterations = 0;  ///< of the attempts before this one
};

template <Scalar T>
inline constexpr double default_rtol = std::same_as<Real<T>, float> ? 1e-5 : 1e-8;

/// For a matrix whose rows are split over MPI ranks.
struct SchwarzOptions {
  std::optional<int> overlap = std::nullopt;     ///< by default 1 to 8, as far as they add few rows
  std::optional<int> aggregates = std::nullopt;  ///< by default up to 64, if A is Hermitian or diffusive

  template <class Table>
  void describe(const Table& table) {
    table.add("overlap", overlap, {0, 100}, "The layers of neighbouring rows in each rank's subdomain");
    table.add("aggregates", aggregates, {0, 4096},
              "The most patches on each rank in the coarse correction; 0 for none");
  }
};

/// What a solver's `refresh` does with its preconditioner, or its factors.
enum class OnRefresh {
  automatic,  ///< renews one that was named or given, and otherwise goes by what the iterations cost
  keep,       ///< leaves it as it is
  renew,      ///< computes its values anew, and keeps what it has found of the pattern, such as AMG's coarsening
  rebuild,    ///< sets it up from the start
};

std::string_view to_string(OnRefresh action);

/// The options of every solver.
///
/// With r = b - Ax, a residual passes when |r| <= atol, or when |r| <= rtol |b| holds both as it stands and with each
/// row of a matrix divided by its largest entry. If you name rtol or atol, that is what "converged" means. If you name
/// neither, the solver also answers for the error of x, and aims at 1e-5 (5e-3 in float).
struct SolveOptions {
  std::string solver = "auto";                ///< a class such as Cg is its own method
  std::string preconditioner = "auto";        ///< for such a class, "auto" means none
  std::optional<double> rtol = std::nullopt;  ///< by default `default_rtol`, beside the test on the error
  double atol = 0;
  std::int64_t max_iterations = 10'000;
  std::int64_t restart = 30;
  double time_limit = std::numeric_limits<double>::infinity();
  bool history = false;

  /// Called between batches of iterations, and during a long set-up. Returns true to go on, or false to cancel.
  std::function<bool(const Progress&)> progress = nullptr;

  /// It never changes the answer. With 0 the solver chooses, and takes 1 if an operator is a callable, which would
  /// otherwise be called after the method has stopped.
  int batch = 0;

  bool one_kernel = true;
  bool pack = true;

  /// The solver takes b without its part in this space for the right-hand side, and returns an x that has no such part.
  /// If A isn't Hermitian, this must be a null space of both A and its conjugate transpose.
  NullSpace null_space = {};

  bool allow_direct = true;
  bool mixed_precision = false;  ///< in float, and for least squares, it does nothing
  int shadow_vectors = 4;

  // For the preconditioners that the solver makes itself, whether named or chosen.
  AmgOptions amg = {};
  BlockJacobiOptions block_jacobi = {};
  FactorOptions factor = {};
  SchwarzOptions schwarz = {};
  ChebyshevOptions chebyshev = {};

  Mirror mirror = Mirror::none;  ///< the solver keeps a whole copy of A, which follows its values

  bool reduce = false;  ///< the automatic choice sets it where it gains CG
  BlockOptions block = {};
  CprOptions cpr = {};
  AmsOptions ams = {};

  /// A solve starts from the best combination of so many earlier solutions, if that beats the caller's guess. By
  /// default 8 for a matrix in one process, but 0 if the solver is named.
  std::optional<int> guess_history = std::nullopt;

  /// The right-hand sides that the set-up will serve. By default the automatic choice starts as if for one, and moves
  /// to a dearer set-up once the solves so far would have repaid it.
  std::optional<int> expected_solves = std::nullopt;

  OnRefresh on_refresh = OnRefresh::automatic;

  /// The one table of names, ranges and help, which C++, C, Python and the command all read.
  template <class Table>
  void describe(const Table& table) {
    table.add("solver", solver, solver_names, "The method");
    table.add("preconditioner", preconditioner, preconditioner_names, "The preconditioner");
    table.add("rtol", rtol, {0, DBL_MAX},
              "Stop at |b - Ax| <= rtol |b|, whatever the error; by default x's error counts too");
    table.add("atol", atol, {0, DBL_MAX}, "Stop at |b - Ax| <= atol");
    table.add("max_iterations", max_iterations, {0}, "Give an attempt up after so many iterations");
    table.add("restart", restart, {1}, "The length of a GMRES cycle");
    table.add("time_limit", time_limit, {0}, "Give up after so many seconds of solving");
    table.add("history", history, "Keep the residual of every iteration");
    table.add("batch", batch, {0, 256}, "The iterations between two looks at their progress; 0 lets the solver choose");
    table.add("one_kernel", one_kernel, "Let a GPU run each batch as one launch, where that is faster");
    table.add("pack", pack, "Iterate on a packed copy of A, where that pays and memory allows");
    table.add("null_space", null_space, {NullSpace(), NullSpace::constant()},
              "For a singular A: remove this space from b and x");
    table.add("allow_direct", allow_direct, "Let the automatic choice fall back to the direct solver");
    table.add("mixed_precision", mixed_precision, "Iterate in float on a copy of A, and check x in double");
    table.add("shadow_vectors", shadow_vectors, {1, 8}, "IDR's s");
    table.add("mirror", mirror, {Mirror::none, Mirror::symmetric, Mirror::hermitian},
              "A holds only one triangle of such a matrix");
    table.add("reduce", reduce, "For cg and cocg: remove fixed unknowns, and undo a scaling of the rows");
    table.add("guess_history", guess_history, {0, 32}, "Start from the best combination of so many earlier solutions");
    table.add("expected_solves", expected_solves, {1},
              "Choose the set-up for so many right-hand sides, and keep to it");
    table.add("on_refresh", on_refresh, {OnRefresh::automatic, OnRefresh::keep, OnRefresh::renew, OnRefresh::rebuild},
              "What a refresh does with the preconditioner");
    table.nest("amg", amg);
    table.nest("block", block);
    table.nest("block_jacobi", block_jacobi);
    table.nest("chebyshev", chebyshev);
    table.nest("cpr", cpr);
    table.nest("factor", factor);
    table.nest("schwarz", schwarz);
  }
};

/// The options for a solver that is made to solve for so many columns, once.
SolveOptions for_one_solve(SolveOptions options, std::int64_t columns);

/// Sets a member by its name, from text: ("rtol", "1e-10"), ("pack", "false"), ("amg.smoother", "chebyshev") or
/// ("null_space", "constant"). Whether the value is in range is checked when a solver is made.
void set_option(SolveOptions& options, std::string_view name, std::string_view value);

/// What `set_option` accepts.
std::vector<std::string> option_names();

struct OptionInfo {
  std::string name;
  std::string type;                  ///< "flag", "integer", "number" or "choice"
  std::vector<std::string> choices;  ///< of a choice
  std::string range;                 ///< of an integer or a number, in words
  std::string value;                 ///< as `set_option` reads it, or empty if that is left to Krylith
  std::string help;
};

/// Each option that `set_option` accepts, with its value in `options`.
std::vector<OptionInfo> list_options(SolveOptions options = {});

/// Those of them that differ from their defaults.
std::vector<OptionInfo> changed_options(SolveOptions options);

/// Throws an InvalidArgument for the first option that is out of its range.
void check_options(const SolveOptions& options);

}  // namespace krylith
