#include "support/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>

namespace krylith::test {
namespace {

bool is_finite(Number number) { return std::isfinite(number.real()) && std::isfinite(number.imag()); }

template <class Alike>
testing::AssertionResult compare(const Numbers& actual, const Numbers& expected, Alike alike) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << "there are " << actual.size() << " entries, not " << expected.size();
  }
  const auto [got, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin(), alike);
  if (got == actual.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "entry " << got - actual.begin() << " of " << actual.size() << " is " << *got
                                     << ", not " << *wanted;
}

}  // namespace

template <class T>
std::vector<T> narrow(const Numbers& numbers) {
  std::vector<T> values(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) values[i] = narrow<T>(numbers[i]);
  return values;
}

template <class T>
Numbers widen(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

// The standard fixes what its engines give but not what its distributions make of it, so these use no distribution.

Numbers small_integers(std::int64_t count, unsigned seed) {
  constexpr std::array parts{-3., -2., -1., 1., 2., 3.};
  std::mt19937 random(seed);
  Numbers numbers(count);
  for (Number& number : numbers) number = {parts[random() % parts.size()], parts[random() % parts.size()]};
  return numbers;
}

Numbers fractions(std::int64_t count, unsigned seed) {
  std::mt19937_64 random(seed);
  const auto part = [&] { return 0x1p-63 * static_cast<double>(static_cast<std::int64_t>(random())); };
  Numbers numbers(count);
  for (Number& number : numbers) number = {part(), part()};
  return numbers;
}

Numbers combine(Number alpha, const Numbers& x, Number beta, const Numbers& y) {
  Numbers sum(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) sum[i] = alpha * x[i] + beta * y.at(i);
  return sum;
}

Numbers scaled(Number alpha, const Numbers& x) { return combine(alpha, x, 0, x); }

testing::AssertionResult match(const Numbers& actual, const Numbers& expected, double tolerance) {
  double largest = 0;
  for (const Number number : expected) {
    if (tolerance > 0 && is_finite(number)) largest = std::max(largest, std::abs(number));
  }
  return compare(actual, expected,
                 [&](Number a, Number b) { return a == b || std::abs(a - b) <= tolerance * largest; });
}

testing::AssertionResult same_bits(const Numbers& actual, const Numbers& expected) {
  using Bits = std::array<std::uint64_t, 2>;
  return compare(actual, expected, [](Number a, Number b) { return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b); });
}

testing::AssertionResult all_finite(const Numbers& numbers) {
  const auto wrong = std::find_if_not(numbers.begin(), numbers.end(), is_finite);
  if (wrong == numbers.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "entry " << wrong - numbers.begin() << " is " << *wrong;
}

#define INSTANTIATE(T)                               \
  template std::vector<T> narrow<T>(const Numbers&); \
  template Numbers widen(const std::vector<T>&);
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::complex<float>)
INSTANTIATE(std::complex<double>)

}  // namespace krylith::test
