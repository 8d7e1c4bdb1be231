#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "formats/csr_inspection.hpp"
#include "formats/merge_path.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE_FOR_INDEX(I)           \
  KRYLITH_COMPILE_REDUCE(SurveyRows<I>)            \
  KRYLITH_COMPILE_REDUCE(FindColumnsOutOfRange<I>) \
  KRYLITH_COMPILE_FOR_EACH(FindFirstRows<I>)
KRYLITH_INSTANTIATE_FOR_INDEX(std::int32_t)
KRYLITH_INSTANTIATE_FOR_INDEX(std::int64_t)

#define KRYLITH_INSTANTIATE(T, I)                      \
  KRYLITH_COMPILE_FOR_EACH(CopyDiagonal<Native<T>, I>) \
  KRYLITH_COMPILE_REDUCE(ProbeSymmetry<Native<T>, I>)
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
