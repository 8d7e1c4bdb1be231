#include "solvers/cuda/inner_solver.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<InnerSolver<float>> make_inner_solver(const InnerProblem<float>&);

}  // namespace krylith::detail::cuda
