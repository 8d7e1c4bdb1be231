#include "krylith/factor_summary.hpp"

#include <fmt/format.h>

#include <ostream>

namespace krylith {

std::ostream& operator<<(std::ostream& stream, const FactorSummary& summary) {
  stream << fmt::format("{}, with {} entries in {:.1f} MB and {:.2g} operations{}{}\n", summary.method, summary.entries,
                        static_cast<double>(summary.bytes) / 1e6, summary.operations,
                        summary.in_float ? ", in float" : "", summary.on_host ? ", on the host" : "");
  if (const auto& inertia = summary.inertia) {
    stream << fmt::format("eigenvalues: {} positive, {} negative, {} zero\n", inertia->positive, inertia->negative,
                          inertia->zero);
  }
  if (summary.is_singular) return stream << "singular to rounding";
  if (std::isnan(summary.log_determinant)) return stream << "too ill-conditioned for float to give the determinant";
  const std::complex<double> sign = summary.sign;
  const std::string factor = sign.imag() != 0  ? fmt::format("({:.6g}{:+.6g}i) ", sign.real(), sign.imag())
                             : sign.real() < 0 ? "-"
                                               : "";
  return stream << fmt::format("determinant {}exp({:.10g})", factor, summary.log_determinant);
}

}  // namespace krylith
