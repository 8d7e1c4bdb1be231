// Well-conditioned systems stay solvable, and are never solved wrongly, however their rows or columns are scaled.

#include <algorithm>
#include <array>
#include <cmath>

#include "krylith/krylith.hpp"
#include "solvers/dice.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

/// Its diagonal outweighs the rest, but it may have both signs, and the rows may then be in another order.
Matrix dominant_matrix(Dice& dice) {
  const std::int64_t order = dice.among(std::array{3, 10, 40, 150});
  const bool has_both_signs = dice.one_in(3);
  const std::int64_t shift = dice.one_in(3) ? dice.below(order) : 0;
  Matrix matrix{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    const std::int64_t pivot = (i + shift) % order;
    double rest = 0;
    for (int k = 0; k < 4; ++k) {
      const Number value = dice.number(false);
      if (const std::int64_t j = dice.below(order); j != pivot) matrix.add(j, value);
      rest += std::abs(value);
    }
    matrix.add(pivot, (has_both_signs && dice.one_in(2) ? -1 : 1) * (1.2 * rest + 0.3));
    matrix.end_row();
  }
  return canonical(matrix);
}

Matrix well_conditioned(Dice& dice) {
  const auto side = static_cast<int>(2 + dice.below(11));
  switch (dice.below(5)) {
    case 0:
      return diffusion(side);
    case 1:
      return convection(side);
    case 2:
      return matrix_of({.side = side});
    default:
      return dominant_matrix(dice);
  }
}

/// From 1e-15 to 1e30, or 1e-6 to 1e6 in float: all over that range, at its two ends, or at one end for a few.
template <class T>
std::vector<double> random_factors(Dice& dice, std::int64_t count) {
  const double least = is_single<T> ? -6 : -15;
  const double most = is_single<T> ? 6 : 30;
  const std::int64_t style = dice.below(3);
  const double of_few = dice.one_in(2) ? least : most;
  std::vector<double> factors(count);
  for (double& factor : factors) {
    const double anywhere = least + (most - least) * (dice.number(false).real() + 1) / 2;
    const std::array exponents{anywhere, dice.one_in(2) ? least : most, dice.one_in(10) ? of_few : 0};
    factor = std::pow(10, exponents.at(style));
  }
  return factors;
}

/// D A x = D A x*, or A D x = A x*.
template <class T>
struct Scaled {
  Scaled(const Executor& on, unsigned seed, bool by_rows)
      : exec(on), dice(seed), A(well_conditioned(dice)), units(A.cols, 1), answer(A.cols) {
    const std::vector<double> factors = random_factors<T>(dice, A.cols);
    if (!by_rows) units = factors;
    Numbers x(A.cols);
    for (std::int64_t i = 0; i < A.cols; ++i) {
      answer[i] = narrow<T>(dice.number(false));
      x[i] = answer[i] / units[i];
      for (auto k = A.row_offsets[i]; k < A.row_offsets[i + 1]; ++k) A.values[k] *= factors[by_rows ? i : A.columns[k]];
    }
    b = reference_product<T>(A, x);
  }

  /// Returns whether it converged, and fails the test if it did so wrongly.
  bool solves(const SolveOptions& options) {
    const auto x = Dense<T>::zeros(exec, A.cols);
    const Result result = kl::solve(csr<T>(exec, A), dense<T>(exec, b), x, options);
    if (!result.converged()) return false;
    Numbers found = numbers_in(x);
    for (std::size_t i = 0; i < found.size(); ++i) found[i] *= units[i];
    EXPECT_LE(relative_error(found, answer), is_single<T> ? 1e-2 : 1e-4) << result;
    warnings += result.accuracy_warning().empty() ? 0 : 1;
    return true;
  }

  Executor exec;
  Dice dice;
  Matrix A;
  std::vector<double> units;
  Numbers answer;
  Numbers b;
  unsigned warnings = 0;
};

SCALAR_TEST(ScaledRows, NeverGiveAWrongSuccessNorDefeatTheAutomaticChoice) {
  const unsigned count = count_to_run(250);
  unsigned successes = 0;
  unsigned warnings = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Scaled<T> system(exec, seed, /*by_rows=*/true);
    EXPECT_TRUE(system.solves({}));
    EXPECT_TRUE(system.solves({.rtol = default_rtol<T>}));

    SolveOptions options{.solver = system.dice.among(solver_names()), .max_iterations = 200};
    if (options.solver != "direct" && options.solver != "lsmr")
      options.preconditioner = system.dice.among(preconditioner_names());
    if (system.dice.one_in(2)) options.rtol = default_rtol<T> / system.dice.among(std::array{1, 10});
    options.mixed_precision = system.dice.one_in(8);
    options.amg.coarsest_rows = 4;  // or there would be one level
    successes += system.solves(options) ? 1 : 0;
    warnings += system.warnings;
  }
  EXPECT_GT(successes, count / 4) << "a method that always fails would be honest too";
  EXPECT_LE(20 * warnings, 2 * count + successes);
}

SCALAR_TEST(ScaledColumns, NeedNoSettings) {
  const unsigned count = count_to_run(250);
  unsigned warnings = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Scaled<T> system(exec, seed, /*by_rows=*/false);
    EXPECT_TRUE(system.solves({}));
    warnings += system.warnings;
  }
  EXPECT_LE(20 * warnings, count);
}

}  // namespace
}  // namespace krylith::test
