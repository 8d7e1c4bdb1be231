#pragma once

#include <complex>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>

namespace krylith {

/// How many eigenvalues have each sign.
struct Inertia {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  std::int64_t zero = 0;  ///< to rounding

  bool operator==(const Inertia&) const = default;
};

/// What the direct solver's factors came to. For least squares, they are those of an augmented matrix.
struct FactorSummary {
  std::string method;  ///< "cholesky", "ldl" or "lu"

  std::int64_t entries = 0;  ///< of L, and of U if that is stored too, without the zeros that fronts hold
  double operations = 0;     ///< additions and multiplications of scalars, for those entries
  std::int64_t bytes = 0;    ///< that the factors take

  bool in_float = false;  ///< for mixed precision, or since they wouldn't fit in double
  bool on_host = false;   ///< although A is on a GPU, where they wouldn't fit

  bool is_singular = false;  ///< to rounding

  /// Of a real symmetric or a Hermitian matrix, unless it needed LU.
  std::optional<Inertia> inertia = std::nullopt;

  /// The determinant is sign * exp(log_determinant). For a singular matrix they are 0 and minus infinity.
  double log_determinant = 0;
  std::complex<double> sign = 1;
};

/// In two or three lines.
std::ostream& operator<<(std::ostream& stream, const FactorSummary& summary);

}  // namespace krylith
