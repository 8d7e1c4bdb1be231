#pragma once

#include <complex>
#include <cstdint>

// Each expands MACRO once for every type that the library is compiled for.

#define KRYLITH_FOR_SCALARS(MACRO) MACRO(float) MACRO(double) MACRO(std::complex<float>) MACRO(std::complex<double>)

#define KRYLITH_FOR_INDICES(MACRO) MACRO(std::int32_t) MACRO(std::int64_t)

#define KRYLITH_FOR_PATTERN_INDICES(MACRO) KRYLITH_FOR_INDICES(MACRO) MACRO(std::uint32_t) MACRO(std::uint64_t)

#define KRYLITH_FOR_SCALARS_WITH(MACRO, I) \
  MACRO(float, I) MACRO(double, I) MACRO(std::complex<float>, I) MACRO(std::complex<double>, I)

#define KRYLITH_FOR_SCALARS_AND_INDICES(MACRO) \
  KRYLITH_FOR_SCALARS_WITH(MACRO, std::int32_t) KRYLITH_FOR_SCALARS_WITH(MACRO, std::int64_t)
