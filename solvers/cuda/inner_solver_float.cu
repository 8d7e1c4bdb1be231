#include "solvers/cuda/inner_solver.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<Passes<float>> make_passes(const InnerProblem<float>&);

}  // namespace krylith::detail::cuda
