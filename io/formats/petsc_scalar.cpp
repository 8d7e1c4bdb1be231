#include "io/formats/petsc_scalar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/listing.hpp"
#include "io/formats/binary.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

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

IeeeNumber::IeeeNumber(std::string_view bytes) {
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

}  // namespace krylith::detail
