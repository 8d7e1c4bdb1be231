#include "algebra/canonical_rows.hpp"
#include "algebra/forest.hpp"
#include "algebra/steps.hpp"
#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "formats/conversion/entry_loop.hpp"

namespace krylith::detail {

KRYLITH_COMPILE_REDUCE(SumLengths)
KRYLITH_COMPILE_FOR_EACH(Fill<Hook>)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, OfferHooks)
KRYLITH_COMPILE_REDUCE(JumpToAncestors)
KRYLITH_COMPILE_REDUCE(TakeHooks)
KRYLITH_COMPILE_FOR_EACH(FindSegments)
KRYLITH_COMPILE_FOR_EACH(AddOffsets)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, CopySegments)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, FlagMissing)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, MergeColumns)

#define KRYLITH_INSTANTIATE(T)                                          \
  KRYLITH_COMPILE_FOR_EACH(TakeValues<Native<T>, Wide<Native<T>>>)      \
  KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, AddEntries<Native<T>>)   \
  KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, ScaleEntries<Native<T>>) \
  KRYLITH_COMPILE_REDUCE(InvertEntries<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
