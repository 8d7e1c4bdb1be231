#pragma once

#include "core/instantiate.hpp"
#include "formats/layouts/bsr.hpp"
#include "formats/layouts/csr.hpp"
#include "formats/layouts/dia.hpp"
#include "formats/layouts/hyb.hpp"
#include "formats/layouts/sliced.hpp"

// Each expands MACRO(T, ...) once for every layout, or for every view of a matrix of the public scalar T.

#define KRYLITH_FOR_LAYOUTS_WITH(MACRO, T) \
  MACRO(T, SlicedLayout) MACRO(T, DiaLayout) MACRO(T, BsrLayout) MACRO(T, HybLayout)

// HYB is left out: it multiplies through its two parts.
#define KRYLITH_FOR_VIEWS_WITH(MACRO, T)        \
  MACRO(T, CsrView<Native<T>, std::int32_t>)    \
  MACRO(T, CsrView<Native<T>, std::int64_t>)    \
  MACRO(T, MatrixView<Native<T>, SlicedLayout>) \
  MACRO(T, MatrixView<Native<T>, DiaLayout>) MACRO(T, MatrixView<Native<T>, BsrLayout>)

#define KRYLITH_FOR_SCALARS_AND_VIEWS(MACRO) \
  KRYLITH_FOR_VIEWS_WITH(MACRO, float)       \
  KRYLITH_FOR_VIEWS_WITH(MACRO, double)      \
  KRYLITH_FOR_VIEWS_WITH(MACRO, std::complex<float>) KRYLITH_FOR_VIEWS_WITH(MACRO, std::complex<double>)
