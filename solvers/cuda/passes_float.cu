#include "solvers/cuda/passes.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<Passes<float>> make_passes(const InnerProblem<float>&);

}  // namespace krylith::detail::cuda
