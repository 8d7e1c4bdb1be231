// The promises, on seeded random systems.

#include <cmath>
#include <complex>
#include <numeric>

#include "krylith/krylith.hpp"
#include "solvers/dice.hpp"
#include "solvers/random_systems.hpp"
#include "support/executors.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

// Products of doubles are exact in it.
#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

/// Keeps what each addition rounds off (Shewchuk, 1997), since a huge x can hide b from any fixed precision.
class QuadSum {
 public:
  void add(Quad term) {
    for (Quad& part : parts_) {
      const Quad sum = term + part;
      const Quad from_part = sum - term;
      part = (term - (sum - from_part)) + (part - from_part);
      term = sum;
    }
    std::erase(parts_, Quad{0});
    parts_.push_back(term);
  }
  Quad value() const { return std::accumulate(parts_.begin(), parts_.end(), Quad{0}); }

 private:
  std::vector<Quad> parts_;
};

struct ComplexSum {
  QuadSum real;
  QuadSum imag;

  void add_product(Number a, Quad x_real, Quad x_imag) {
    real.add(a.real() * x_real);
    real.add(-a.imag() * x_imag);
    imag.add(a.real() * x_imag);
    imag.add(a.imag() * x_real);
  }
  long double squared() const {
    return static_cast<long double>(real.value() * real.value() + imag.value() * imag.value());
  }
};

/// Norms, by plain loops that share nothing with the library.
struct Truth {
  long double A = 0;
  long double b = 0;
  long double residual = 0;
  long double gradient = 0;  ///< A^H r
  long double terms = 0;     ///< |A| |x| + |b|, which sets the scale of a residual's rounding

  Truth(const Matrix& matrix, const Numbers& bs, const Numbers& xs) {
    std::vector<ComplexSum> gradients(matrix.cols);
    for (std::int64_t i = 0; i < matrix.rows(); ++i) {
      ComplexSum r;
      r.add_product(bs[i], 1, 0);
      b += r.squared();
      long double size = std::abs(bs[i]);
      for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
        const Number x = xs[matrix.columns[k]];
        const long double magnitude = std::abs(matrix.values[k]);
        r.add_product(-matrix.values[k], x.real(), x.imag());
        size += magnitude * std::abs(std::complex<long double>(x));
        A += magnitude * magnitude;
      }
      for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
        gradients[matrix.columns[k]].add_product(std::conj(matrix.values[k]), r.real.value(), r.imag.value());
      residual += r.squared();
      terms += size * size;
    }
    for (const ComplexSum& sum : gradients) gradient += sum.squared();
    for (long double* norm : {&A, &b, &residual, &gradient, &terms}) *norm = std::sqrt(*norm);
  }
};

struct Solved {
  Result result;
  Numbers x;
};

template <class T>
RandomSystem system_in(unsigned seed, std::int64_t order) {
  RandomSystem system = random_system(seed, order, is_single<T> ? 70 : 600);
  system.A = narrowed<T>(system.A);
  system.b = widen(narrow<T>(system.b));
  return system;
}

template <class T>
Solved solve_on(const Executor& exec, const RandomSystem& system) {
  const auto x = dense<T>(exec, system.guess);
  return {kl::solve(csr<T>(exec, system.A), dense<T>(exec, system.b), x, system.options), numbers_in(x)};
}

template <class T>
void expect_honesty(const RandomSystem& system, const Solved& solved) {
  const Result& result = solved.result;
  ASSERT_TRUE(all_finite(solved.x)) << result;
  const Truth truth(system.A, system.b, solved.x);
  const double rtol = system.options.rtol.value_or(0);
  if (result.converged()) {
    // The check works in twice the precision, and can't tell a smaller share of b from zero.
    const long double unseen = 16 * (is_single<T> ? epsilon<double> : epsilon<double> * epsilon<double>)*truth.b;
    const bool solves = truth.residual <= std::max<long double>(rtol * truth.b, system.options.atol) + unseen;
    const bool minimises = result.normal_residual() && truth.gradient <= rtol * truth.A * truth.residual;
    EXPECT_TRUE(solves || minimises) << "|r| / |b| = " << truth.residual / truth.b
                                     << " and |A^H r| / |A| |r| = " << truth.gradient / truth.A / truth.residual
                                     << ", but: " << result;
  }
  if (std::isinf(result.relative_residual()) && std::isinf(static_cast<double>(truth.residual / truth.b))) return;
  // The library may report the residual as plain double finds it.
  const long double rounding = 16 * (epsilon<double> * truth.terms + epsilon<T> * truth.residual);
  EXPECT_LE(std::abs(result.relative_residual() * truth.b - truth.residual), rounding)
      << "|r| / |b| = " << truth.residual / truth.b << ", but: " << result;
}

void expect_same_bits(const Solved& actual, const Solved& expected) {
  EXPECT_TRUE(same_course(actual.result, expected.result));
  EXPECT_TRUE(same_bits(actual.x, expected.x));
}

/// Each scalar type gets systems of its own.
template <class T>
constexpr unsigned first_seed = 1'000'000 * (sizeof(T) + is_complex<T>);

SCALAR_TEST(RandomSystems, NeverGiveAFalseSuccessOrAnXThatIsNotFinite) {
  const unsigned count = count_to_run(2500);
  unsigned successes = 0;
  for (unsigned seed = first_seed<T>; seed < first_seed<T> + count; ++seed) {
    const RandomSystem system = system_in<T>(seed, 1 + seed % 24);
    SCOPED_TRACE(system.description);
    const Solved solved = solve_on<T>(exec, system);
    expect_honesty<T>(system, solved);
    if (seed % 5 == 0) expect_same_bits(solve_on<T>(exec, system), solved);
    successes += solved.result.converged() ? 1 : 0;
  }
  EXPECT_GT(successes, count / 8) << "a solver that always fails would be honest too";
}

// Powers of two cancel exactly, which lets x outgrow b by more than the check's precision.
SCALAR_TEST(RandomSystems, OfPowersOfTwoNeverGiveAFalseSuccess) {
  const unsigned count = count_to_run(1000);
  for (unsigned seed = first_seed<T>; seed < first_seed<T> + count; ++seed) {
    const RandomSystem system = powers_of_two(seed, 3 + seed % 4, is_single<T> ? 24 : 64);
    SCOPED_TRACE(system.description);
    expect_honesty<T>(system, solve_on<T>(exec, system));
  }
}

SCALAR_TEST(RandomSystems, GiveTheSameBitsForAnyNumberOfThreads) {
  constexpr std::int64_t enough_for_threads = 10'000;
  for (unsigned seed = first_seed<T>; seed < first_seed<T> + 8; ++seed) {
    RandomSystem system = system_in<T>(seed, enough_for_threads);
    system.options.max_iterations = 5;
    SCOPED_TRACE(system.description);
    const Solved solved = solve_on<T>(exec, system);
    expect_honesty<T>(system, solved);
    for (const Executor& twin : twins_of(exec)) expect_same_bits(solve_on<T>(twin, system), solved);
  }
}

}  // namespace
}  // namespace krylith::test
