#include "io/formats/petsc_scalar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include "core/listing.hpp"
#include "io/formats/binary.hpp"
#include "io/text/text.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

/// A binary floating-point number of any precision.
struct IeeeNumber {
  /// From 2, 4, 8 or 16 big-endian bytes.
  explicit IeeeNumber(std::string_view bytes) {
    std::array<char, 16> padded{};
    bytes.copy(padded.data(), padded.size());
    const auto high = load_number<std::uint64_t>(padded.data(), true);
    const auto low = load_number<std::uint64_t>(padded.data() + 8, true);
    const int exponent_bits = std::array{5, 8, 11, 15}.at(std::countr_zero(bytes.size()) - 1);
    const int all_ones = (1 << exponent_bits) - 1;
    const auto exponent = static_cast<int>((high << 1U) >> (64 - exponent_bits));
    const std::uint64_t fraction = (high << (1 + exponent_bits)) | (low >> (63 - exponent_bits));
    const std::uint64_t tail = low << (1 + exponent_bits);
    fraction_bits = 8 * static_cast<int>(bytes.size()) - 1 - exponent_bits;
    used_bits = tail != 0 ? 128 - std::countr_zero(tail) : 64 - std::countr_zero(fraction);

    // The last bit stands for all that are dropped, which breaks a tie when this is rounded.
    const std::uint64_t significand =
        (exponent > 0 ? std::uint64_t{1} << 63U : 0) | (fraction >> 1U) | (used_bits > 63 ? 1U : 0U);
    value = std::ldexp(static_cast<long double>(significand), std::max(exponent, 1) - all_ones / 2 - 63);
    if (exponent == all_ones) value = used_bits == 0 ? HUGE_VALL : std::nanl("");
    if (high >> 63U != 0) value = -value;
  }

  long double value = 0;  ///< cut so that it rounds to the nearest double
  int fraction_bits = 0;
  int used_bits = 0;  ///< of those, up to the last that is set
};

bool is_all_zero(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }

/// The first pieces of that size that differ by more than rounding, since repeats would count one accident many times.
std::vector<std::string_view> distinct_pieces(std::span<const std::string_view> arrays, std::size_t size) {
  std::vector<std::string_view> pieces;
  std::set<std::pair<std::string_view, bool>> seen;
  int tries = 1 << 16;
  for (std::string_view rest : arrays) {
    for (; rest.size() >= size && pieces.size() < 256 && tries > 0; rest.remove_prefix(size)) {
      const std::string_view piece = rest.substr(0, size);
      if (is_all_zero(piece)) continue;
      --tries;
      if (seen.emplace(piece.substr(0, size / 2), is_all_zero(piece.substr(size / 2))).second) pieces.push_back(piece);
    }
  }
  // Sorted values would hide how widely a reading spreads them.
  std::shuffle(pieces.begin(), pieces.end(), std::minstd_rand(pieces.size()));
  return pieces;
}

/// The length of Elias's gamma code, smoothed.
double gamma_bits(double count) { return 2 * std::log2(std::abs(count) + 1) + 1; }

template <class Number>
double decimal_bits(Number number) {
  std::array<char, 32> text{};
  char* const end = std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific).ptr;
  const auto digits = static_cast<double>(std::count_if(text.begin(), std::find(text.begin(), end, 'e'), is_digit));
  return digits * std::log2(10) + gamma_bits(digits);
}

/// The shortest way to give it: in full, as a narrower type, by its few bits or digits, or as a multiple of 1 or of
/// 2^`unit`.
double fraction_cost(const IeeeNumber& number, int unit) {
  const int used = number.used_bits;
  const int exponent = std::ilogb(number.value);
  double bits = std::min<double>(number.fraction_bits, used + gamma_bits(used));
  if (used <= 52) bits = std::min(bits, used <= 23 ? 24.0 : 54.0);
  if (number.fraction_bits == 23) bits = std::min(bits, decimal_bits(static_cast<float>(number.value)));
  if (number.fraction_bits > 23 && used <= 52) bits = std::min(bits, decimal_bits(static_cast<double>(number.value)));
  for (const int power : {0, unit}) {
    if (exponent - used >= power) bits = std::min<double>(bits, exponent - power + 1);
  }
  return bits;
}

double exponent_cost(int change) {
  return std::abs(change) < 64 ? std::min(gamma_bits(change), 8.0) : gamma_bits(change);
}

/// An imaginary part may fade to nothing beside its real part, but seldom dwarfs it. The low half of a wider number,
/// taken for one, often does.
double imaginary_exponent_cost(int exponent, int last, long double real) {
  if (real != 0 && exponent > std::ilogb(real) + 32) return 32;
  return std::min(exponent_cost(exponent - last), 11.0);
}

/// In bits. Infinite if a number is beyond double.
double description_length(std::span<const std::string_view> pieces, const PetscScalar& scalar) {
  std::vector<IeeeNumber> numbers;
  int unit = 0;
  for (std::string_view rest : pieces) {
    for (; !rest.empty(); rest.remove_prefix(scalar.real_size)) {
      const IeeeNumber& number = numbers.emplace_back(rest.substr(0, scalar.real_size));
      if (!std::isfinite(static_cast<double>(number.value))) return HUGE_VAL;
      // A few numbers always share some unit.
      if (number.value != 0 && pieces.size() >= 8) unit = std::min(unit, std::ilogb(number.value) - number.used_bits);
    }
  }
  struct Part {
    std::array<double, 2> counts{1, 1};  ///< of zeros, and of the rest
    std::optional<int> exponent;         ///< the last
  };
  std::array<Part, 2> parts;
  std::multiset<long double> fractions;
  double bits = 0;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    const IeeeNumber& number = numbers[k];
    const bool is_imaginary = scalar.is_complex && k % 2 == 1;
    Part& part = parts[is_imaginary ? 1 : 0];
    const double total = part.counts[0] + part.counts[1];
    bits += std::log2(total / part.counts[number.value == 0 ? 0 : 1]++);
    if (number.value == 0) continue;

    const int exponent = std::ilogb(number.value);
    const int last = part.exponent.value_or(parts[0].exponent.value_or(0));
    bits += 1 + (is_imaginary ? imaginary_exponent_cost(exponent, last, numbers[k - 1].value)
                              : exponent_cost(exponent - last));
    part.exponent = exponent;
    const long double fraction = std::ldexp(std::abs(number.value), -exponent);
    const double as_repeat = fractions.contains(fraction) ? 1 + std::log2(fractions.size()) : HUGE_VAL;
    bits += static_cast<double>(number.value) == 0 ? 2 * number.fraction_bits
                                                   : std::min(fraction_cost(number, unit), as_repeat);
    fractions.insert(fraction);
  }
  return bits;
}

}  // namespace

PetscScalar PetscScalar::named(std::string_view name) {
  constexpr auto scalars = std::to_array<PetscScalar>({{"float16", "real, half precision", 2},
                                                       {"float32", "real, single precision", 4},
                                                       {"float64", "real, double precision", 8},
                                                       {"float128", "real, quadruple precision", 16},
                                                       {"complex64", "complex, single precision", 4, true},
                                                       {"complex128", "complex, double precision", 8, true},
                                                       {"complex256", "complex, quadruple precision", 16, true}});
  if (const auto* found = std::ranges::find(scalars, name, &PetscScalar::name); found != scalars.end()) return *found;
  throw InvalidArgument(fmt::format("the PETSc scalar is \"{}\", but must be one of auto, {}", name,
                                    comma_separated(scalars, &PetscScalar::name)));
}

Value PetscScalar::value(std::string_view bytes, std::int64_t k) const {
  const auto part = [&](std::int64_t index) {
    const char* place = bytes.data() + index * real_size;
    if (real_size == 8) return load_number<double>(place, true);
    if (real_size == 4) return load_number<float, double>(place, true);
    return static_cast<double>(IeeeNumber(bytes.substr(index * real_size, real_size)).value);
  };
  return is_complex ? Value(part(2 * k), part(2 * k + 1)) : Value(part(k));
}

bool suits_better(std::span<const std::string_view> arrays, const PetscScalar& rival, const PetscScalar& presumed) {
  const std::size_t size = std::max(rival.size(), presumed.size());
  const std::vector<std::string_view> pieces = distinct_pieces(arrays, size);
  // One or two numbers of full length can look like anything by chance.
  const bool are_short = std::ranges::all_of(pieces, [&](auto piece) { return is_all_zero(piece.substr(size / 2)); });
  // A tie goes to the presumed type, though it spends two bits on saying that its imaginary parts are zero.
  const double margin = (are_short ? 0 : 12 / std::pow(pieces.size(), 2)) + (presumed.is_complex ? 2 : 0);
  return description_length(pieces, rival) + margin < description_length(pieces, presumed);
}

}  // namespace krylith::detail
