#include "solvers/random_systems.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "krylith/solver.hpp"
#include "solvers/dice.hpp"

namespace krylith::test {
namespace {

using Rows = std::vector<std::map<std::int64_t, Number>>;

enum class Kind { definite, laplacian, nearly_singular, indefinite, skew, general, repeated_row, not_square };
constexpr std::array kind_names{"definite", "Laplacian", "nearly singular", "indefinite",
                                "skew",     "general",   "a row twice",     "not square"};

Rows random_band(Dice& dice, std::int64_t rows, std::int64_t cols, bool whole) {
  const std::int64_t entries_a_row = 1 + dice.below(6);
  Rows A(rows);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t k = 0; k < entries_a_row; ++k)
      A[i][std::clamp<std::int64_t>(i * cols / rows + dice.below(13) - 6, 0, cols - 1)] = dice.number(whole);
    if (i < cols && !dice.one_in(20)) A[i][i] = dice.number(whole);
  }
  return A;
}

/// A + sign A^H.
Rows mirrored(const Rows& A, double sign) {
  Rows sum = A;
  for (std::int64_t i = 0; i < std::ssize(A); ++i) {
    for (const auto& [j, value] : A[i]) sum[j][i] += sign * std::conj(value);
  }
  return sum;
}

/// Puts each row's weight, and `surplus` more, on its diagonal.
void dominate(Rows& A, double surplus, bool as_laplacian) {
  for (std::int64_t i = 0; i < std::ssize(A); ++i) {
    A[i].erase(i);
    double weight = surplus;
    for (auto& [j, value] : A[i]) {
      if (as_laplacian) value = -std::abs(value.real());
      weight += std::abs(value);
    }
    A[i][i] = weight;
  }
}

Rows random_rows(Dice& dice, Kind kind, std::int64_t rows, std::int64_t cols, bool whole) {
  Rows A = random_band(dice, rows, cols, whole);
  if (kind <= Kind::skew) A = mirrored(A, kind == Kind::skew ? -1 : 1);
  if (kind == Kind::definite) dominate(A, 0.1, false);
  if (kind == Kind::laplacian) dominate(A, 0, true);
  if (kind == Kind::nearly_singular) dominate(A, std::ldexp(1.0, -10 - static_cast<int>(dice.below(40))), true);
  if (const std::int64_t i = dice.below(rows); kind == Kind::repeated_row && i > 0) A[i] = A[i - 1];
  return A;
}

/// With its rows, its columns or its single entries scaled unevenly, and now and then as a whole.
Matrix rescaled(Dice& dice, const Rows& A, std::int64_t cols, int exponent, std::string& description) {
  std::vector<double> scales(std::max(std::ssize(A), cols));
  const int spread = 1 + static_cast<int>(dice.below(exponent / 4));
  for (double& scale : scales) scale = dice.power_of_two(spread);
  const bool by_rows = dice.one_in(3);
  const bool by_columns = dice.one_in(3);
  const int of_entries = dice.one_in(6) ? exponent / 3 : 0;
  const double overall = dice.one_in(4) ? dice.power_of_two(exponent / 4) : 1;
  if (by_rows) description += ", rows scaled";
  if (by_columns) description += ", columns scaled";
  if (of_entries > 0) description += ", entries scaled";

  Matrix matrix{.cols = cols};
  for (std::int64_t i = 0; i < std::ssize(A); ++i) {
    for (const auto& [j, value] : A[i])
      matrix.add(j, value * overall * dice.power_of_two(of_entries) * (by_rows ? scales[i] : 1) *
                        (by_columns ? scales[j] : 1));
    matrix.end_row();
  }
  return matrix;
}

Numbers random_vector(Dice& dice, std::int64_t size, bool whole, int exponent) {
  const double scale = dice.one_in(4) ? dice.power_of_two(exponent) : 1;
  Numbers vector(size);
  for (Number& entry : vector) entry = scale * dice.number(whole);
  return vector;
}

SolveOptions random_options(Dice& dice, bool is_square) {
  SolveOptions options;
  if (!dice.one_in(4))
    options.solver = dice.among(is_square ? solver_names() : std::vector<std::string>{"lsmr", "direct"});
  const bool is_least_squares = !is_square || options.solver == "lsmr";
  if (options.solver != "direct" && !dice.one_in(4))
    options.preconditioner =
        dice.among(is_least_squares ? std::vector<std::string>{"none", "jacobi"} : preconditioner_names());
  options.rtol = dice.among(std::array{1e-2, 1e-5, 1e-5, 1e-8, 1e-8, 1e-12, 1e-16, 0.0});
  options.atol = dice.one_in(8) ? dice.power_of_two(30) / (1 << 20) : 0;
  options.max_iterations = dice.among(std::array{0, 1, 7, 100, 100, 100});
  options.restart = dice.among(std::array{1, 4, 30, 30});
  options.mixed_precision = dice.one_in(8);
  options.amg.coarsest_rows = 4;  // or there would be one level
  return options;
}

}  // namespace

RandomSystem random_system(unsigned seed, std::int64_t order, int exponent) {
  Dice dice(seed);
  const auto kind = static_cast<Kind>(dice.below(kind_names.size()));
  const std::int64_t cols = kind == Kind::not_square ? order / 2 + 1 + dice.below(order) : order;
  const bool whole = dice.one_in(3);

  RandomSystem system;
  system.options = random_options(dice, cols == order);
  system.description = "seed " + std::to_string(seed) + ": " + system.options.solver + " and " +
                       system.options.preconditioner + ", " + kind_names.at(static_cast<std::size_t>(kind));
  system.A = rescaled(dice, random_rows(dice, kind, order, cols, whole), cols, exponent, system.description);
  system.b = dice.one_in(2) ? random_vector(dice, order, whole, exponent)
                            : reference_product<Number>(system.A, random_vector(dice, cols, whole, exponent / 8));
  system.guess = dice.one_in(3) ? random_vector(dice, cols, whole, exponent) : Numbers(cols);
  return system;
}

RandomSystem powers_of_two(unsigned seed, std::int64_t order, int exponent) {
  Dice dice(seed);
  RandomSystem system;
  system.A.cols = order;
  system.guess = Numbers(order);
  if (dice.one_in(2)) system.options = random_options(dice, /*is_square=*/true);
  system.options.rtol = 1e-5;
  system.description = "seed " + std::to_string(seed);
  for (std::int64_t i = 0; i < order; ++i) {
    for (std::int64_t j = 0; j < order; ++j) {
      const double entry = dice.power_of_two(exponent);
      if (dice.one_in(2)) system.A.add(j, dice.one_in(2) ? entry : -entry);
    }
    system.A.end_row();
    system.b.emplace_back(static_cast<double>(dice.below(5) - 2));
  }
  return system;
}

}  // namespace krylith::test
