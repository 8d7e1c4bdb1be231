#include "solvers/cuda/inner_solver.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<InnerSolver<double>> make_inner_solver(const InnerProblem<double>&);

}  // namespace krylith::detail::cuda
