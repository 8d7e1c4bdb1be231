#include "krylith/format.hpp"

#include <fmt/format.h>

#include <array>

#include "core/instantiate.hpp"
#include "krylith/bsr.hpp"
#include "krylith/dia.hpp"
#include "krylith/error.hpp"
#include "krylith/hyb.hpp"
#include "krylith/sell.hpp"

namespace krylith {

std::string_view to_string(Format format) {
  constexpr std::array names{"csr", "coo", "ell", "sell", "dia", "hyb", "bsr"};
  return names.at(static_cast<std::size_t>(format));
}

std::vector<Format> formats() {
  return {Format::csr, Format::coo, Format::ell, Format::sell, Format::dia, Format::hyb, Format::bsr};
}

template <Scalar T>
Sparse<T> to_format(const Sparse<T>& A, Format format) {
  switch (format) {
    case Format::csr:
      return to_csr(A);
    case Format::coo:
      return to_coo(A);
    case Format::ell:
      return to_ell(A);
    case Format::sell:
      return to_sell(A);
    case Format::dia:
      return to_dia(A);
    case Format::hyb:
      return to_hyb(A);
    case Format::bsr:
      return to_bsr(A);
  }
  throw InvalidArgument(fmt::format("there is no format number {}", static_cast<int>(format)));
}

#define KRYLITH_INSTANTIATE(T) template Sparse<T> to_format(const Sparse<T>&, Format);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
