#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/packed/block_steps.hpp"
#include "formats/packed/hot_columns.hpp"
#include "formats/packed/remainder.hpp"
#include "formats/packed/sample.hpp"
#include "formats/packed/slot_values.hpp"

namespace krylith::detail {

using namespace packed;

#define KRYLITH_INSTANTIATE_FOR_VALUES(T, ...)                      \
  KRYLITH_COMPILE_REDUCE(CheckMirror<T, __VA_ARGS__>)               \
  KRYLITH_COMPILE_REDUCE(StoreRows<T, DiagonalLayout, __VA_ARGS__>) \
  KRYLITH_COMPILE_REDUCE(StoreRows<T, BlockLayout, __VA_ARGS__>)
KRYLITH_INSTANTIATE_FOR_VALUES(float, CodedValues<float>)
KRYLITH_INSTANTIATE_FOR_VALUES(double, CodedValues<double>)
KRYLITH_INSTANTIATE_FOR_VALUES(double, PlainValues<double, float>)

#define KRYLITH_INSTANTIATE_FOR_SCALAR(T)                           \
  KRYLITH_INSTANTIATE_FOR_VALUES(Native<T>, PlainValues<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(LoadRows<Native<T>, DiagonalLayout>)     \
  KRYLITH_COMPILE_FOR_EACH(LoadRows<Native<T>, BlockLayout>)        \
  KRYLITH_COMPILE_FOR_EACH(TakeSample<Native<T>>)                   \
  KRYLITH_COMPILE_FOR_EACH(StoreRemainder<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_FOR_SCALAR)

#define KRYLITH_INSTANTIATE_FOR_REMAINDER(Layout) \
  KRYLITH_COMPILE_REDUCE(CountRemainder<Layout>)  \
  KRYLITH_COMPILE_FOR_EACH(ListRemainder<Layout>)
KRYLITH_INSTANTIATE_FOR_REMAINDER(AllButHubs)
KRYLITH_INSTANTIATE_FOR_REMAINDER(DiagonalLayout)
KRYLITH_INSTANTIATE_FOR_REMAINDER(BlockLayout)

KRYLITH_COMPILE_FOR_EACH(CountUses)
KRYLITH_COMPILE_FOR_EACH(GradeColumns)
KRYLITH_COMPILE_FOR_EACH(MarkHot)
KRYLITH_COMPILE_FOR_EACH(MarkRemainderRows)
KRYLITH_COMPILE_FOR_EACH(Tabulate<WholeBlocks>)
KRYLITH_COMPILE_FOR_EACH(WriteColumns)
KRYLITH_COMPILE_REDUCE(CodeColumns)
KRYLITH_COMPILE_REDUCE(RankBlockRows)
KRYLITH_COMPILE_REDUCE(HashValues<double>)
KRYLITH_COMPILE_REDUCE(HashValues<float>)

}  // namespace krylith::detail
