#include "core/cuda/loops.cuh"
#include "formats/conversion/bsr_steps.hpp"
#include "formats/conversion/canonical.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/mirror_steps.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/pattern_steps.hpp"
#include "formats/conversion/sliced_steps.hpp"
#include "formats/conversion/slot_steps.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/layouts/all.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE_FOR_INDEX(I)           \
  KRYLITH_COMPILE_FOR_EACH_ENTRY(I, WriteRow<I>)   \
  KRYLITH_COMPILE_REDUCE(CountDescents<I>)         \
  KRYLITH_COMPILE_REDUCE(CountUnsorted<I>)         \
  KRYLITH_COMPILE_FOR_EACH(FindOffsets<I>)         \
  KRYLITH_COMPILE_FOR_EACH(Gather<I, I>)           \
  KRYLITH_COMPILE_FOR_EACH(Shift<std::int32_t, I>) \
  KRYLITH_COMPILE_FOR_EACH(Shift<std::int64_t, I>)
KRYLITH_FOR_INDICES(KRYLITH_INSTANTIATE_FOR_INDEX)

#define KRYLITH_INSTANTIATE_FOR_SCALAR(T)                   \
  KRYLITH_COMPILE_FOR_EACH(Gather<Native<T>, std::int32_t>) \
  KRYLITH_COMPILE_FOR_EACH(Gather<Native<T>, std::int64_t>) \
  KRYLITH_COMPILE_FOR_EACH(GatherMirrored<Native<T>>)       \
  KRYLITH_COMPILE_FOR_EACH(Scatter<Native<T>>)              \
  KRYLITH_COMPILE_FOR_EACH(ReadValues<Native<T>>)           \
  KRYLITH_COMPILE_FOR_EACH(FlagEntries<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_FOR_SCALAR)

#define KRYLITH_INSTANTIATE_FOR_LAYOUT(I, Layout) \
  KRYLITH_COMPILE_FOR_EACH(MeasureRows<Layout>)   \
  KRYLITH_COMPILE_FOR_EACH_ENTRY(I, ListSlots<Layout>)
KRYLITH_FOR_LAYOUTS_WITH(KRYLITH_INSTANTIATE_FOR_LAYOUT, std::int32_t)

KRYLITH_COMPILE_FOR_EACH(FlagDiagonals)
KRYLITH_COMPILE_FOR_EACH(Invert)
KRYLITH_COMPILE_FOR_EACH(ListFlagged)
KRYLITH_COMPILE_FOR_EACH(ListWithMirror)
KRYLITH_COMPILE_FOR_EACH(Scatter<std::int32_t>)
KRYLITH_COMPILE_FOR_EACH(SortRows)
KRYLITH_COMPILE_FOR_EACH(Tabulate<BlockOf>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<IsNotNegative>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<LeadsBlock>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<LengthBeyond>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<PackBits>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<SlotByColumn<BsrLayout>>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<SlotByColumn<DiaLayout>>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<SlotByRank<HybLayout>>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<SlotByRank<SlicedLayout>>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<StartsRun>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<WindowOf>)
KRYLITH_COMPILE_REDUCE(CountSlotsWithin)
KRYLITH_COMPILE_REDUCE(MeasureSlices)
KRYLITH_COMPILE_REDUCE(SampleBlocks)

}  // namespace krylith::detail
