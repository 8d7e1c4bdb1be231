#include "core/cuda/teams.cuh"
#include "formats/inspection.hpp"
#include "formats/kernels/merge_path.hpp"
#include "formats/layouts/padded.hpp"
#include "formats/weigh_rows.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE_FOR_INDEX(I)    \
  KRYLITH_COMPILE_REDUCE(SurveyRows<I>)     \
  KRYLITH_COMPILE_REDUCE(FindOutOfRange<I>) \
  KRYLITH_COMPILE_REDUCE(FindDisplaced<I>)  \
  KRYLITH_COMPILE_FOR_EACH(FindFirstRows<I>)
KRYLITH_FOR_INDICES(KRYLITH_INSTANTIATE_FOR_INDEX)

#define KRYLITH_INSTANTIATE(T, ...)                                   \
  KRYLITH_COMPILE_FOR_EACH_TEAM(CopyDiagonal<Native<T>, __VA_ARGS__>) \
  KRYLITH_COMPILE_REDUCE_TEAMS(WeighRows<Native<T>, __VA_ARGS__>)     \
  KRYLITH_COMPILE_REDUCE_TEAMS(ProbeRows<Native<T>, __VA_ARGS__>)
KRYLITH_FOR_SCALARS_AND_VIEWS(KRYLITH_INSTANTIATE)

#define KRYLITH_INSTANTIATE_FOR_CSR(T, I) KRYLITH_COMPILE_REDUCE(CountWeakDiagonals<Native<T>, I>)
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE_FOR_CSR)

#define KRYLITH_INSTANTIATE_FOR_HYB(T) KRYLITH_INSTANTIATE(T, MatrixView<Native<T>, HybLayout>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_FOR_HYB)

}  // namespace krylith::detail
