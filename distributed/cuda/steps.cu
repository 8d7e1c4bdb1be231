#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "distributed/matrix/steps.hpp"
#include "distributed/schwarz/subdomain_steps.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE(T)                                                  \
  KRYLITH_COMPILE_FOR_EACH(distributed::SplitValues<Native<T>>)                 \
  KRYLITH_COMPILE_FOR_EACH(distributed::AddHalo<Native<T>>)                     \
  KRYLITH_COMPILE_FOR_EACH(distributed::AddHalo<Native<T>, Precise<Native<T>>>) \
  KRYLITH_COMPILE_REDUCE_INTO(distributed::AddHaloWithDots<Native<T>>)          \
  KRYLITH_COMPILE_REDUCE_INTO(distributed::SumDots<Native<T>>)                  \
  KRYLITH_COMPILE_REDUCE_TEAMS(distributed::ProbeSplitRows<Native<T>>)          \
  KRYLITH_COMPILE_REDUCE_TEAMS(distributed::WeighSplitRows<Native<T>>)          \
  KRYLITH_COMPILE_FOR_EACH(distributed::TakeSubdomainValues<Native<T>>)         \
  KRYLITH_COMPILE_FOR_EACH(distributed::RestrictToSubdomain<Native<T>>)         \
  KRYLITH_COMPILE_FOR_EACH(distributed::ProlongFromSubdomain<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
