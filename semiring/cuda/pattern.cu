#include "core/cuda/loops.cuh"
#include "core/loops/elementwise.hpp"
#include "formats/inspection.hpp"
#include "semiring/layout_steps.hpp"
#include "semiring/transpose_steps.hpp"

namespace krylith::detail {

KRYLITH_COMPILE_FOR_EACH(semiring::CopyIndices)
KRYLITH_COMPILE_FOR_EACH(semiring::CountColumns)
KRYLITH_COMPILE_FOR_EACH(semiring::CountQuads)
KRYLITH_COMPILE_FOR_EACH(semiring::CountSubrows)
KRYLITH_COMPILE_FOR_EACH(semiring::FillSlab)
KRYLITH_COMPILE_FOR_EACH(semiring::FindPieceRows)
KRYLITH_COMPILE_FOR_EACH(semiring::FindSubrowRows)
KRYLITH_COMPILE_FOR_EACH(semiring::ListEntries)
KRYLITH_COMPILE_FOR_EACH(semiring::MoveCursors)
KRYLITH_COMPILE_FOR_EACH(semiring::PlaceEntries)
KRYLITH_COMPILE_FOR_EACH(semiring::PlaceRows)
KRYLITH_COMPILE_FOR_EACH(semiring::RankSubrows)
KRYLITH_COMPILE_FOR_EACH(semiring::AssignCells)
KRYLITH_COMPILE_FOR_EACH(Fill<semiring::Quad>)

// inspection.cu has these for signed indices.
KRYLITH_COMPILE_REDUCE(FindOutOfRange<std::uint32_t>)
KRYLITH_COMPILE_REDUCE(FindOutOfRange<std::uint64_t>)
KRYLITH_COMPILE_REDUCE(SurveyRows<std::uint32_t>)
KRYLITH_COMPILE_REDUCE(SurveyRows<std::uint64_t>)

}  // namespace krylith::detail
