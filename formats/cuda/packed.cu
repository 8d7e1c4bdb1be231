#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/packed/hot_columns.hpp"
#include "formats/packed/remainder.hpp"
#include "formats/packed/sample.hpp"
#include "formats/packed/slot_values.hpp"
#include "formats/packed/tile_steps.hpp"

namespace krylith::detail {

using namespace packed;

#define KRYLITH_INSTANTIATE_FOR_VALUES(T, ...)                       \
  KRYLITH_COMPILE_REDUCE(CheckMirror<T, __VA_ARGS__>)                \
  KRYLITH_COMPILE_REDUCE(StoreRows<T, DiagonalLayout, __VA_ARGS__>)  \
  KRYLITH_COMPILE_REDUCE(StoreRows<T, LocalTileLayout, __VA_ARGS__>) \
  KRYLITH_COMPILE_REDUCE(StoreRows<T, BlockTileLayout, __VA_ARGS__>)
KRYLITH_INSTANTIATE_FOR_VALUES(float, CodedValues<float>)
KRYLITH_INSTANTIATE_FOR_VALUES(double, CodedValues<double>)
KRYLITH_INSTANTIATE_FOR_VALUES(double, PlainValues<double, float>)

#define KRYLITH_INSTANTIATE_FOR_SCALAR(T)                           \
  KRYLITH_INSTANTIATE_FOR_VALUES(Native<T>, PlainValues<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(LoadRows<Native<T>, DiagonalLayout>)     \
  KRYLITH_COMPILE_FOR_EACH(LoadRows<Native<T>, LocalTileLayout>)    \
  KRYLITH_COMPILE_FOR_EACH(LoadRows<Native<T>, BlockTileLayout>)    \
  KRYLITH_COMPILE_FOR_EACH(TakeSample<Native<T>>)                   \
  KRYLITH_COMPILE_FOR_EACH(StoreRemainder<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_FOR_SCALAR)

#define KRYLITH_INSTANTIATE_FOR_REMAINDER(Layout) \
  KRYLITH_COMPILE_REDUCE(CountRemainder<Layout>)  \
  KRYLITH_COMPILE_FOR_EACH(ListRemainder<Layout>)
KRYLITH_INSTANTIATE_FOR_REMAINDER(DiagonalLayout)
KRYLITH_INSTANTIATE_FOR_REMAINDER(LocalTileLayout)
KRYLITH_INSTANTIATE_FOR_REMAINDER(BlockTileLayout)

KRYLITH_COMPILE_FOR_EACH(CountUses)
KRYLITH_COMPILE_FOR_EACH(GradeColumns)
KRYLITH_COMPILE_FOR_EACH(MarkHot)
KRYLITH_COMPILE_FOR_EACH(MarkRemainderRows)
KRYLITH_COMPILE_FOR_EACH(Tabulate<Reached<std::int32_t>>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<Reached<std::uint16_t>>)
KRYLITH_COMPILE_FOR_EACH(WriteColumns<std::int32_t>)
KRYLITH_COMPILE_FOR_EACH(WriteColumns<std::uint16_t>)
KRYLITH_COMPILE_REDUCE(CodeColumns)
KRYLITH_COMPILE_REDUCE(RankBlockRows)
KRYLITH_COMPILE_REDUCE(HashValues<double>)
KRYLITH_COMPILE_REDUCE(HashValues<float>)

}  // namespace krylith::detail
