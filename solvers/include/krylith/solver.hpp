#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "krylith/dense.hpp"
#include "krylith/operator.hpp"
#include "krylith/result.hpp"
#include "krylith/solve_options.hpp"
#include "krylith/sparse.hpp"

namespace krylith {

/// For one solve, in place of the solver's own options.
struct Overrides {
  std::optional<double> rtol = std::nullopt;
  std::optional<double> atol = std::nullopt;
  std::optional<std::int64_t> max_iterations = std::nullopt;  ///< reaching it ends the solve, with no other attempt
  Op transpose = Op::none;                                    ///< solves with A^T or A^H, on the same set-up
};

/// Sets a member by its name, from text. `transpose` is "false", "true" or "conjugate".
void set_option(Overrides& overrides, std::string_view name, std::string_view value);

/// Solves Ax = b for one A, again and again. It keeps its operators alive, and its work vectors from one solve to
/// the next. Use one solver from one thread at a time.
///
/// It is also an operator that stands for A's inverse, and so can be a preconditioner. `apply` starts from zero, and
/// stops by the method's own estimate of the residual, with no check. The direct solver applies its factors once.
template <Scalar T>
class Solver : public Operator<T> {
 public:
  /// The method and the preconditioner that `options` names, or that suit A. If a choice of its own fails, it
  /// tries stronger ones, and remembers the one that worked.
  explicit Solver(const Operator<T>& A, SolveOptions options = {});

  /// With the preconditioner M, an approximation of A's inverse.
  Solver(const Operator<T>& A, const Operator<T>& M, SolveOptions options = {});

  Solver(Solver&& other) noexcept = default;
  Solver& operator=(Solver&& other) noexcept = default;
  virtual ~Solver() = default;

  /// x holds the guess, then the answer, one column for each of b's. Returns when the answer is there.
  Result solve(const Dense<T>& b, Dense<T> x, const Overrides& overrides = {});

  /// For a sparse b.
  Result solve(const Sparse<T>& b, Dense<T> x, const Overrides& overrides = {});

  /// For a real A and a complex b. The result has a column for each real part, and then one for each imaginary part.
  Result solve(const Dense<std::complex<Real<T>>>& b, Dense<std::complex<Real<T>>> x, const Overrides& overrides = {})
    requires(!is_complex<T>);

  /// For the progress callback, after a batch of iterations: a copy of the x that the method has reached, unchecked.
  /// GMRES forms its x only when a cycle ends. At any other time, as during a set-up, this throws.
  Dense<T> current_x();

  /// Refreshes A after its values have changed in place, and the preconditioner as `on_refresh` says. For a matrix,
  /// skipping this only costs time.
  void refresh();

 protected:
  Solver(std::string_view method, const Operator<T>& A, const std::optional<Operator<T>>& M, SolveOptions options);

  /// Throws unless it has complete factors.
  FactorSummary factor_summary() const;

 private:
  class Impl;
  explicit Solver(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> impl_;
};

/// Solves Ax = b once. x holds the guess, then the answer.
template <Scalar T>
Result solve(const Operator<T>& A, const Dense<T>& b, Dense<T> x, SolveOptions options = {}) {
  return Solver<T>(A, for_one_solve(std::move(options), b.cols())).solve(b, std::move(x));
}

/// The same for a sparse b.
template <Scalar T>
Result solve(const Operator<T>& A, const Sparse<T>& b, Dense<T> x, SolveOptions options = {}) {
  return Solver<T>(A, for_one_solve(std::move(options), b.cols())).solve(b, std::move(x));
}

/// The same for a real A and a complex b.
template <std::floating_point T>
Result solve(const Operator<T>& A, const Dense<std::complex<T>>& b, Dense<std::complex<T>> x,
             SolveOptions options = {}) {
  return Solver<T>(A, for_one_solve(std::move(options), 2 * b.cols())).solve(b, std::move(x));
}

struct Choice {
  std::string solver;
  std::string preconditioner;
  std::string reason;  ///< empty if the options name both
};

/// What `solve` would try first. It looks at A once, and sets nothing up.
template <Scalar T>
Choice choose(const Operator<T>& A, SolveOptions options = {});

/// The preconditioner that `options` names, or the one that `solve` would try first. Throws Cancelled if the progress
/// callback stops its set-up.
template <Scalar T>
Operator<T> make_preconditioner(const Operator<T>& A, SolveOptions options = {});

}  // namespace krylith
