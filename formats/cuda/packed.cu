#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/packed/hot/hot_columns.hpp"
#include "formats/packed/odd/odd_marks.hpp"
#include "formats/packed/odd/odd_steps.hpp"
#include "formats/packed/sample.hpp"
#include "formats/packed/tile_steps.hpp"
#include "formats/packed/value_steps.hpp"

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
  KRYLITH_COMPILE_FOR_EACH(StoreOdd<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_FOR_SCALAR)

#define KRYLITH_INSTANTIATE_FOR_ODD(Layout) \
  KRYLITH_COMPILE_REDUCE(CountOdd<Layout>)  \
  KRYLITH_COMPILE_FOR_EACH(ListOdd<Layout>)
KRYLITH_INSTANTIATE_FOR_ODD(DiagonalLayout)
KRYLITH_INSTANTIATE_FOR_ODD(LocalTileLayout)
KRYLITH_INSTANTIATE_FOR_ODD(BlockTileLayout)

KRYLITH_COMPILE_FOR_EACH(CountUses)
KRYLITH_COMPILE_FOR_EACH(GradeColumns)
KRYLITH_COMPILE_FOR_EACH(MarkHot)
KRYLITH_COMPILE_FOR_EACH(MarkOddRows)
KRYLITH_COMPILE_FOR_EACH(MeasureBlockRows<std::int32_t>)
KRYLITH_COMPILE_FOR_EACH(MeasureBlockRows<std::uint16_t>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<HasAny>)
KRYLITH_COMPILE_FOR_EACH(WriteColumns<std::int32_t>)
KRYLITH_COMPILE_FOR_EACH(WriteColumns<std::uint16_t>)
KRYLITH_COMPILE_REDUCE(CodeColumns)
KRYLITH_COMPILE_REDUCE(RankBlockRows)
KRYLITH_COMPILE_REDUCE(SumUp<double>)
KRYLITH_COMPILE_REDUCE(SumUp<float>)

}  // namespace krylith::detail
